#include "passes/annotate/AnnotatePass.h"
#include "layout/matching/FunctionMatcher.h"
#include "layout/planning/FunctionOrder.h"
#include "layout/planning/Planner.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hotweave {

using ProfileVisitor =
    function_ref<void(Function &, std::vector<FunctionProfile>)>;

/// Visits each function that \p M defines, with its profiles. The list is empty
/// for a function that never ran.
static void visitProfiles(Module &M, const Session &Shared,
                          ProfileVisitor Visit) {
  const HwpReader *Reader = Shared.requireProfile(M.getContext());
  if (!Reader)
    return;
  for (Function &F : M) {
    if (F.isDeclarationForLinker())
      continue;
    auto Found =
        findProfiles(*Reader, GlobalValue::dropLLVMManglingEscape(F.getName()),
                     M.getSourceFileName());
    if (!Found)
      return reportError(M.getContext(), toString(Found.takeError()));
    if (none_of(*Found, [](const FunctionProfile &Each) { return Each.ran(); }))
      Found->clear();
    Visit(F, std::move(*Found));
  }
}

namespace {

/// Call counts for the module flag `CG Profile`, by which lld orders functions.
class CallCounts {
public:
  void add(Function &Caller, const FunctionProfile &Profiled) {
    FlowGraph Flow = flowOf(Profiled);
    for (auto [Node, Block] : zip(Flow.Nodes, Profiled.Blocks))
      for (const Call &Site : Block.Calls) {
        Function *Callee = Caller.getParent()->getFunction(Site.Callee.Name);
        uint64_t Count = callCount(Profiled, Site, Node.Count);
        if (Callee && Callee != &Caller && Count)
          addCount(Counts[{&Caller, Callee}], Count);
      }
  }

  void store(Module &M) const {
    // If the module has entry counts, LLVM adds this flag itself later, and it
    // aborts when there are two.
    bool LlvmWillAddIt =
        !M.getModuleFlag("CG Profile") &&
        (M.getProfileSummary(/*IsCS=*/false) ||
         any_of(M, [](const Function &F) { return F.hasProfileData(); }));
    if (Counts.empty() || LlvmWillAddIt)
      return;
    LLVMContext &Context = M.getContext();
    SmallVector<Metadata *> Entries;
    for (auto [Ends, Count] : Counts)
      Entries.push_back(MDNode::get(
          Context,
          {ValueAsMetadata::get(Ends.first), ValueAsMetadata::get(Ends.second),
           ConstantAsMetadata::get(ConstantInt::get(
               Type::getInt64Ty(Context), std::min(Count, LargestCount)))}));
    M.setModuleFlag(Module::Append, "CG Profile",
                    MDTuple::getDistinct(Context, Entries));
  }

private:
  /// Counts are capped, so that the linker's sums of them cannot overflow.
  static constexpr uint64_t LargestCount = uint64_t(1) << 44;
  MapVector<std::pair<Function *, Function *>, uint64_t> Counts;
};

} // namespace

static void embed(Function &F, std::vector<FunctionProfile> Profiles) {
  Profile Own;
  Own.Functions = std::move(Profiles);
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  writeHwp(Own, Out);
  LLVMContext &Context = F.getContext();
  F.setMetadata(EmbeddedProfile,
                MDNode::get(Context, MDString::get(Context, Bytes)));
}

PreservedAnalyses AnnotatePass::run(Module &M, ModuleAnalysisManager &) {
  CallCounts Calls;
  visitProfiles(M, Shared,
                [&](Function &F, std::vector<FunctionProfile> Found) {
                  if (!F.hasSection())
                    F.setSectionPrefix(Found.empty() ? "unlikely" : "hot");
                  F.setMetadata(EmbeddedProfile, nullptr);
                  for (const FunctionProfile &Each : Found)
                    Calls.add(F, Each);
                  if (!Found.empty())
                    embed(F, std::move(Found));
                });
  Calls.store(M);
  return PreservedAnalyses::all();
}

PreservedAnalyses PrintPlansPass::run(Module &M, ModuleAnalysisManager &) {
  visitProfiles(M, Shared,
                [](Function &F, const std::vector<FunctionProfile> &Found) {
                  if (Found.empty())
                    errs() << "function " << F.getName() << ": no profile\n";
                  for (const FunctionProfile &Each : Found) {
                    errs() << "function " << F.getName() << ":\n";
                    FlowGraph Flow = flowOf(Each);
                    printPlan(Each, Flow, planLayout(Flow), errs());
                  }
                });
  return PreservedAnalyses::all();
}

} // namespace hotweave
