// A remedy is a change to an executable's link that wins back time which no
// code generation can: time in the allocator, in page faults, in address
// translation and in calls to the C++ library.
//
//   RestOfTime.h   which remedies a recording suggests
//   Obstacles.h    when one would not be safe
//   TunedLink.h    how a link applies them, with the code in runtime/
//   Search.h       how `--tune` chooses among them

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_REMEDY_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_REMEDY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <set>

namespace hotweave {

class FolderSettings;

enum class Remedy {
  Mimalloc,
  Tcmalloc,
  Jemalloc,
  StaticCxx,
  HugeHeap,
  HugeCode
};
using Remedies = std::set<Remedy>;

constexpr Remedy Allocators[] = {Remedy::Mimalloc, Remedy::Tcmalloc,
                                 Remedy::Jemalloc};

llvm::StringRef nameOf(Remedy Which);
bool isAllocator(Remedy Which);
std::optional<Remedy> allocatorIn(const Remedies &Chosen);

/// The names with commas between them, as parseRemedies() reads them.
std::string namesOf(const Remedies &Chosen);
/// Fails for an unknown name, and for more than one allocator.
llvm::Expected<Remedies> parseRemedies(llvm::StringRef Names);

/// \p Program is the name of a profile, without its suffix.
Remedies remediesFor(const FolderSettings &Settings, llvm::StringRef Program);
void remember(FolderSettings &Settings, llvm::StringRef Program,
              const Remedies &Chosen);

} // namespace hotweave

#endif
