#include "profile/SameFunction.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral UniqueSuffix = ".__uniq.";

static bool hasUniqueSuffix(StringRef Symbol) {
  return Symbol.contains(UniqueSuffix);
}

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

StringRef pathEnd(StringRef Path, unsigned Count) {
  size_t Slash = Path.size();
  for (; Count && Slash != StringRef::npos; --Count)
    Slash = Path.rfind('/', Slash);
  return Slash == StringRef::npos ? Path : Path.substr(Slash + 1);
}

bool isRust(StringRef Symbol) {
  return !hasUniqueSuffix(Symbol) &&
         nameWithoutDrift(Symbol) != stableName(Symbol);
}

std::optional<unsigned> sourceFit(StringRef Symbol, StringRef A, StringRef B) {
  unsigned Alike = 0;
  while (Alike < SourceComponents &&
         pathEnd(A, Alike + 1) == pathEnd(B, Alike + 1))
    ++Alike;
  // ThinLTO can make a function private to its file in one link and not in the
  // next, so an unknown file rules nothing out.
  if (Alike || A.empty() || B.empty() || isRust(Symbol))
    return Alike;
  return std::nullopt;
}

std::optional<NameFit> nameFit(const FunctionName &A, const FunctionName &B) {
  bool IsExact = stableName(A.Name) == stableName(B.Name);
  if (!IsExact && nameWithoutDrift(A.Name) != nameWithoutDrift(B.Name))
    return std::nullopt;
  if (std::optional<unsigned> Alike = sourceFit(A.Name, A.Source, B.Source))
    return NameFit(IsExact, *Alike);
  return std::nullopt;
}

} // namespace hotweave
