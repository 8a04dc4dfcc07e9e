// Objects that hold both machine code and bitcode (`-ffat-lto-objects`).
//
// The machine code is for everyone else: GNU ld, objcopy, and whoever links a
// static library that the build delivers. Hotweave's link reads the bitcode.
//
// A tool that edits an object, such as `objcopy --redefine-sym` or `ld -r`,
// leaves the bitcode as it was, and the two then disagree. So hotweave-cc seals
// each object by appending its checksum. Such tools drop or break the seal, and
// the bitcode of an object without a seal is never used.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_FATOBJECTS_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_FATOBJECTS_H

#include "utils/hotweave/project/BuildState.h"
#include "llvm/Support/MemoryBuffer.h"

namespace hotweave {

enum class ObjectKind { Native, Bitcode, Sealed, Unsealed };

ObjectKind kindOfObject(llvm::MemoryBufferRef Object);

/// Whether the assembly in the fat \p Object reads a file. Under LTO it would
/// do so during the link, from another folder and at a later time.
bool assemblyReadsFiles(llvm::MemoryBufferRef Object);

std::string sealed(llvm::StringRef Object);

/// Visits \p File if it is an object, or each member if it is an archive.
llvm::Error
forEachObject(llvm::MemoryBufferRef File,
              llvm::function_ref<llvm::Error(llvm::MemoryBufferRef)> Visit);

/// Copies an object or an archive, and hides the bitcode of each unsealed
/// object in the copy, so that lld takes its machine code. \p To may be \p
/// From.
llvm::Error copyWithoutUnsealedBitcode(const std::string &From,
                                       const std::string &To);

/// Replaces each member of the archive that is only bitcode by machine code.
llvm::Error compileBitcodeIn(const std::string &Archive,
                             const BuildState &State);

} // namespace hotweave

#endif
