// Opens the binaries that a recording is to profile, and finds beforehand what
// would otherwise waste the run.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TRAIN_TARGETS_H
#define HOTWEAVE_UTILS_HOTWEAVE_TRAIN_TARGETS_H

#include "utils/hotweave/train/Session.h"

namespace hotweave {

struct RecordTarget {
  std::unique_ptr<Binary> File;
  /// Where its profile goes.
  std::string Output;
};

/// An unbound recording has no targets, but its output is still checked.
llvm::Expected<std::vector<RecordTarget>>
openTargets(const RecordRequest &Request);

} // namespace hotweave

#endif
