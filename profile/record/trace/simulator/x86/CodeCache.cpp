#include "profile/record/trace/simulator/x86/CodeCache.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hotweave::x86 {

/// The cache starts afresh at this size. Only what is used takes memory.
static constexpr size_t MostInstructions = 2 << 20;
/// One byte more than the longest instruction.
static constexpr size_t WindowSize = 16;

CodeCache::CodeCache(std::unique_ptr<TargetTools> Tools, Machine &Host,
                     MemoryImage &Memory)
    : Host(Host), Memory(Memory), Decoder(std::move(Tools), Host) {
  Instructions.reserve(MostInstructions);
  clear();
}

void CodeCache::clear() {
  Decoder.clear();
  Instructions.resize(1);
  ByPlace.clear();
  ByBytes.clear();
}

uint32_t &CodeCache::numberAt(const CodeRegion &Region, uint64_t Address) {
  constexpr uint64_t PageSize = MemoryImage::PageSize;
  uint64_t Place = Region.toLinkTime(Address);
  return ByPlace[{Region.File, Place / PageSize}][Place % PageSize];
}

Instruction *CodeCache::lookUp(const CodeRegion &Region, uint64_t Address,
                               uint32_t *Link) {
  if (Host.isFull() || Instructions.size() == MostInstructions) {
    clear();
    Link = nullptr;
  }
  uint32_t *Number =
      Region.contains(Address) ? &numberAt(Region, Address) : nullptr;
  if (!Number || *Number == 0) {
    uint8_t Spare[WindowSize];
    uint64_t Offset = Address - Region.Start;
    bool IsAtHand = Offset < Region.Bytes.size() &&
                    WindowSize <= Region.Bytes.size() - Offset;
    const uint8_t *Bytes = IsAtHand ? &Region.Bytes[Offset]
                                    : Memory.view(Address, Spare, WindowSize);
    if (!Bytes)
      return nullptr;
    // INT3 may be a debugger's breakpoint, which will not stay in its place.
    constexpr uint8_t Breakpoint = 0xcc;
    bool HasPlace = Number && *Bytes != Breakpoint;
    if (!HasPlace) {
      // Shifting out the last byte keeps the key clear of the two values that
      // DenseMap reserves.
      Number = &ByBytes[{support::endian::read64le(Bytes),
                         support::endian::read64le(Bytes + 8) << 8}];
      Link = nullptr;
    }
    if (*Number == 0) {
      *Number = Instructions.size();
      Instructions.push_back(Decoder.translate({Bytes, WindowSize - 1}));
      Instructions.back().MayLink = HasPlace;
    }
  }
  if (Link)
    *Link = *Number;
  return &Instructions[*Number];
}

} // namespace hotweave::x86
