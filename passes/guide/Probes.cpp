#include "passes/guide/Probes.h"
#include "profile/SameFunction.h"
#include "profile/support/StableHash.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PseudoProbe.h"
#include <deque>
#include <set>

using namespace llvm;

namespace hotweave {

/// Metadata on a probe: a ProbeOrigin. It is inlined with the probe, so the
/// name outlives a function that is then deleted.
static constexpr StringLiteral OriginKind = "hotweave.origin";

static StringRef nameOf(const Function &F) {
  return stableName(GlobalValue::dropLLVMManglingEscape(F.getName()));
}

/// The source file that \p F is private to, or nothing.
static StringRef privateSourceOf(const Function &F) {
  bool WasLocal = F.hasLocalLinkage() || stableName(F.getName()) != F.getName();
  if (!WasLocal)
    return "";
  // `-enable-import-metadata` leaves this on what ThinLTO imports.
  const MDNode *Home = F.getMetadata("thinlto_src_file");
  return pathEnd(Home ? cast<MDString>(Home->getOperand(0))->getString()
                      : StringRef(F.getParent()->getSourceFileName()),
                 SourceComponents);
}

/// Hashes opcodes and callees. Values and types are left out, because most
/// edits elsewhere would change them.
static uint32_t hashOf(const BasicBlock &Block) {
  StableHash Hash;
  for (const Instruction &Each : Block) {
    if (isa<PHINode>(Each) || Each.isLifetimeStartOrEnd())
      continue;
    Hash.add(Each.getOpcodeName());
    if (const auto *Call = dyn_cast<CallBase>(&Each))
      if (const Function *Callee = Call->getCalledFunction())
        Hash.add(nameWithoutDrift(nameOf(*Callee)));
  }
  return Hash.add(succ_size(&Block)).value() &
         maskTrailingOnes<uint64_t>(ProbeLabel::TagBits);
}

FunctionOutline outlineOf(const Function &F) {
  FunctionOutline Outline;
  DenseMap<const BasicBlock *, uint64_t> Numbers;
  for (auto [Number, Block] : enumerate(F)) {
    Numbers[&Block] = Number;
    Outline.BlockHashes[Number] = hashOf(Block);
  }
  StableHash Shape;
  for (const BasicBlock &Block : F) {
    Shape.add(succ_size(&Block));
    for (const BasicBlock *Next : successors(&Block))
      Shape.add(Numbers[Next]);
  }
  StringRef Name = nameOf(F), Source = privateSourceOf(F);
  Outline.Origin = {probeKey(Name, Shape.value(), Source), Name.str(),
                    Source.str()};
  return Outline;
}

std::vector<IndirectCall> indirectCallsIn(Function &F) {
  std::vector<IndirectCall> Calls;
  for (auto [Number, Block] : enumerate(F)) {
    uint32_t Position = 0;
    for (Instruction &Each : Block)
      if (auto *Call = dyn_cast<CallBase>(&Each);
          Call && Call->isIndirectCall())
        Calls.push_back({{Number, Position++}, Call});
  }
  return Calls;
}

static CallInst *createProbe(IRBuilder<> &Builder, uint64_t Key,
                             ProbeLabel Label) {
  return Builder.CreateIntrinsic(
      Intrinsic::pseudoprobe,
      {Builder.getInt64(Key), Builder.getInt64(Label.pack()),
       Builder.getInt32(0),
       Builder.getInt64(PseudoProbeFullDistributionFactor)});
}

static void insertProbe(Instruction &Before, uint64_t Key, ProbeLabel Label,
                        const ProbeOrigin &Named) {
  IRBuilder<> Builder(&Before);
  LLVMContext &Context = Builder.getContext();
  CallInst *Mark = createProbe(Builder, Key, Label);
  Mark->setMetadata(
      OriginKind,
      MDNode::get(Context,
                  {ConstantAsMetadata::get(Builder.getInt64(Named.Key)),
                   MDString::get(Context, Named.Name),
                   MDString::get(Context, Named.Source)}));
}

void probeBlocks(Function &F, const FunctionOutline &Outline) {
  for (auto [Block, Hashed] : zip_equal(F, Outline.BlockHashes))
    if (auto Start = Block.getFirstNonPHIOrDbgOrAlloca(); Start != Block.end())
      insertProbe(*Start, Outline.Origin.Key, {Hashed.first, Hashed.second},
                  Outline.Origin);
}

void probeIndirectCall(const IndirectCall &Indirect,
                       const ProbeOrigin &Caller) {
  auto [Number, Position] = Indirect.Site;
  insertProbe(*Indirect.Call, Caller.Key,
              {Number, Position, ProbeLabel::IndirectCall}, Caller);
}

void probePromotion(CallBase &Direct, const IndirectCall &Indirect,
                    const ProbeOrigin &Caller, const ProbeOrigin &Target) {
  auto [Number, Position] = Indirect.Site;
  uint32_t Tag = targetTag(Target.Key);
  insertProbe(Direct, Caller.Key,
              {Number, Position, ProbeLabel::Promotion, Tag}, Target);
  insertProbe(*Indirect.Call, Caller.Key,
              {Number, Position, ProbeLabel::RuledOut, Tag}, Target);
}

/// The key of a placeholder, which stands before an indirect call that has no
/// probe so that the block's later calls still pair with theirs.
static constexpr uint64_t NoFunction = 0;

static bool marksIndirectCall(uint64_t Label) {
  return ProbeLabel::unpack(Label).Kind == ProbeLabel::IndirectCall;
}

static void pairCallsWithProbes(BasicBlock &Block) {
  SmallVector<Instruction *> Orphans;
  bool LastIsWaiting = false;
  for (Instruction &Each : Block) {
    auto *Call = dyn_cast<CallBase>(&Each);
    if (auto *Mark = dyn_cast<PseudoProbeInst>(&Each)) {
      if (marksIndirectCall(Mark->getIndex()->getZExtValue())) {
        Orphans.push_back(Mark);
        LastIsWaiting = true;
      }
    } else if (Call && Call->isIndirectCall()) {
      IRBuilder<> Builder(Call);
      if (std::exchange(LastIsWaiting, false))
        Orphans.pop_back();
      else
        createProbe(Builder, NoFunction, {0, 0, ProbeLabel::IndirectCall});
    }
  }
  for (Instruction *Each : Orphans)
    Each->eraseFromParent();
}

bool hasLlvmProbes(const Module &M) {
  return M.getNamedMetadata(PseudoProbeDescMetadataName);
}

PreservedAnalyses PairCallsPass::run(Module &M, ModuleAnalysisManager &) {
  if (hasLlvmProbes(M) ||
      !Intrinsic::getDeclarationIfExists(&M, Intrinsic::pseudoprobe))
    return PreservedAnalyses::all();
  for (Function &F : M)
    if (any_of(instructions(F), IsaPred<PseudoProbeInst>))
      for (BasicBlock &Block : F)
        pairCallsWithProbes(Block);
  return PreservedAnalyses::none();
}

static std::vector<ProbeOrigin> originsIn(const Function &F) {
  unsigned Kind = F.getContext().getMDKindID(OriginKind);
  SmallPtrSet<const MDNode *, 16> Nodes;
  for (const Instruction &Each : instructions(F))
    if (isa<PseudoProbeInst>(Each) && Each.getMetadata(Kind))
      Nodes.insert(Each.getMetadata(Kind));
  std::set<ProbeOrigin> Origins;
  for (const MDNode *Node : Nodes)
    Origins.insert(
        {mdconst::extract<ConstantInt>(Node->getOperand(0))->getZExtValue(),
         cast<MDString>(Node->getOperand(1))->getString().str(),
         cast<MDString>(Node->getOperand(2))->getString().str()});
  return {Origins.begin(), Origins.end()};
}

/// A call through the GOT, as with -fno-plt, is a direct one in the IR.
static bool isIndirectCall(const MachineInstr &Call) {
  const MachineOperand &First = Call.getOperand(0);
  return !First.isGlobal() &&
         none_of(Call.operands(), [](const MachineOperand &Each) {
           return Each.isSymbol() ||
                  (Each.isGlobal() &&
                   (Each.getGlobal()->getValueType()->isFunctionTy() ||
                    Each.getGlobal()->isThreadLocal()));
         });
}

/// The probe of an indirect call learns which of the block's calls that is. It
/// is dropped if the call has moved to another block.
static std::vector<Probe> takeProbes(MachineBasicBlock &Block) {
  std::vector<Probe> Probes;
  std::deque<Probe> Waiting;
  uint32_t CallsBefore = 0;
  for (MachineInstr &Each : make_early_inc_range(Block)) {
    if (Each.isCall()) {
      if (!Waiting.empty() && isIndirectCall(Each)) {
        ProbeLabel Label = ProbeLabel::unpack(Waiting.front().Label);
        Label.Detail = CallsBefore;
        if (Waiting.front().Function != NoFunction)
          Probes.push_back({Waiting.front().Function, Label.pack()});
        Waiting.pop_front();
      }
      ++CallsBefore;
    } else if (Each.isPseudoProbe()) {
      Probe Found = {uint64_t(Each.getOperand(0).getImm()),
                     uint64_t(Each.getOperand(1).getImm())};
      if (marksIndirectCall(Found.Label))
        Waiting.push_back(Found);
      else
        Probes.push_back(Found);
      Each.eraseFromParent();
    }
  }
  return Probes;
}

void takeProbes(MachineFunction &MF, FunctionProfile &Described) {
  if (hasLlvmProbes(*MF.getFunction().getParent()))
    return;
  for (auto [Source, Block] : zip_equal(MF, Described.Blocks))
    Block.Probes = takeProbes(Source);
  if (hasProbes(Described.Blocks))
    Described.Origins = originsIn(MF.getFunction());
}

} // namespace hotweave
