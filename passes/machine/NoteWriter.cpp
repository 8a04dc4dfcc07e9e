#include "passes/machine/NoteWriter.h"
#include "passes/host/LinkedSection.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCStreamer.h"

using namespace llvm;

namespace hotweave {

void NoteWriter::beginFunction(const MachineFunction *) {
  if (!Pending || Pending->Marker.empty())
    return;
  MCContext &Context = Printer.OutContext;
  MCSymbol *Marker = Context.getOrCreateSymbol(Pending->Marker);
  // Functions that share a profile share its marker. An object file can hold
  // several local symbols of one name, but assembly text cannot.
  if (Marker->isDefined()) {
    if (Printer.OutStreamer->hasRawTextSupport())
      return;
    Marker = Context.createLocalSymbol(Pending->Marker);
  }
  // The assembler drops `.L` labels unless a relocation uses them, and lld
  // needs this one to follow the order file.
  Marker->setUsedInReloc();
  Printer.OutStreamer->emitLabel(Marker);
}

void NoteWriter::endFunction(const MachineFunction *MF) {
  if (!Pending)
    return;
  SmallString<256> Bytes;
  raw_svector_ostream Stream(Bytes);
  writeNote(Pending->Note, Stream);
  Pending.reset();

  MCStreamer &Out = *Printer.OutStreamer;
  Out.pushSection();
  Out.switchSection(sectionLinkedTo(*MF, NoteSection));
  Out.emitSymbolValue(Printer.getFunctionBegin(), sizeof(uint64_t));
  Out.emitBytes(Bytes);
  Out.popSection();
}

} // namespace hotweave
