#include "passes/machine/SplitParts.h"
#include "passes/host/Session.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/DIE.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

// LLVM exports these two functions but installs no header for them. They are
// weak, so that the plugin still loads into a build that hides them.
namespace llvm {
class DwarfCompileUnit {
public:
  LLVM_ATTRIBUTE_WEAK void addLabelAddress(DIE &, dwarf::Attribute,
                                           const MCSymbol *);
};
class DwarfDebug {
public:
  LLVM_ATTRIBUTE_WEAK DwarfCompileUnit &
  getOrCreateDwarfCompileUnit(const DICompileUnit *);
};
} // namespace llvm

using namespace llvm;

namespace hotweave {

void SplitPartWriter::beginFunction(const MachineFunction *) {
  FunctionSymbol = PartSymbol = Printer.CurrentFnSym;
}

void SplitPartWriter::beginBasicBlockSection(const MachineBasicBlock &Block) {
  if (Block.isEntryBlock())
    return;
  PartSymbol = Block.getSymbol();
  MCStreamer &Out = *Printer.OutStreamer;
  // Symbolizers ignore a symbol that is not a function. GCC also gives its cold
  // parts this type.
  Out.emitSymbolAttribute(PartSymbol, MCSA_ELF_TypeFunction);
  // Identical code folding ignores unwind tables, so it would merge the cold
  // parts of functions whose frames differ. With a reference to its function,
  // a part folds only if the whole does.
  MCContext &Context = Printer.OutContext;
  Out.emitRelocDirective(
      *MCSymbolRefExpr::create(PartSymbol, Context), "BFD_RELOC_NONE",
      MCSymbolRefExpr::create(Printer.getFunctionBegin(), Context));
}

/// The printer stores a pseudo-probe as an offset from CurrentFnSym, and an
/// offset cannot span two sections. So CurrentFnSym is the part's symbol while
/// a probe is printed. LLVM then starts a new list of probes with a sentinel,
/// as `llvm-profgen` expects.
void SplitPartWriter::beginInstruction(const MachineInstr *Next) {
  if (Next->isPseudoProbe())
    Printer.CurrentFnSym = PartSymbol;
}

void SplitPartWriter::endInstruction() {
  Printer.CurrentFnSym = FunctionSymbol;
}

static bool emitsAddressRanges(const MachineFunction &MF) {
  // This is what -gdwarf-aranges sets; LLVM declares it in no header.
  const auto *Asked = static_cast<const cl::opt<bool> *>(
      cl::getRegisteredOptions().lookup("generate-arange-section"));
  return Asked->getValue() ||
         MF.getTarget().Options.DebuggerTuning == DebuggerKind::SCE;
}

/// Adds a split function to `.debug_aranges`. LLVM builds that table from the
/// addresses in attributes such as `DW_AT_low_pc`, but a split function has a
/// range list instead, and would be missed. So this puts each part's start in a
/// debug entry that is never emitted. The table keeps the first address given
/// for a section, and this handler runs before LLVM's own.
void SplitPartWriter::endFunction(const MachineFunction *MF) {
  const DISubprogram *Subprogram = MF->getFunction().getSubprogram();
  if (!MF->hasBBSections() || !Subprogram || !Printer.getDwarfDebug() ||
      Subprogram->getUnit()->getEmissionKind() == DICompileUnit::NoDebug ||
      !emitsAddressRanges(*MF))
    return;
  if (!&DwarfDebug::getOrCreateDwarfCompileUnit ||
      !&DwarfCompileUnit::addLabelAddress)
    return reportError(MF->getFunction().getContext(),
                       "this build of LLVM hides what -gdwarf-aranges needs "
                       "for split functions; drop that option, or give "
                       "'hotweave optimize' or 'hotweave flags' "
                       "--plugin-option=-hotweave-split=false");
  DwarfCompileUnit &Unit = Printer.getDwarfDebug()->getOrCreateDwarfCompileUnit(
      Subprogram->getUnit());
  BumpPtrAllocator Memory;
  for (const auto &[Section, Range] : Printer.MBBSectionRanges)
    Unit.addLabelAddress(*DIE::get(Memory, dwarf::DW_TAG_label),
                         dwarf::DW_AT_low_pc, Range.BeginLabel);
}

} // namespace hotweave
