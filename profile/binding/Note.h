// What the plugin leaves in a binary about each function it compiled: the
// graph before any layout, for binding, and what it did, for `verify`. The
// plugin sees no end of the link, so the binary is the only place for this.

#ifndef HOTWEAVE_PROFILE_BINDING_NOTE_H
#define HOTWEAVE_PROFILE_BINDING_NOTE_H

#include "profile/Profile.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace hotweave {

/// Not loaded at run time. Each note is its function's address (8 bytes, little
/// endian), then what writeNote writes.
constexpr llvm::StringLiteral NoteSection = ".hotweave";
/// Its name after a link with `Hotweave.ld`.
constexpr llvm::StringLiteral LinkedNoteSection = ".debug.hotweave";

/// What the layout pass did. Binaries store these values: add only at the end.
enum class Outcome : uint8_t {
  NoProfileGiven,
  NotProfiled,
  Applied,
  AppliedStale,
  AppliedRenamed,
  PoorMatch,
  NotOptimized,
  HasBlockSections,
  FragileAssembly,
  Shuffled,
  FragileUnwinding,
};

bool tookEffect(Outcome Result);
llvm::StringRef describe(Outcome Result);

/// Stands for a guide's hash where the code already had a profile of LLVM's.
constexpr uint64_t GuideDeclined = 1;

struct NoteHeader {
  uint64_t Address = 0;
  Outcome Result = Outcome::NoProfileGiven;
  /// The end of the source file's path.
  std::string Source;
  /// FunctionName::hash and countsHash of the profile that it was matched with.
  uint64_t ProfileName = 0;
  uint64_t ProfileCounts = 0;
  /// hashOrder of the block IDs as the pass left them.
  uint64_t Order = 0;
  /// The hash of the guide that the optimiser had, or GuideDeclined.
  uint64_t GuideHash = 0;
};

struct FunctionNote : NoteHeader {
  /// In the compiler's order: IDs, fingerprints, flags, successors and probes.
  std::vector<BlockProfile> Blocks;
  std::vector<ProbeOrigin> Origins;
};

/// A note that was found sound, and whose graph is still as the binary has it.
/// A graph is several times as large once unpacked, and most users need few.
struct PackedNote : NoteHeader {
  std::string Bytes;
  /// A function without code has a note too, at the next function's address.
  bool HasCode = false;

  FunctionNote unpack() const;
  /// The function's graph, as a profile with no counts.
  FunctionProfile graph() const;
};

uint64_t hashOrder(llvm::ArrayRef<uint64_t> BlockIds);

/// Writes all but the address, which only the linker knows.
void writeNote(const FunctionNote &Note, llvm::raw_ostream &Out);
llvm::Expected<std::vector<PackedNote>> readNotes(llvm::StringRef Section);

} // namespace hotweave

#endif
