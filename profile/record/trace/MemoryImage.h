// A private copy of a stopped process's memory, fetched a page at a time.
// Writes change only the copy.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_MEMORYIMAGE_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_MEMORYIMAGE_H

#include "llvm/ADT/DenseMap.h"
#include <array>
#include <cstring>
#include <deque>
#include <sys/types.h>

namespace hotweave {

class MemoryImage {
public:
  static constexpr uint64_t PageSize = 4096;

  /// The kernel's clock pages. No other process may read them, so the
  /// recorder's own stand in.
  struct ClockPages {
    uint64_t Start = 0, End = 0, OwnStart = 0;
  };

  /// Forgets every page.
  void reset(pid_t Thread, ClockPages Clock);

  /// These copy up to the first unreadable page and return how many bytes.
  size_t read(uint64_t Address, void *To, size_t Size) {
    return copy(Address, Size, [To](uint8_t *Bytes, size_t Done, size_t Part) {
      std::memcpy(static_cast<uint8_t *>(To) + Done, Bytes, Part);
    });
  }
  size_t write(uint64_t Address, const void *From, size_t Size) {
    return copy(
        Address, Size, [From](uint8_t *Bytes, size_t Done, size_t Part) {
          std::memcpy(Bytes, static_cast<const uint8_t *>(From) + Done, Part);
        });
  }

private:
  struct RecentPage {
    uint64_t Number = ~uint64_t(0);
    uint8_t *Bytes = nullptr;
  };

  template <typename Mover>
  size_t copy(uint64_t Address, size_t Size, Mover Move) {
    uint8_t *First = bytesAt(Address);
    if (!First)
      return 0;
    size_t Done = PageSize - Address % PageSize;
    if (Size <= Done) {
      Move(First, 0, Size);
      return Size;
    }
    Move(First, 0, Done);
    for (uint8_t *Next; Done < Size && (Next = bytesAt(Address + Done));) {
      size_t Part = std::min(Size - Done, PageSize);
      Move(Next, Done, Part);
      Done += Part;
    }
    return Done;
  }

  uint8_t *bytesAt(uint64_t Address) {
    uint64_t Number = Address / PageSize;
    RecentPage &Slot = Recent[Number % Recent.size()];
    if (Slot.Number != Number)
      Slot = {Number, fetch(Number)};
    return Slot.Bytes ? Slot.Bytes + Address % PageSize : nullptr;
  }
  uint8_t *fetch(uint64_t Number);

  pid_t Thread = 0;
  ClockPages Clock;
  std::array<RecentPage, 128> Recent;
  /// By page number; null for an unreadable one.
  llvm::DenseMap<uint64_t, uint8_t *> Pages;
  std::deque<std::array<uint8_t, PageSize>> Storage;
};

} // namespace hotweave

#endif
