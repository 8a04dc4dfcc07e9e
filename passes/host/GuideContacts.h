// Tells whether a guide has any bearing on a module, from the names of the
// module's functions alone.
//
// The guide pass shows a module no guide that does not touch it. So such a
// module gets the same code under all of those guides and under none, and the
// link's cache can tell from the stored names when its object still serves.

#ifndef HOTWEAVE_PASSES_HOST_GUIDECONTACTS_H
#define HOTWEAVE_PASSES_HOST_GUIDECONTACTS_H

#include "layout/guide/GuideCounts.h"
#include <optional>

namespace llvm {
class Module;
} // namespace llvm

namespace hotweave {

/// The names that a guide would be asked about, encoded.
std::string contactsOf(const llvm::Module &M);

bool touches(const GuideCounts &Guide, llvm::StringRef Contacts);

/// Remembers in \p M that it is compiled as it would be under any guide that
/// does not touch \p Contacts. With no value, takes that back.
void setUntouched(llvm::Module &M, std::optional<llvm::StringRef> Contacts);
std::optional<llvm::StringRef> contactsIfUntouched(const llvm::Module &M);

} // namespace hotweave

#endif
