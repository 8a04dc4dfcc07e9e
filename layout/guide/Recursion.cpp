#include "layout/guide/Recursion.h"
#include "profile/Probes.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SmallPtrSet.h"
#include <map>

using namespace llvm;

namespace {

struct Caller {
  const hotweave::FunctionProfile *Function = nullptr;
  /// These two are parallel: each call that ran, and the block that holds it.
  std::vector<const Caller *> Callees;
  std::vector<const hotweave::BlockProfile *> Blocks;
};

} // namespace

// LLVM's graph algorithms ask for these names.
// NOLINTBEGIN(readability-identifier-naming)
template <> struct llvm::GraphTraits<const Caller *> {
  using NodeRef = const Caller *;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;

  static NodeRef getEntryNode(NodeRef Root) { return Root; }
  static auto child_begin(NodeRef Node) { return Node->Callees.begin(); }
  static auto child_end(NodeRef Node) { return Node->Callees.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace hotweave {

static std::map<FunctionName, Caller> callGraphOf(const Profile &Bound) {
  std::map<FunctionName, Caller> Callers;
  for (const FunctionProfile &Each : Bound.Functions)
    if (Each.ran())
      Callers[Each.Name].Function = &Each;
  for (Caller &From : make_second_range(Callers)) {
    // Plain samples do not say which calls ran, so any of them may have.
    bool CountsCalls = From.Function->branchCount();
    for (const BlockProfile &Block : From.Function->Blocks)
      for (const Call &Each : Block.Calls)
        if (auto To = Callers.find(Each.Callee);
            To != Callers.end() && (Each.Count || !CountsCalls)) {
          From.Callees.push_back(&To->second);
          From.Blocks.push_back(&Block);
        }
  }
  return Callers;
}

std::set<uint64_t> keysThatRecurse(const Profile &Bound) {
  const std::map<FunctionName, Caller> Callers = callGraphOf(Bound);
  Caller Root;
  for (const Caller &Each : make_second_range(Callers))
    Root.Callees.push_back(&Each);

  std::set<uint64_t> Keys;
  for (auto Group = scc_begin<const Caller *>(&Root); !Group.isAtEnd();
       ++Group) {
    if (!Group.hasCycle())
      continue;
    SmallPtrSet<const Caller *, 16> Members(from_range, *Group);
    for (const Caller *From : *Group) {
      Keys.insert(ownProbeKey(*From->Function));
      for (auto [To, Block] : zip(From->Callees, From->Blocks))
        if (Members.contains(To))
          for (const Probe &Each : Block->Probes)
            Keys.insert(Each.Function);
    }
  }
  return Keys;
}

} // namespace hotweave
