#include "profile/DriftingNames.h"
#include "profile/Profile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral UniqueSuffix = ".__uniq.";

bool hasUniqueSuffix(StringRef Symbol) { return Symbol.contains(UniqueSuffix); }

/// Rust's legacy mangling ends the path with `17h`, 16 hexadecimal digits and
/// `E`. The optimiser may add a suffix after that.
static std::string withoutLegacyHash(StringRef Symbol) {
  constexpr StringLiteral Opening = "17h";
  constexpr size_t Digits = 16;
  for (size_t Start = Symbol.find(Opening); Start != StringRef::npos;
       Start = Symbol.find(Opening, Start + 1)) {
    StringRef Hash = Symbol.substr(Start + Opening.size(), Digits);
    StringRef Rest = Symbol.substr(Start + Opening.size() + Digits);
    if (all_of(Hash, isHexDigit) && (Rest == "E" || Rest.starts_with("E.")))
      return (Symbol.take_front(Start) + Rest).str();
  }
  return Symbol.str();
}

std::string nameWithoutDrift(StringRef Symbol) {
  StringRef Name = stableName(Symbol);
  if (hasUniqueSuffix(Name)) {
    auto [Before, After] = Name.split(UniqueSuffix);
    return (Before + After.drop_while(isDigit)).str();
  }
  if (Name.starts_with("_ZN"))
    return withoutLegacyHash(Name);
  // Rust's v0 mangling has a hash for each crate, which demangling leaves out.
  return Name.starts_with("_R") ? demangle(Name) : Name.str();
}

} // namespace hotweave
