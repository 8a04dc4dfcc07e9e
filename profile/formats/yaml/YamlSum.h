// Sums YAML profiles, so that neither their order nor their grouping changes a
// byte of the result.

#ifndef HOTWEAVE_PROFILE_FORMATS_YAML_YAMLSUM_H
#define HOTWEAVE_PROFILE_FORMATS_YAML_YAMLSUM_H

#include "profile/formats/yaml/Yaml.h"
#include <map>
#include <optional>

namespace hotweave {

struct MergedYaml {
  YamlProfile Sum;
  /// Whether a count stopped at the largest that llvm-bolt handles.
  bool Saturated = false;
  /// Names that Sum holds more than once, because their hashes differ. Sorted.
  std::vector<std::string> Versions;
  /// A block that two builds disagree on; Sum has the larger hash and size.
  std::optional<std::string> BlockConflict;
  /// An unused key whose values differ, which makes Sum meaningless.
  std::optional<std::string> KeyConflict;
};

/// The caller checks that the headers' kinds, block orders and hash functions
/// agree. Of differing binary names and build IDs, the first in sorted order
/// stays.
class YamlSum {
public:
  /// Adds \p Input, with its counts multiplied by \p Weight. \p File names it
  /// in conflicts, and must outlive the sum.
  void add(YamlProfile Input, uint64_t Weight, llvm::StringRef File);
  /// Functions are sorted by name and numbered afresh. A callee that its input
  /// did not list keeps its number, which no listed function then takes.
  MergedYaml finish() &&;

private:
  struct Entry {
    YamlFunction Function;
    /// The first input that had it.
    llvm::StringRef File;
  };
  class Adder;

  MergedYaml Result;
  std::optional<llvm::StringRef> FirstFile;
  std::vector<Entry> Entries;
  /// Positions in Entries by name, hash and number of blocks.
  std::map<std::tuple<std::string, uint64_t, uint32_t>, size_t> Positions;
};

} // namespace hotweave

#endif
