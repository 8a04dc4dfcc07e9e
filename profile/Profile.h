// A bound profile: counts named by function and block ID, with each function's
// graph, so that it needs no binary. Every integer may be any 64-bit value.

#ifndef HOTWEAVE_PROFILE_PROFILE_H
#define HOTWEAVE_PROFILE_PROFILE_H

#include "profile/RecordingSummary.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace hotweave {

/// Identifies a function across builds; SameFunction.h compares two of these.
struct FunctionName {
  /// The ELF name, less any ThinLTO `.llvm.N` suffix.
  std::string Name;
  /// Empty unless other functions of the binary have the same name: then as
  /// much of the end of its source path as tells them apart.
  std::string Source;

  uint64_t hash() const;
  auto key() const { return std::tie(Name, Source); }
  bool operator==(const FunctionName &O) const { return key() == O.key(); }
  bool operator!=(const FunctionName &O) const { return key() != O.key(); }
  bool operator<(const FunctionName &O) const { return key() < O.key(); }
};

/// A certain branch, on the scale of Successor::Probability.
constexpr uint64_t CertainProbability = uint64_t(1) << 31;

struct Successor {
  uint64_t Id = 0;
  /// The compiler's guess.
  uint64_t Probability = 0;
  /// Times that branch records saw this edge.
  uint64_t Count = 0;
  /// An inferred count; see FunctionProfile::EntryEstimate.
  uint64_t Estimate = 0;
};

/// One target of a call or tail call. A direct call is listed even if unseen.
struct Call {
  /// Bytes from the block's start to the end of the call instruction.
  uint64_t Offset = 0;
  /// The name is empty for an indirect call's unknown target.
  FunctionName Callee;
  uint64_t Count = 0;
};

/// The plain samples that fell on one instruction.
struct Sample {
  /// Bytes from the block's start.
  uint64_t Offset = 0;
  uint64_t Count = 0;
};

/// A block or indirect call of the program as it was before optimisation.
struct Probe {
  /// See probeKey.
  uint64_t Function = 0;
  /// A packed ProbeLabel.
  uint64_t Label = 0;

  auto key() const { return std::tie(Function, Label); }
  bool operator==(const Probe &O) const { return key() == O.key(); }
  bool operator<(const Probe &O) const { return key() < O.key(); }
};

/// The function that a probe's key stands for.
struct ProbeOrigin {
  uint64_t Key = 0;
  std::string Name;
  /// The end of its source path, if the function is private to that file.
  std::string Source;

  auto key() const { return std::tie(Key, Name, Source); }
  bool operator==(const ProbeOrigin &O) const { return key() == O.key(); }
  bool operator<(const ProbeOrigin &O) const { return key() < O.key(); }
};

struct BlockProfile {
  enum Flag : uint64_t { LandingPad = 1, Returns = 2 };

  uint64_t Id = 0;
  uint64_t Size = 0;
  uint64_t Instructions = 0;
  /// Zero if the binary was built without the plugin.
  uint64_t Fingerprint = 0;
  uint64_t Flags = 0;
  /// Sorted by ID. An ID may name no block; users ignore such an edge.
  std::vector<Successor> Successors;
  /// Sorted by offset, then callee.
  std::vector<Call> Calls;
  /// Sorted by offset.
  std::vector<Sample> Samples;
  /// Probes that execute whenever this block does. Empty in most builds.
  std::vector<Probe> Probes;

  uint64_t sampleCount() const;
};

struct FunctionProfile {
  enum Flag : uint64_t {
    /// Another function of the binary has the same ELF name.
    SharesName = 1,
    /// Built without a block map: one block stands for the whole function,
    /// which can be ordered but not laid out.
    Unmapped = 2,
    /// In a section that the program names, so it keeps its place.
    OwnSection = 4,
  };

  FunctionName Name;
  /// Its source file's name without folders, if known. A hint for finding it
  /// after a rename, and no part of its identity.
  std::string File;
  /// Other names of the same code (aliases, or folded by ICF). Sorted.
  std::vector<FunctionName> Aliases;
  /// Its full ELF names, where they differ from Name.Name. Sorted.
  std::vector<std::string> Symbols;
  uint64_t Flags = 0;
  /// Times that branch records saw it entered.
  uint64_t EntryCount = 0;
  /// Estimates are counts inferred from samples and edges together. They depend
  /// on callers and callees, so they are stored for jobs that read only one
  /// function. A merge clears them, and computes them again before writing.
  uint64_t EntryEstimate = 0;
  /// In the compiler's order, entry first.
  std::vector<BlockProfile> Blocks;
  /// The functions that its probes came from or call. Sorted. Profiles from
  /// release 0.1 have none.
  std::vector<ProbeOrigin> Origins;

  uint64_t sampleCount() const;
  /// Entries, edges and calls that branch records saw.
  uint64_t branchCount() const;
  /// A hash of the block IDs, fingerprints and successors. It ignores the order
  /// of blocks, sizes and counts, so builds with one graph have one hash.
  uint64_t graphHash() const;
  /// A hash of the graph and of every count and estimate on it.
  uint64_t countsHash() const;
  /// Whether it has any count or estimate. A function that has none is listed
  /// only because another function calls it or shares its name.
  bool ran() const;
};

struct Profile {
  /// Lower-case hexadecimal. Sorted and distinct.
  std::vector<std::string> BuildIds;
  /// The events behind the samples. Sorted and distinct.
  std::vector<std::string> Events;
  /// Sorted by name, then graph hash. A name repeats when its graphs differ.
  std::vector<FunctionProfile> Functions;
  /// Empty unless Hotweave recorded it. See addRecordings.
  std::vector<RecordingSummary> Recordings;
};

/// \p Symbol without ThinLTO's `.llvm.N`, which changes with every edit.
llvm::StringRef stableName(llvm::StringRef Symbol);

} // namespace hotweave

#endif
