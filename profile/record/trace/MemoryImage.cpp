#include "profile/record/trace/MemoryImage.h"
#include <sys/uio.h>
#include <unistd.h>

namespace hotweave {

void MemoryImage::reset(pid_t NewThread, ClockPages NewClock) {
  Thread = NewThread;
  Clock = NewClock;
  Recent.fill({});
  Pages.clear();
}

/// Through a pipe, since touching a clock page that is not in use is fatal.
static bool copyOwnPage(uint64_t Address, uint8_t *To) {
  constexpr ssize_t Size = MemoryImage::PageSize;
  int Pipe[2];
  if (pipe(Pipe) != 0)
    return false;
  bool Copied =
      write(Pipe[1], reinterpret_cast<const void *>(Address), Size) == Size &&
      read(Pipe[0], To, Size) == Size;
  close(Pipe[0]);
  close(Pipe[1]);
  return Copied;
}

uint8_t *MemoryImage::fetch(uint64_t Number) {
  auto [Entry, IsNew] = Pages.try_emplace(Number, nullptr);
  if (!IsNew)
    return Entry->second;
  if (Storage.size() < Pages.size())
    Storage.emplace_back();
  uint8_t *Bytes = Storage[Pages.size() - 1].data();

  uint64_t Address = Number * PageSize;
  iovec Here = {Bytes, PageSize};
  iovec There = {reinterpret_cast<void *>(Address), PageSize};
  if (Address >= Clock.Start && Address < Clock.End
          ? copyOwnPage(Address - Clock.Start + Clock.OwnStart, Bytes)
          : process_vm_readv(Thread, &Here, 1, &There, 1, 0) > 0)
    Entry->second = Bytes;
  return Entry->second;
}

} // namespace hotweave
