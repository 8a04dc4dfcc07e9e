#include "utils/hotweave/profiles/show/SourceCounts.h"
#include "layout/guide/GuideCounts.h"
#include "layout/guide/GuideEffects.h"
#include "profile/Probes.h"
#include "profile/SameFunction.h"
#include "profile/record/Quality.h"
#include "profile/support/StableHash.h"
#include "utils/hotweave/profiles/ReadableNames.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;

namespace hotweave {

/// Below this share, whether a function is recorded at all is mostly chance.
static constexpr double LeastShareListed = 0.0001;

std::optional<Distribution> countsBySource(const Profile &Bound) {
  auto Guide = expectedToStdOptional(GuideCounts::from(Bound));
  if (!Guide)
    return std::nullopt;
  // Release 0.1 stored no names with the probes.
  std::map<uint64_t, StringRef> OwnNames;
  for (const FunctionProfile &Function : Bound.Functions)
    OwnNames[ownProbeKey(Function)] = Function.Name.Name;

  Distribution Counts("source blocks");
  auto Add = [&](StringRef Symbol, uint64_t Block, double Count) {
    Counts.add(Symbol.empty() ? "[inlined]" : Symbol,
               StableHash().add(nameWithoutDrift(Symbol)).add(Block).value(),
               Count);
  };
  for (const auto &[Key, Function] : Guide->functions()) {
    StringRef Symbol = Function.Origin.Name;
    for (const auto &[Number, Block] : Function.Blocks)
      Add(Symbol.empty() ? OwnNames[Key] : Symbol, Number,
          Block.Count / Guide->scale());
  }
  for (const FunctionProfile &Function : Bound.Functions)
    if (Function.ran() && !hasProbes(Function.Blocks))
      for (auto [Block, Count] : zip(Function.Blocks, blockCounts(Function)))
        Add(Function.Name.Name, Block.Id, Count);
  return Counts;
}

static double toOneDigit(double Value) {
  double Unit = std::pow(10, std::floor(std::log10(Value)));
  return std::round(Value / Unit) * Unit;
}

/// A symbol may hold any byte, even a line feed.
static std::string onOneLine(std::string Name) {
  for (char &Each : Name)
    if (static_cast<uint8_t>(Each) < ' ')
      Each = '?';
  return Name;
}

void printStableText(const Profile &Bound, raw_ostream &Out) {
  std::optional<Distribution> BySource = countsBySource(Bound);
  Distribution Counts = BySource ? *BySource : Distribution(Bound);
  Out << formatv("counted by: {0}\ncoverage: {1:p0}\n",
                 BySource ? "source function" : "symbol",
                 judgeProfile(Bound).Coverage);
  for (const std::string &Id : Bound.BuildIds)
    Out << "build: " << onOneLine(Id) << '\n';
  Counts.rename([](StringRef Symbol) { return onOneLine(steadyName(Symbol)); });
  Out << '\n';
  for (const auto &[Name, Count] : Counts.functions())
    if (double Share = Count / Counts.total(); Share >= LeastShareListed)
      Out << format("%5g%%  ", toOneDigit(100 * Share)) << Name << '\n';
}

} // namespace hotweave
