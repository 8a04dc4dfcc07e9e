// Gives a job the options of its link. lld itself passes on hardly any.

#ifndef HOTWEAVE_PASSES_DISTRIBUTED_JOBCOMMAND_H
#define HOTWEAVE_PASSES_DISTRIBUTED_JOBCOMMAND_H

#include "profile/support/Subprocess.h"

namespace hotweave {

/// The clang beside the running linker, which is of the same LLVM.
llvm::Expected<std::string> findJobCompiler();

/// What clang needs, beyond lld's own arguments, to compile a module as the
/// linker's \p Command would. \p IsPic is lld's choice for the output.
Words flagsForJobs(const Words &Command, bool IsPic);

/// The file for the split debug information of lld's task \p Task. Empty if the
/// link splits none.
std::string splitDwarfFile(const Words &Command, llvm::StringRef Task);

/// The first option in \p Command that no job can follow; empty if none.
std::string obstacleToJobs(const Words &Command);

} // namespace hotweave

#endif
