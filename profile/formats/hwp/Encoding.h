// The constants that the `.hwp` reader and writer share; see
// docs/reference/hwp-format.md.

#ifndef HOTWEAVE_PROFILE_FORMATS_HWP_ENCODING_H
#define HOTWEAVE_PROFILE_FORMATS_HWP_ENCODING_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"

#if !LLVM_ENABLE_ZSTD
#error "Hotweave needs an LLVM that was built with zstd"
#endif

namespace hotweave::hwp {

constexpr llvm::StringLiteral Magic = "\x89HWP\r\n\x1a\n";
constexpr uint64_t Version = 1;
constexpr size_t ChecksumBytes = 8;

enum SectionTag : uint64_t {
  NamesTag = 1,
  OriginTag = 3,
  IndexTag = 5,
  FunctionsTag = 7,
  RecordingsTag = 1020,
  TimeTag = 1022,
};

/// The extension of a function record.
constexpr uint64_t ProbesTag = 1000;
constexpr uint64_t ProbeOriginsTag = 1002;

/// Whether a reader that does not know \p Tag may pass over its contents.
constexpr bool isSkippable(uint64_t Tag) { return Tag % 2 == 0; }

} // namespace hotweave::hwp

#endif
