// The YAML reader's fast path: a recursive-descent parser for one function, if
// it is laid out just as BOLT writes it. See Yaml.h.

#ifndef HOTWEAVE_PROFILE_FORMATS_YAML_PLAINENTRY_H
#define HOTWEAVE_PROFILE_FORMATS_YAML_PLAINENTRY_H

#include "profile/formats/yaml/YamlStream.h"

namespace hotweave {

constexpr llvm::StringLiteral EntryOpening = "  - ";

/// Parses the list item that opens \p Text, whose first line is \p Line, into
/// the tree that libyaml would give. The nodes point into \p Text. Returns
/// nothing if in any doubt, or if \p Text does not show where the item ends.
std::optional<LineSpan> parsePlainEntry(llvm::StringRef Text, uint64_t Line,
                                        std::vector<YamlNode> &Nodes);

} // namespace hotweave

#endif
