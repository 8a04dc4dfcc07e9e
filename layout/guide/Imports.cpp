#include "layout/guide/Imports.h"
#include "layout/guide/GuideEffects.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"
#include <set>

using namespace llvm;

namespace hotweave {

/// The machine code of a chain of hot callees that is worth importing.
static constexpr int64_t MaxChainBytes = 8000;
/// The imports of all modules may together have this much machine code, or half
/// as much as the functions that ran.
static constexpr int64_t MinBudget = 8000000;
static constexpr double PriceStep = 1.5;
/// The file names a module by a function in it, and LLVM passes over one that
/// several modules define. Of a module's few largest, one is surely its own.
static constexpr size_t NamesPerModule = 4;

static int64_t bytesOf(const FunctionProfile &Function) {
  int64_t Bytes = 0;
  for (const BlockProfile &Block : Function.Blocks)
    Bytes += std::min<uint64_t>(Block.Size, UINT32_MAX);
  return Bytes;
}

namespace {

using Module = std::vector<const FunctionProfile *>;

class ImportChooser {
public:
  ImportChooser(const Profile &Bound, const Guide &Advice) : Advice(Advice) {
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
          Count *= Advice.scale();
          Nodes[Callee->second].Calls += Count;
          if (Count + 1 >= Advice.hotCount())
            Nodes[&Caller].HotCallees[Callee->second] += Count;
        }
      }
    }
  }

  /// Raises the price until the imports of all \p Modules fit \p Budget.
  void fitBudget(ArrayRef<Module> Modules, int64_t Budget) {
    while (true) {
      int64_t Bytes = 0;
      for (const Module &Own : Modules)
        Bytes += importedBytes(Own);
      if (Bytes <= Budget)
        return;
      Price =
          Price ? Price * PriceStep : 1.0 * Advice.hotCount() / MaxChainBytes;
    }
  }

  std::set<StringRef> importsFor(const Module &Own) {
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
    /// Of the function's runs, those that are made along this chain.
    double Share = 0;
  };

  /// However large these are: a call can be promoted only to a function that
  /// the module has.
  void addHotTargets(uint64_t Key, std::set<StringRef> &Names) const {
    auto Caller = Advice.functions().find(Key);
    if (Caller == Advice.functions().end())
      return;
    for (const auto &Targets : make_second_range(Caller->second.Targets))
      for (const auto &[Target, Count] : Targets)
        if (Count >= Advice.hotCount() && !Target.Name.empty())
          Names.insert(Target.Name);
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

  void visitCallees(const Module &Own) {
    Reached.clear();
    for (const FunctionProfile *Each : Own)
      visit(*Each, {MaxChainBytes, 1});
  }

  int64_t importedBytes(const Module &Own) {
    visitCallees(Own);
    for (const FunctionProfile *Each : Own)
      Reached.erase(Each);
    int64_t Bytes = 0;
    for (const FunctionProfile *Each : make_first_range(Reached))
      Bytes += Nodes[Each].Bytes;
    return Bytes;
  }

  const Guide &Advice;
  /// The calls that an import must serve for each of its bytes.
  double Price = 0;
  std::map<const FunctionProfile *, Node> Nodes;
  std::map<const FunctionProfile *, Chain> Reached;
};

} // namespace

void writeImports(const Profile &Bound, const Guide &Advice, raw_ostream &Out) {
  // Without origins, what the recorded build inlined is not known and would be
  // lost, so the thin link's own choice is better.
  std::map<StringRef, Module> ByFile;
  int64_t BytesThatRan = 0;
  for (const FunctionProfile &Each : Bound.Functions)
    if (Each.ran() && !Each.Origins.empty()) {
      ByFile[Each.File].push_back(&Each);
      BytesThatRan += bytesOf(Each);
    }
  auto Modules = to_vector(make_second_range(ByFile));

  ImportChooser Chooser(Bound, Advice);
  Chooser.fitBudget(Modules, std::max(BytesThatRan / 2, MinBudget));
  json::Object Lists;
  for (Module &Functions : Modules) {
    json::Array Imports;
    for (StringRef Name : Chooser.importsFor(Functions))
      if (json::isUTF8(Name))
        Imports.push_back(Name);
    erase_if(Functions, [](const FunctionProfile *Each) {
      return (Each->Flags & FunctionProfile::SharesName) ||
             !json::isUTF8(Each->Name.Name);
    });
    stable_sort(Functions,
                [](auto *A, auto *B) { return bytesOf(*A) > bytesOf(*B); });
    for (const auto *Each : ArrayRef(Functions).take_front(NamesPerModule))
      Lists[Each->Name.Name] = json::Array(Imports);
  }
  Out << json::Value(std::move(Lists)) << '\n';
}

} // namespace hotweave
