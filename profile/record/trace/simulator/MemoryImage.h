// The simulator's private copy of a process's memory, fetched a page at a time.
// Writes change only the copy.
//
// A byte may be unknown: its page was not resident, or the simulator stored an
// unknown value there. A shadow page marks such bytes.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_MEMORYIMAGE_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_MEMORYIMAGE_H

#include "llvm/ADT/DenseMap.h"
#include <array>
#include <deque>
#include <functional>

namespace hotweave {

class MemoryImage {
public:
  static constexpr uint64_t PageSize = 4096;

  enum Content {
    Known,
    Unknown,
    /// The access would fault, or the process has run on and changed.
    Unavailable,
  };
  /// Copies the page at an address, if its content is known.
  using PageSource = std::function<Content(uint64_t Address, uint8_t *To)>;

  /// Forgets every page.
  void reset(PageSource NewSource);

  /// The bytes themselves if they lie in one page that is wholly known, and
  /// otherwise null. This is the fast path for nearly every access.
  uint8_t *direct(uint64_t Address, size_t Size) {
    Page *Found = pageAt(Address);
    size_t Offset = Address % PageSize;
    bool IsPlain = Found && !Found->HasShadow && Offset + Size <= PageSize;
    return IsPlain ? &Found->Bytes[Offset] : nullptr;
  }

  /// The bytes in place, or else copied to \p Spare. Null unless all are known.
  const uint8_t *view(uint64_t Address, uint8_t *Spare, size_t Size) {
    if (const uint8_t *Bytes = direct(Address, Size))
      return Bytes;
    return read(Address, Spare, Size) == Known ? Spare : nullptr;
  }

  /// Returns Unknown if any of the bytes is.
  Content read(uint64_t Address, void *To, size_t Size);
  /// These return false if a page is unavailable.
  bool write(uint64_t Address, const void *From, size_t Size);
  bool markUnknown(uint64_t Address, size_t Size);

private:
  struct Page {
    std::array<uint8_t, PageSize> Bytes;
    bool HasShadow;
    /// Non-zero for each unknown byte. It is valid only with HasShadow.
    std::array<uint8_t, PageSize> Shadow;
  };
  struct RecentPage {
    uint64_t Number = ~uint64_t(0);
    Page *Found = nullptr;
  };

  Page *pageAt(uint64_t Address) {
    uint64_t Number = Address / PageSize;
    RecentPage &Slot = Recent[Number % Recent.size()];
    if (Slot.Number != Number)
      Slot = {Number, fetch(Number)};
    return Slot.Found;
  }
  Page *fetch(uint64_t Number);
  template <typename Visitor>
  bool forEachPart(uint64_t Address, size_t Size, Visitor Visit);

  PageSource Source;
  /// A direct-mapped cache in front of Pages.
  std::array<RecentPage, 128> Recent;
  /// By page number; null for an unavailable page.
  llvm::DenseMap<uint64_t, Page *> Pages;
  std::deque<Page> Storage;
};

} // namespace hotweave

#endif
