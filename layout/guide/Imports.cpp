#include "layout/guide/Imports.h"
#include "layout/guide/GuideEffects.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"
#include <set>

using namespace llvm;

namespace hotweave {

/// The machine code of a chain of hot callees that is worth importing.
static constexpr int64_t MaxChainBytes = 8000;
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
          if (Callee != ByName.end() && Count > 0 &&
              Count * Advice.scale() + 1 >= Advice.hotCount())
            Nodes[&Caller].HotCallees.insert(Callee->second);
        }
      }
    }
  }

  std::set<StringRef> importsFor(ArrayRef<const FunctionProfile *> Module) {
    BytesLeftAt.clear();
    for (const FunctionProfile *Each : Module)
      visit(*Each, MaxChainBytes);
    std::set<StringRef> Names;
    for (const FunctionProfile *Each : make_first_range(BytesLeftAt)) {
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
    std::set<const FunctionProfile *> HotCallees;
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

  void visit(const FunctionProfile &Function, int64_t BytesLeft) {
    int64_t &Best = BytesLeftAt.try_emplace(&Function, -1).first->second;
    if (BytesLeft <= Best)
      return;
    Best = BytesLeft;
    for (const FunctionProfile *Callee : Nodes[&Function].HotCallees)
      if (int64_t Left = BytesLeft - Nodes[Callee].Bytes; Left >= 0)
        visit(*Callee, Left);
  }

  const Guide &Advice;
  std::map<const FunctionProfile *, Node> Nodes;
  std::map<const FunctionProfile *, int64_t> BytesLeftAt;
};

} // namespace

void writeImports(const Profile &Bound, const Guide &Advice, raw_ostream &Out) {
  // Without origins, what the recorded build inlined is not known and would be
  // lost, so the thin link's own choice is better.
  std::map<StringRef, std::vector<const FunctionProfile *>> Modules;
  for (const FunctionProfile &Each : Bound.Functions)
    if (Each.ran() && !Each.Origins.empty())
      Modules[Each.File].push_back(&Each);

  ImportChooser Chooser(Bound, Advice);
  json::Object Lists;
  for (auto &Functions : make_second_range(Modules)) {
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
