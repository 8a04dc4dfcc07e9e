// Turns a YAML profile into records by offset, so that it binds like fdata.

#ifndef HOTWEAVE_PROFILE_FORMATS_YAML_YAMLTORAW_H
#define HOTWEAVE_PROFILE_FORMATS_YAML_YAMLTORAW_H

#include "profile/RawProfile.h"
#include "profile/binary/Disassembler.h"
#include "profile/formats/yaml/Yaml.h"

namespace hotweave {

struct ConvertedYaml {
  RawProfile Raw;
  /// Blocks with no known offset, and edges that the binary's code rules out.
  uint64_t Misfits = 0;
};

/// Fails, saying why, if the block hashes hold no offsets. Functions that \p
/// File lacks are passed on, for binding to report.
llvm::Expected<ConvertedYaml> convertYaml(const YamlProfile &Whole,
                                          const Binary &File,
                                          const Disassembler &Decoder);

} // namespace hotweave

#endif
