// Makes one module a counting one: adds the run-time code, instruments each
// function, and writes its counters and its table as it is printed.

#ifndef HOTWEAVE_PASSES_COUNT_COUNTWRITER_H
#define HOTWEAVE_PASSES_COUNT_COUNTWRITER_H

#include "passes/count/Instrument.h"
#include "profile/Profile.h"
#include "profile/support/StableHash.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"

namespace hotweave {

class CountWriter : public llvm::AsmPrinterHandler {
public:
  /// \p Printer must not have begun \p M.
  CountWriter(llvm::AsmPrinter &Printer, llvm::Module &M);

  /// \p MF must be the next function to be printed, and \p Described be its
  /// description.
  void addCounters(llvm::MachineFunction &MF, const FunctionProfile &Described,
                   const CountSettings &Settings);

  void beginFunction(const llvm::MachineFunction *) override {}
  void endFunction(const llvm::MachineFunction *MF) override;
  void endModule() override;

private:
  llvm::AsmPrinter &Printer;
  std::unique_ptr<CounterCode> Code;
  std::optional<CountedFunction> Pending;
  /// Tells this module's counters from those of any other version of it.
  StableHash Identity;
};

} // namespace hotweave

#endif
