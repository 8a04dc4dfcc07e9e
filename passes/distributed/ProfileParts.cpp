#include "passes/distributed/ProfileParts.h"
#include "profile/SameFunction.h"
#include "profile/formats/hwp/Hwp.h"
#include "llvm/IR/GlobalValue.h"

using namespace llvm;

namespace hotweave {

/// A clone has a suffix, as in `parse.specialized.1` or `task.resume`.
static std::string familyOf(StringRef Symbol) {
  return nameWithoutDrift(
      GlobalValue::dropLLVMManglingEscape(Symbol).split('.').first);
}

ProfileParts::ProfileParts(Profile Bound) : Whole(std::move(Bound)) {
  for (auto [Position, Function] : enumerate(Whole.Functions)) {
    ByFile[Function.File].push_back(Position);
    for (const FunctionName &Each : concat<const FunctionName>(
             ArrayRef(Function.Name), ArrayRef(Function.Aliases))) {
      std::string Family = familyOf(Each.Name);
      ByFamily[Family].push_back(Position);
      if (is_contained(Each.Name, '.'))
        ClonesByFamily[Family].push_back(Position);
    }
  }
}

std::string ProfileParts::encode(StringRef Source, ArrayRef<StringRef> Emitted,
                                 ArrayRef<StringRef> Others) const {
  std::vector<size_t> Positions;
  auto Add = [&](const Table &From, StringRef Key) {
    if (auto Found = From.find(Key); Found != From.end())
      append_range(Positions, Found->second);
  };
  // A renamed function is looked for among those of its file.
  Add(ByFile, pathEnd(Source, 1));
  for (StringRef Symbol : Emitted)
    Add(ByFamily, familyOf(Symbol));
  for (StringRef Symbol : Others)
    Add(ClonesByFamily, familyOf(Symbol));
  sort(Positions);
  Positions.erase(unique(Positions), Positions.end());

  Profile Part;
  for (size_t Position : Positions)
    Part.Functions.push_back(Whole.Functions[Position]);
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  writeHwp(Part, Out);
  return Bytes;
}

} // namespace hotweave
