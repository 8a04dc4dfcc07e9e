// Edits the bytes of a job's ThinLTO index. LLVM cannot write out again an
// index that it has read, since a job's index may have an alias without what
// it stands for.

#ifndef HOTWEAVE_PASSES_DISTRIBUTED_INDEXFILE_H
#define HOTWEAVE_PASSES_DISTRIBUTED_INDEXFILE_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace hotweave {

/// Appends \p Attachment as a bitstream block that LLVM's readers skip.
void attachTo(std::string &Index, llvm::StringRef Attachment);
/// What attachTo() appended; empty if nothing was.
llvm::Expected<llvm::StringRef> attachmentOf(llvm::StringRef Index);

/// Replaces each module's path that is a key of \p NewPaths.
llvm::Error renameModules(std::string &Index,
                          const llvm::StringMap<std::string> &NewPaths);

} // namespace hotweave

#endif
