// The files that a command line names, with folders searched.

#ifndef HOTWEAVE_PROFILE_MERGE_INPUTLIST_H
#define HOTWEAVE_PROFILE_MERGE_INPUTLIST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace hotweave {

struct MergeInput {
  std::string Path;
  /// What its counts are multiplied by.
  uint64_t Weight = 1;
};

/// A file or folder that is to make up a given part of a merge.
struct SharedInput {
  std::string Path;
  double Share = 1;
};

/// These parse the values of --weighted-input and --weighted-share.
llvm::Expected<MergeInput> parseWeightedInput(llvm::StringRef Text);
llvm::Expected<SharedInput> parseSharedInput(llvm::StringRef Text);

struct InputList {
  std::vector<MergeInput> Files;
  /// A message for each entry of a folder that is not taken.
  std::vector<std::string> PassedOver;
};

/// Replaces each folder by the regular files under it, in sorted order. Having
/// no file at all is an error; a missing one is left for its reader to report.
llvm::Expected<InputList> expandInputs(llvm::ArrayRef<MergeInput> Named);

} // namespace hotweave

#endif
