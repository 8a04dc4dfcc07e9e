// A hash whose values are stored in profiles and binaries. It must never
// change, which LLVM's own hash_combine and stable_hash do not promise.

#ifndef HOTWEAVE_PROFILE_SUPPORT_STABLEHASH_H
#define HOTWEAVE_PROFILE_SUPPORT_STABLEHASH_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

namespace hotweave {

/// A chain of XXH3-64 hashes, each over the last value and the next word.
class StableHash {
public:
  StableHash &add(uint64_t Word) {
    uint8_t Bytes[16];
    llvm::support::endian::write64le(Bytes, State);
    llvm::support::endian::write64le(Bytes + 8, Word);
    State = llvm::xxh3_64bits(Bytes);
    return *this;
  }
  StableHash &add(llvm::StringRef Text) { return add(llvm::xxh3_64bits(Text)); }
  uint64_t value() const { return State; }

private:
  uint64_t State = 0;
};

} // namespace hotweave

#endif
