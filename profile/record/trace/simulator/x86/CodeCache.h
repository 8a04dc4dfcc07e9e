// The instructions that have been translated so far.
//
// A file's instructions are found by their place in it, and each remembers its
// followers, so that most steps need no look-up (block chaining, as in a binary
// translator). Other code may change at any time, and is found by its bytes.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_CODECACHE_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_CODECACHE_H

#include "profile/record/trace/simulator/Processor.h"
#include "profile/record/trace/simulator/x86/Translator.h"

namespace hotweave::x86 {

class CodeCache {
public:
  CodeCache(std::unique_ptr<TargetTools> Tools, Machine &Host,
            MemoryImage &Memory);

  /// \p Link is null, or the previous instruction's note of this one, which is
  /// then filled in. Returns null if the code cannot be read. The result lasts
  /// until the next call.
  Instruction *find(const CodeRegion &Region, uint64_t Address,
                    uint32_t *Link) {
    return Link && *Link ? &Instructions[*Link] : lookUp(Region, Address, Link);
  }
  const NativeCopy &copyOf(const Instruction &Native) const {
    return Decoder.copyOf(Native);
  }

private:
  using Pair = std::pair<uint64_t, uint64_t>;

  Instruction *lookUp(const CodeRegion &Region, uint64_t Address,
                      uint32_t *Link);
  uint32_t &numberAt(const CodeRegion &Region, uint64_t Address);
  void clear();

  Machine &Host;
  MemoryImage &Memory;
  Translator Decoder;
  /// In the order in which they first ran, which suits the processor's
  /// prefetcher. Number zero stands for none. They never move.
  std::vector<Instruction> Instructions;
  /// By file and page, and then by offset. One large table would take
  /// milliseconds to grow, while a thread is being held.
  llvm::DenseMap<Pair, llvm::DenseMap<uint32_t, uint32_t>> ByPlace;
  llvm::DenseMap<Pair, uint32_t> ByBytes;
};

} // namespace hotweave::x86

#endif
