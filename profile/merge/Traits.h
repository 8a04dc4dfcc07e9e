// What inputs must have in common for their counts to be summed.

#ifndef HOTWEAVE_PROFILE_MERGE_TRAITS_H
#define HOTWEAVE_PROFILE_MERGE_TRAITS_H

#include "profile/merge/InputList.h"
#include <map>
#include <optional>

namespace hotweave {

enum class Trait {
  Format,
  /// Branches or samples.
  Kind,
  /// Whether it is a `boltedcollection`.
  Collection,
  Events,
  /// Whether the events have names.
  EventNaming,
  BuildId,
  BinaryName,
  HashFunction,
  BlockOrder,
};

/// Remembers the earliest input with each value of each trait, so that a
/// refusal names the same two files however the work was shared out.
class TraitTable {
public:
  /// \p Value is a phrase for messages, such as `build ID 1f`. \p Input is the
  /// file's position among the inputs.
  void note(Trait Which, const llvm::Twine &Value, size_t Input);
  /// \p Other's positions count from \p FirstInput.
  void add(const TraitTable &Other, size_t FirstInput = 0);

  bool isKnown(Trait Which) const { return Seen.count(Which) != 0; }
  /// The earliest input with \p Value.
  std::optional<size_t> find(Trait Which, llvm::StringRef Value) const;
  /// `'a' has X but 'b' has Y`, if two inputs differ in \p Which.
  std::optional<std::string> conflict(Trait Which,
                                      llvm::ArrayRef<MergeInput> Inputs) const;

private:
  std::map<Trait, std::map<std::string, size_t, std::less<>>> Seen;
};

} // namespace hotweave

#endif
