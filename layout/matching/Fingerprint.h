// A block's fingerprint: three hashes, from strict to loose. Profiles keep
// them, so neither the fields nor what goes into them may change.

#ifndef HOTWEAVE_LAYOUT_MATCHING_FINGERPRINT_H
#define HOTWEAVE_LAYOUT_MATCHING_FINGERPRINT_H

#include <cstdint>

namespace hotweave::fingerprint {

/// The opcodes, in any order. Never zero.
constexpr uint64_t Opcodes = 0xffff;
/// The opcodes in order, with their constants and symbols.
constexpr uint64_t Code = uint64_t(0xffffff) << 16;
/// The functions and variables named, in any order. Zero if there are none.
constexpr uint64_t References = uint64_t(0xffffff) << 40;

} // namespace hotweave::fingerprint

#endif
