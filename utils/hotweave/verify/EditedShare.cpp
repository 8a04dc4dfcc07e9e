#include "utils/hotweave/verify/EditedShare.h"
#include "profile/SameFunction.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/verify/Judging.h"
#include <set>

using namespace llvm;

namespace hotweave {
namespace {

/// Sums the weights of all versions of each function.
class EditTally {
public:
  void add(const FunctionName &Name, double Weight, bool IsPresent) {
    // Rust names its files by hashes that change in every release.
    Entry &Sum = Functions[{nameWithoutDrift(Name.Name),
                            isRust(Name.Name) ? "" : Name.Source}];
    Sum.Weight += Weight;
    Sum.IsPresent |= IsPresent;
  }

  double share() const {
    double All = 0, Edited = 0;
    for (const Entry &Each : make_second_range(Functions)) {
      All += Each.Weight;
      Edited += Each.IsPresent ? 0 : Each.Weight;
    }
    return All > 0 ? Edited / All : 0;
  }

private:
  struct Entry {
    double Weight = 0;
    bool IsPresent = false;
  };
  std::map<FunctionName, Entry> Functions;
};

} // namespace

/// Each build keeps the probes of different blocks, so only those in both are
/// compared. Release 0.1 left the hashes at zero.
static bool hasSameBlocks(const GuidedFunction &Recorded,
                          const FunctionOutline &Present) {
  return all_of(Recorded.Blocks, [&](const auto &Old) {
    auto New = Present.BlockHashes.find(Old.first);
    return New == Present.BlockHashes.end() || Old.second.Hash == 0 ||
           New->second == Old.second.Hash;
  });
}

static double shareByProbes(const GuideCounts &Guide,
                            ArrayRef<const PackedNote *> Notes) {
  std::set<const GuidedFunction *> Unchanged;
  for (const auto &[Key, Outline] : outlinesIn(Notes))
    if (std::optional<GuideMatch> Match = matchGuide(Guide, Outline);
        Match && !Match->IsEdited && hasSameBlocks(*Match->Recorded, Outline))
      Unchanged.insert(Match->Recorded);
  EditTally Tally;
  for (const auto &[Key, Function] : Guide.functions()) {
    double Weight = 0;
    for (const GuidedFunction::Block &Each : make_second_range(Function.Blocks))
      Weight += Each.Count;
    const ProbeOrigin &Origin = Function.Origin;
    Tally.add({Origin.Name.empty() ? std::to_string(Key) : Origin.Name,
               Origin.Source},
              Weight, Unchanged.count(&Function));
  }
  return Tally.share();
}

static double shareByGraphs(const Profile &Recorded, const BlockMap &Map) {
  std::set<std::pair<std::string, uint64_t>> Present;
  for (const PlacedFunction &Placed : Map.functions()) {
    if (!Placed.Note)
      continue;
    uint64_t Graph = Placed.Note->graph().graphHash();
    for (const FunctionSymbol &Symbol : Placed.Symbols)
      Present.emplace(nameWithoutDrift(Symbol.Name), Graph);
  }
  EditTally Tally;
  for (auto [Function, Share] :
       zip_equal(Recorded.Functions, functionShares(Recorded)))
    if (!(Function.Flags & FunctionProfile::Unmapped))
      Tally.add(Function.Name, Share,
                Present.count({nameWithoutDrift(Function.Name.Name),
                               Function.graphHash()}));
  return Tally.share();
}

double editedShare(const Profile &Recorded, const BlockMap &Map) {
  std::optional<GuideCounts> Guide =
      expectedToStdOptional(GuideCounts::from(Recorded));
  if (!Guide)
    return shareByGraphs(Recorded, Map);
  std::vector<const PackedNote *> Notes;
  for (const PlacedFunction &Placed : Map.functions())
    if (Placed.Note)
      Notes.push_back(&*Placed.Note);
  return shareByProbes(*Guide, Notes);
}

} // namespace hotweave
