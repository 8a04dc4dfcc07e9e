#include "passes/count/BlockSurvey.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace hotweave {

using BlockSet = SmallPtrSet<const MachineBasicBlock *, 4>;

static bool alwaysReturnsOnce(const MachineInstr &Call) {
  for (const MachineOperand &Each : Call.operands()) {
    if (Each.isSymbol())
      return is_contained({"memcpy", "memmove", "memset"},
                          StringRef(Each.getSymbolName()));
    if (const auto *Callee =
            Each.isGlobal() ? dyn_cast<Function>(Each.getGlobal()) : nullptr)
      return Callee->willReturn() && Callee->doesNotThrow() &&
             !Callee->hasFnAttribute(Attribute::ReturnsTwice);
  }
  return false;
}

static bool isSideExit(const MachineInstr &Each) {
  if (Each.getOpcode() == TargetOpcode::INLINEASM_BR)
    return true;
  // Such a statement may hold a system call or a switch of stacks.
  if (Each.isInlineAsm())
    return Each.hasUnmodeledSideEffects() &&
           *Each.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
  return Each.isCall() && !Each.isReturn() && !alwaysReturnsOnce(Each);
}

/// Tracing tools patch these, and expect them at the function's very start.
static bool isPatchedEntry(const MachineInstr &Each) {
  return is_contained({TargetOpcode::FENTRY_CALL, TargetOpcode::PATCHABLE_OP,
                       TargetOpcode::PATCHABLE_FUNCTION_ENTER},
                      Each.getOpcode());
}

/// Given whether an exclusive store is still to come after \p Each, says
/// whether one is to come before it, with no exclusive load in between.
static bool isReservedBefore(const MachineInstr &Each, bool IsReservedAfter,
                             const CounterCode &Code) {
  CounterCode::Exclusive Access = Code.exclusiveAccess(Each);
  if (Access == CounterCode::Exclusive::None)
    return IsReservedAfter && !Each.isCall();
  return Access == CounterCode::Exclusive::Store;
}

static bool isReservedAtEnd(const MachineBasicBlock &Block,
                            const BlockSet &Reserved) {
  return any_of(Block.successors(),
                [&](const auto *Next) { return Reserved.contains(Next); });
}

/// The blocks that start between an exclusive load and its store.
static BlockSet findReserved(const MachineFunction &MF,
                             const CounterCode &Code) {
  BlockSet Reserved;
  SmallVector<const MachineBasicBlock *> Pending(make_pointer_range(MF));
  while (!Pending.empty()) {
    const MachineBasicBlock *Block = Pending.pop_back_val();
    bool IsReserved = isReservedAtEnd(*Block, Reserved);
    for (const MachineInstr &Each : reverse(*Block))
      IsReserved = isReservedBefore(Each, IsReserved, Code);
    if (IsReserved && Reserved.insert(Block).second)
      append_range(Pending, Block->predecessors());
  }
  return Reserved;
}

/// Walks the block backwards, following which registers are live.
static BlockSpots surveyBlock(MachineBasicBlock &Block, const CounterCode &Code,
                              const BlockSet &Reserved) {
  BlockSpots Spots;
  LiveRegUnits Live(*Block.getParent()->getSubtarget().getRegisterInfo());
  Live.addLiveOuts(Block);
  bool IsReserved = isReservedAtEnd(Block, Reserved);
  auto Consider = [&](MachineBasicBlock::iterator Before) {
    if (IsReserved)
      return;
    CounterSpot Spot{&Block, Before};
    Code.chooseScratch(Live, Spot);
    if (!Spots.Head || Spot.Cost <= Spots.Head->Cost)
      Spots.Head = Spot;
  };

  MachineBasicBlock::iterator LastPlace = Block.getFirstTerminator();
  bool IsInTerminators = LastPlace != Block.end();
  if (!IsInTerminators)
    Consider(Block.end());
  for (MachineInstr &Each : reverse(Block)) {
    if (isPatchedEntry(Each))
      break;
    if (Each.isDebugInstr())
      continue;
    if (isSideExit(Each)) {
      if (!std::exchange(Spots.HasSideExit, true))
        Spots.Tail = Spots.Head;
      Spots.Head.reset();
    }
    if (Each.getOpcode() == TargetOpcode::INLINEASM_BR)
      Live.addLiveOuts(Block);
    Live.stepBackward(Each);
    IsReserved = isReservedBefore(Each, IsReserved, Code);
    IsInTerminators &= MachineBasicBlock::iterator(Each) != LastPlace;
    // Labels and unwind rules stay with the instruction before them.
    if (!IsInTerminators && !Each.isMetaInstruction() &&
        !Code.isBranchTarget(Each))
      Consider(Each);
  }

  if (!Reserved.contains(&Block)) {
    Live.clear();
    Live.addLiveIns(Block);
    Code.chooseScratch(Live, Spots.Arrival.emplace(CounterSpot{&Block}));
  }
  return Spots;
}

Survey surveyBlocks(MachineFunction &MF, const CounterCode &Code) {
  BlockSet Reserved = findReserved(MF, Code);
  Survey All;
  for (MachineBasicBlock &Block : MF)
    All[&Block] = surveyBlock(Block, Code, Reserved);
  return All;
}

} // namespace hotweave
