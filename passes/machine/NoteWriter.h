// Writes each function's note and order marker into the object file, as the
// assembly printer emits the function.

#ifndef HOTWEAVE_PASSES_MACHINE_NOTEWRITER_H
#define HOTWEAVE_PASSES_MACHINE_NOTEWRITER_H

#include "profile/binding/Note.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include <optional>

namespace hotweave {

struct PendingNote {
  FunctionNote Note;
  /// A symbol to define at the function's start; may be empty.
  std::string Marker;
};

class NoteWriter : public llvm::AsmPrinterHandler {
public:
  explicit NoteWriter(llvm::AsmPrinter &Printer) : Printer(Printer) {}

  /// Sets the note and marker of the next function that is printed.
  void setNext(PendingNote Next) { Pending = std::move(Next); }

  void beginFunction(const llvm::MachineFunction *) override;
  void endFunction(const llvm::MachineFunction *MF) override;
  void endModule() override {}

private:
  llvm::AsmPrinter &Printer;
  std::optional<PendingNote> Pending;
};

} // namespace hotweave

#endif
