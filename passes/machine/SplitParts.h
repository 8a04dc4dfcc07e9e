// Makes the cold part of a split function known to linkers, debuggers and
// profilers. LLVM's assembly printer fully describes only the entry's part.

#ifndef HOTWEAVE_PASSES_MACHINE_SPLITPARTS_H
#define HOTWEAVE_PASSES_MACHINE_SPLITPARTS_H

#include "llvm/CodeGen/AsmPrinterHandler.h"

namespace hotweave {

/// Gives each part after the first a function symbol, a relocation that refers
/// to its function, its own list of pseudo-probes and a range in
/// `.debug_aranges`.
class SplitPartWriter : public llvm::AsmPrinterHandler {
public:
  explicit SplitPartWriter(llvm::AsmPrinter &Printer) : Printer(Printer) {}

  void beginFunction(const llvm::MachineFunction *) override;
  void beginBasicBlockSection(const llvm::MachineBasicBlock &Block) override;
  void beginInstruction(const llvm::MachineInstr *Next) override;
  void endInstruction() override;
  void endFunction(const llvm::MachineFunction *MF) override;
  void endModule() override {}

private:
  llvm::AsmPrinter &Printer;
  llvm::MCSymbol *FunctionSymbol = nullptr;
  /// The start of the part that is being printed.
  llvm::MCSymbol *PartSymbol = nullptr;
};

} // namespace hotweave

#endif
