// What probes mean, and their bytes in a binary's notes and in `.hwp` alike.

#ifndef HOTWEAVE_PROFILE_PROBES_H
#define HOTWEAVE_PROFILE_PROBES_H

#include "profile/Profile.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace hotweave {

struct ProbeLabel {
  enum Kinds : uint8_t {
    Block,
    /// Stands just before an indirect call.
    IndirectCall,
    /// Stands where a guide made that call a direct one.
    Promotion,
    /// Stands before the indirect call that remains, once for each promoted
    /// target in the order of their tests. A Promotion is lost with its block
    /// if inlining leaves that empty, as a mere accessor does.
    RuledOut,
  };
  static constexpr unsigned NumberBits = 20, TagBits = 14, DetailBits = 24;

  /// The block's position in its function.
  uint32_t Number = 0;
  /// For a block, a hash of its instructions, which release 0.1 left at zero.
  /// Otherwise the call's position among the block's indirect calls.
  uint32_t Tag = 0;
  Kinds Kind = Block;
  /// For an indirect call, how many calls precede it in its machine block. For
  /// the two later kinds, the targetTag of the promoted function.
  uint32_t Detail = 0;

  uint64_t pack() const;
  static ProbeLabel unpack(uint64_t Packed);
};

/// Names one version of a function before optimisation: its name in the top
/// bits, and in the rest a hash of its graph, \p Shape, and of the \p Source
/// that it is private to, if any.
uint64_t probeKey(llvm::StringRef Symbol, uint64_t Shape,
                  llvm::StringRef Source = "");

/// The key if it were private to no file, as release 0.1 made every key.
uint64_t sourcelessKey(const ProbeOrigin &Origin);

/// What all versions of a function have in common.
uint64_t nameInProbeKey(uint64_t Key);

/// Picks out the function with \p Key among a function's Origins.
uint32_t targetTag(uint64_t Key);

/// The key of the function's own probes, or zero if it has none.
uint64_t ownProbeKey(const FunctionProfile &Function);

bool hasProbes(llvm::ArrayRef<BlockProfile> Blocks);

std::string encodeProbes(llvm::ArrayRef<BlockProfile> Blocks);
llvm::Error decodeProbes(llvm::StringRef Bytes,
                         llvm::MutableArrayRef<BlockProfile> Blocks);

std::string encodeOrigins(llvm::ArrayRef<ProbeOrigin> Origins);
llvm::Error decodeOrigins(llvm::StringRef Bytes,
                          std::vector<ProbeOrigin> &Origins);

} // namespace hotweave

#endif
