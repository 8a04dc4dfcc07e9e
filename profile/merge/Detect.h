// Tells a profile's format from its first bytes. A file's name is no guide:
// some published `.fdata` files hold YAML.

#ifndef HOTWEAVE_PROFILE_MERGE_DETECT_H
#define HOTWEAVE_PROFILE_MERGE_DETECT_H

#include "llvm/ADT/StringRef.h"

namespace hotweave {

enum class Format {
  Fdata,
  Yaml,
  Hwp,
  Unbound,
  PreAggregated,
  PerfScript,
  PerfData,
  /// This format is never read, so it is not among AllFormats.
  LlvmSample
};
constexpr Format AllFormats[] = {
    Format::Fdata,         Format::Yaml,       Format::Hwp,     Format::Unbound,
    Format::PreAggregated, Format::PerfScript, Format::PerfData};

/// How many bytes detectFormat wants, if the input has them.
constexpr size_t DetectionSize = size_t(1) << 16;

/// Anything unknown counts as fdata, whose first lines may be damaged.
Format detectFormat(llvm::StringRef Start);

llvm::StringRef formatName(Format Kind);

} // namespace hotweave

#endif
