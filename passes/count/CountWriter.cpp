#include "passes/count/CountWriter.h"
#include "passes/host/LinkedSection.h"
#include "profile/counting/CountFiles.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCStreamer.h"

using namespace llvm;

namespace hotweave {

CountWriter::CountWriter(AsmPrinter &Printer, Module &M)
    : Printer(Printer), Code(CounterCode::create(Printer.TM)) {
  M.appendModuleInlineAsm(Code->runtime());
  Identity.add(M.getSourceFileName());
}

void CountWriter::addCounters(MachineFunction &MF,
                              const FunctionProfile &Described,
                              const CountSettings &Settings) {
  Identity.add(MF.getName()).add(Described.graphHash());
  Pending = instrument(MF, *Code, Settings);
}

void CountWriter::endFunction(const MachineFunction *MF) {
  if (!Pending)
    return;
  SmallString<256> Bytes;
  raw_svector_ostream Stream(Bytes);
  writeCountTable(Pending->Table, Stream);
  Identity.add(Bytes);

  MCStreamer &Out = *Printer.OutStreamer;
  Out.pushSection();
  Out.switchSection(sectionLinkedTo(*MF, HOTWEAVE_COUNTER_SECTION,
                                    ELF::SHT_NOBITS,
                                    ELF::SHF_ALLOC | ELF::SHF_WRITE));
  Out.emitValueToAlignment(Align(sizeof(uint64_t)));
  Out.emitLabel(Pending->Counters);
  Out.emitZeros(Pending->Table.counters() * sizeof(uint64_t));

  Out.switchSection(sectionLinkedTo(*MF, CountTableSection));
  Out.emitSymbolValue(Printer.getFunctionBegin(), sizeof(uint64_t));
  Out.emitSymbolValue(Pending->Counters, sizeof(uint64_t));
  Out.emitBytes(Bytes);
  for (auto [Block, Label] : Pending->Labels)
    Out.emitAbsoluteSymbolDiff(
        Label,
        Block->isEntryBlock() ? Printer.getFunctionBegin() : Block->getSymbol(),
        sizeof(uint32_t));
  Out.popSection();
  Pending.reset();
}

void CountWriter::endModule() {
  MCStreamer &Out = *Printer.OutStreamer;
  Out.switchSection(Printer.OutContext.getELFSection(
      HOTWEAVE_MODULE_SECTION, ELF::SHT_PROGBITS,
      ELF::SHF_ALLOC | ELF::SHF_GNU_RETAIN));
  Out.emitInt64(Identity.value());
}

} // namespace hotweave
