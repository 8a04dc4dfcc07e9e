// Writes into the object file what the linker and the command must know of each
// function: its note, its order marker and the tie between its parts.

#ifndef HOTWEAVE_PASSES_MACHINE_NOTEWRITER_H
#define HOTWEAVE_PASSES_MACHINE_NOTEWRITER_H

#include "profile/binding/Note.h"

namespace llvm {
class Pass;
} // namespace llvm

namespace hotweave {

/// What to write with the next function that is printed.
struct PendingNote {
  FunctionNote Note;
  /// A symbol to define at the function's start; may be empty.
  std::string Marker;
};

/// Hooks the assembly printer that runs after \p Earlier, for one module. The
/// result is the printer's, and is read and emptied as each function ends. Null
/// if the pipeline prints no code, as under `llc -stop-after`.
std::optional<PendingNote> *attachNoteWriter(llvm::Pass &Earlier);

} // namespace hotweave

#endif
