#include "layout/guide/Imports.h"
#include "layout/guide/GuideEffects.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// The machine code of a chain of hot callees that is worth importing.
static constexpr int64_t MaxChainBytes = 8000;
/// The imports of all modules may together have this much machine code, or half
/// as much as the functions that ran.
static constexpr int64_t MinBudget = 8000000;
static constexpr double PriceStep = 1.5;

static int64_t bytesOf(const FunctionProfile &Function) {
  int64_t Bytes = 0;
  for (const BlockProfile &Block : Function.Blocks)
    Bytes += std::min<uint64_t>(Block.Size, UINT32_MAX);
  return Bytes;
}

namespace {

class ImportChooser {
public:
  ImportChooser(const Profile &Bound, const GuideCounts &Guide) : Guide(Guide) {
    std::map<FunctionName, const FunctionProfile *> ByName;
    for (const FunctionProfile &Each : Bound.Functions) {
      ByName[Each.Name] = &Each;
      Nodes[&Each].Bytes = bytesOf(Each);
    }
    for (const FunctionProfile &Caller : Bound.Functions) {
      if (!Caller.ran())
        continue;
      std::vector<double> Counts = blockCounts(Caller);
      for (auto [Block, BlockCount] : zip(Caller.Blocks, Counts)) {
        // Plain samples count no calls, but a direct one runs with its block.
        bool HasCallCounts = Caller.branchCount() > 0;
        for (const Call &Site : Block.Calls) {
          double Count = HasCallCounts ? Site.Count : BlockCount;
          auto Callee = ByName.find(Site.Callee);
          if (Callee == ByName.end() || Count <= 0)
            continue;
          Count *= Guide.scale();
          Nodes[Callee->second].Calls += Count;
          if (Count + 1 >= Guide.hotCount())
            Nodes[&Caller].HotCallees[Callee->second] += Count;
        }
      }
    }
  }

  /// Raises the price until the imports of all \p Modules fit \p Budget.
  void fitBudget(ArrayRef<RecordedModule> Modules, int64_t Budget) {
    while (true) {
      int64_t Bytes = 0;
      for (const RecordedModule &Own : Modules)
        Bytes += importedBytes(Own);
      if (Bytes <= Budget)
        return;
      Price =
          Price ? Price * PriceStep : 1.0 * Guide.hotCount() / MaxChainBytes;
    }
  }

  std::set<StringRef> importsFor(const RecordedModule &Own) {
    visitCallees(Own);
    std::set<StringRef> Names;
    for (const FunctionProfile *Each : make_first_range(Reached)) {
      Names.insert(Each->Name.Name);
      for (const ProbeOrigin &Inlined : Each->Origins) {
        Names.insert(Inlined.Name);
        addHotTargets(Inlined.Key, Names);
      }
    }
    return Names;
  }

private:
  struct Node {
    int64_t Bytes = 0;
    double Calls = 0;
    MapVector<const FunctionProfile *, double> HotCallees;
  };

  /// The best way found from a module's own code to a function.
  struct Chain {
    int64_t BytesLeft = -1;
    /// The share of the function's calls that come along this chain.
    double Share = 0;
  };

  /// Adds the hot targets of a function's indirect calls, whatever their size,
  /// because a call can be promoted only to a function that the module has.
  void addHotTargets(uint64_t Key, std::set<StringRef> &Names) const {
    auto Caller = Guide.functions().find(Key);
    if (Caller == Guide.functions().end())
      return;
    for (const auto &Targets : make_second_range(Caller->second.Targets))
      for (const auto &[Target, Count] : Targets)
        if (Count >= Guide.hotCount())
          for (const FunctionName &Each : Guide.functionsAt(Target))
            Names.insert(Each.Name);
  }

  void visit(const FunctionProfile &Function, Chain Arrived) {
    Chain &Best = Reached[&Function];
    if (Arrived.BytesLeft <= Best.BytesLeft && Arrived.Share <= Best.Share)
      return;
    Best = {std::max(Best.BytesLeft, Arrived.BytesLeft),
            std::max(Best.Share, Arrived.Share)};
    for (auto [Callee, Count] : Nodes[&Function].HotCallees) {
      const Node &Next = Nodes[Callee];
      double Calls = Count * Best.Share;
      if (Next.Bytes <= Best.BytesLeft && Calls >= Price * Next.Bytes)
        visit(*Callee, {Best.BytesLeft - Next.Bytes, Calls / Next.Calls});
    }
  }

  void visitCallees(const RecordedModule &Own) {
    Reached.clear();
    for (const FunctionProfile *Each : Own)
      visit(*Each, {MaxChainBytes, 1});
  }

  int64_t importedBytes(const RecordedModule &Own) {
    visitCallees(Own);
    for (const FunctionProfile *Each : Own)
      Reached.erase(Each);
    int64_t Bytes = 0;
    for (const FunctionProfile *Each : make_first_range(Reached))
      Bytes += Nodes[Each].Bytes;
    return Bytes;
  }

  const GuideCounts &Guide;
  /// The calls that an import must serve for each of its bytes.
  double Price = 0;
  std::map<const FunctionProfile *, Node> Nodes;
  std::map<const FunctionProfile *, Chain> Reached;
};

} // namespace

std::vector<std::set<StringRef>>
chooseImports(const Profile &Bound, const GuideCounts &Guide,
              ArrayRef<RecordedModule> Modules) {
  int64_t BytesThatRan = 0;
  for (const RecordedModule &Own : Modules)
    for (const FunctionProfile *Each : Own)
      BytesThatRan += bytesOf(*Each);
  ImportChooser Chooser(Bound, Guide);
  Chooser.fitBudget(Modules, std::max(BytesThatRan / 2, MinBudget));
  std::vector<std::set<StringRef>> Chosen;
  Chosen.reserve(Modules.size());
  for (const RecordedModule &Own : Modules)
    Chosen.push_back(Chooser.importsFor(Own));
  return Chosen;
}

} // namespace hotweave
