#include "passes/machine/NoteWriter.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCSectionELF.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSymbolELF.h"

using namespace llvm;

namespace hotweave {
namespace {

class NoteWriter : public AsmPrinterHandler {
public:
  explicit NoteWriter(AsmPrinter &Printer) : Printer(Printer) {}

  void endModule() override {}

  void beginFunction(const MachineFunction *) override {
    if (!Pending || Pending->Marker.empty())
      return;
    MCSymbol *Marker = Printer.OutContext.getOrCreateSymbol(Pending->Marker);
    if (Marker->isDefined())
      return;
    // Keeps a `.L` label in the object's symbol table, where lld looks for it.
    Marker->setUsedInReloc();
    Printer.OutStreamer->emitLabel(Marker);
  }

  /// Identical code folding ignores unwind tables, so it would merge the cold
  /// parts of functions whose frames differ. With a reference to its function,
  /// a part folds only if the whole does.
  void beginBasicBlockSection(const MachineBasicBlock &Block) override {
    if (Block.isEntryBlock())
      return;
    MCContext &Context = Printer.OutContext;
    Printer.OutStreamer->emitRelocDirective(
        *MCSymbolRefExpr::create(Block.getSymbol(), Context), "BFD_RELOC_NONE",
        MCSymbolRefExpr::create(Printer.getFunctionBegin(), Context));
  }

  void endFunction(const MachineFunction *MF) override {
    if (!Pending)
      return;
    SmallString<256> Bytes;
    raw_svector_ostream Stream(Bytes);
    writeNote(Pending->Note, Stream);
    Pending.reset();

    MCStreamer &Out = *Printer.OutStreamer;
    Out.pushSection();
    Out.switchSection(sectionFor(*MF));
    Out.emitSymbolValue(Printer.getFunctionBegin(), sizeof(uint64_t));
    Out.emitBytes(Bytes);
    Out.popSection();
  }

  std::optional<PendingNote> Pending;

private:
  /// Tied to the function's section, so that the linker drops both or neither.
  MCSection *sectionFor(const MachineFunction &MF) const {
    const auto &Text = *static_cast<const MCSectionELF *>(MF.getSection());
    unsigned Flags =
        ELF::SHF_LINK_ORDER | (Text.getGroup() ? ELF::SHF_GROUP : 0);
    return Printer.OutContext.getELFSection(
        NoteSection, ELF::SHT_PROGBITS, Flags, 0, Text.getGroup(),
        Text.isComdat(), Text.getUniqueID(),
        static_cast<const MCSymbolELF *>(Text.getBeginSymbol()));
  }

  AsmPrinter &Printer;
};

} // namespace

std::optional<PendingNote> *attachNoteWriter(Pass &Earlier) {
  auto &Pipeline =
      static_cast<FPPassManager &>(Earlier.getResolver()->getPMDataManager());
  for (unsigned I = 0; I < Pipeline.getNumContainedPasses(); ++I) {
    // Each target's printer has an ID of its own, and LLVM may lack RTTI.
    FunctionPass *Later = Pipeline.getContainedPass(I);
    if (!Later->getPassName().ends_with(" Assembly Printer"))
      continue;
    auto *Printer = static_cast<AsmPrinter *>(Later);
    auto Writer = std::make_unique<NoteWriter>(*Printer);
    std::optional<PendingNote> *Slot = &Writer->Pending;
    Printer->addAsmPrinterHandler(std::move(Writer));
    return Slot;
  }
  return nullptr;
}

} // namespace hotweave
