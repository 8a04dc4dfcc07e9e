// When a remedy could change what a program does. The rules go by the symbols
// of the untuned program and its libraries, so they also cover code that no
// measurement reaches.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_OBSTACLES_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_OBSTACLES_H

#include "utils/hotweave/tune/LoadedFiles.h"
#include "utils/hotweave/tune/Remedy.h"

namespace hotweave {

constexpr uint64_t HugePageBytes = 2 << 20;
/// The one obstacle that the user can easily remove.
constexpr llvm::StringLiteral AllocatorIsMissing =
    "its shared library is not installed";

/// Why \p Added cannot be applied to \p Untuned together with \p Others. Empty
/// if it can.
std::string obstacleTo(Remedy Added, const Remedies &Others,
                       const LoadedFiles &Untuned);

/// Why \p Tuned, which was linked with \p Chosen, does not have them as
/// intended. Empty if it does.
std::string faultIn(const LoadedFiles &Tuned, const Remedies &Chosen);

/// The shared library of the allocator \p Which, if it is installed.
std::optional<LoadedFile> findAllocator(Remedy Which, const LoadedFiles &For);
/// mimalloc is often compiled as C. Its `operator new` then aborts where it
/// should throw `std::bad_alloc`, so the C++ library's has to stay in use.
bool hasNewThatCannotThrow(const LoadedFile &Allocator);
/// The file name of the archive that can take the place of a shared \p Library.
std::string archiveFor(const LoadedFile &Library);

} // namespace hotweave

#endif
