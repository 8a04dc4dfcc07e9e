#include "utils/hotweave/profiles/fleet/SameProgram.h"
#include "profile/SameFunction.h"
#include "profile/binding/BlockMap.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace hotweave {

/// The least similarity of the two builds' functions, by what else they share.
static constexpr double LeastWithLabel = 0.1, LeastWithName = 0.5,
                        LeastOtherwise = 0.8;

std::string ProgramIdentity::name() const {
  return Regex("\\.so(\\.[0-9]+)+$")
      .sub(".so", sys::path::filename(Label.empty() ? Path : Label));
}

bool ProgramIdentity::isNamesakeOf(const ProgramIdentity &Other) const {
  // Cargo links `my-app` as `my_app`.
  auto Plain = [](std::string Name) {
    replace(Name, '-', '_');
    return Name;
  };
  return Plain(name()) == Plain(Other.name());
}

StringSet<> sourceFunctionsOf(const Binary &File) {
  StringSet<> Names;
  std::optional<BlockMap> Map = expectedToStdOptional(BlockMap::read(File));
  if (!Map)
    return Names;
  for (const PlacedFunction &Placed : Map->functions()) {
    if (!Placed.IsMapped)
      continue;
    for (const FunctionSymbol &Symbol : Placed.Symbols)
      Names.insert(nameWithoutDrift(Symbol.Name));
    if (Placed.Note)
      for (const ProbeOrigin &Origin : Placed.Note->unpack().Origins)
        Names.insert(nameWithoutDrift(Origin.Name));
  }
  return Names;
}

static const StringSet<> &functionsOf(ProgramIdentity &Program) {
  if (!Program.Functions) {
    auto File = expectedToStdOptional(Binary::open(Program.BinaryPath));
    Program.Functions = File ? sourceFunctionsOf(**File) : StringSet<>();
  }
  return *Program.Functions;
}

/// The Jaccard index: the size of the intersection over that of the union.
static double similarity(const StringSet<> &A, const StringSet<> &B) {
  double Common =
      count_if(A.keys(), [&](StringRef Name) { return B.contains(Name); });
  return Common == 0 ? 0 : Common / (A.size() + B.size() - Common);
}

/// The most similar of the programs that pass \p Filter, if it reaches \p
/// Least.
static std::optional<size_t>
mostSimilar(ProgramIdentity &Recorded,
            MutableArrayRef<ProgramIdentity> Programs, double Least,
            function_ref<bool(const ProgramIdentity &)> Filter) {
  std::optional<size_t> Best;
  double Highest = 0;
  for (auto [Position, Each] : enumerate(Programs)) {
    if (!Filter(Each))
      continue;
    double Score = similarity(functionsOf(Recorded), functionsOf(Each));
    if (Score >= Least && Score >= Highest)
      Best = Score > Highest ? std::optional(Position) : std::nullopt;
    Highest = std::max(Highest, Score);
  }
  return Best;
}

std::optional<size_t>
findSameProgram(ProgramIdentity &Recorded,
                MutableArrayRef<ProgramIdentity> Programs) {
  auto HaveLabels = [&](const ProgramIdentity &Each) {
    return !Recorded.Label.empty() && !Each.Label.empty();
  };
  if (auto Found =
          mostSimilar(Recorded, Programs, LeastWithLabel, [&](auto &Each) {
            return HaveLabels(Each) && Each.Label == Recorded.Label;
          }))
    return Found;
  // Labels that differ belong to two programs, or to two build folders.
  bool IsDisputed = any_of(Programs, HaveLabels);
  if (auto Found = mostSimilar(
          Recorded, Programs, IsDisputed ? LeastOtherwise : LeastWithName,
          [&](auto &Each) { return Recorded.isNamesakeOf(Each); }))
    return Found;
  return mostSimilar(Recorded, Programs, LeastOtherwise,
                     [&](auto &Each) { return !HaveLabels(Each); });
}

} // namespace hotweave
