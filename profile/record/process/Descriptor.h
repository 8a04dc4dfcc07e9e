// A file descriptor that closes itself.

#ifndef HOTWEAVE_PROFILE_RECORD_PROCESS_DESCRIPTOR_H
#define HOTWEAVE_PROFILE_RECORD_PROCESS_DESCRIPTOR_H

#include "llvm/ADT/Twine.h"
#include <fcntl.h>
#include <unistd.h>
#include <utility>

namespace hotweave {

class Descriptor {
public:
  /// A negative number, as a failed call returns, makes an empty one.
  explicit Descriptor(int Number = -1) : Number(Number) {}
  Descriptor(Descriptor &&Other) noexcept
      : Number(std::exchange(Other.Number, -1)) {}
  Descriptor &operator=(Descriptor &&Other) noexcept {
    std::swap(Number, Other.Number);
    return *this;
  }
  ~Descriptor() {
    if (Number >= 0)
      close(Number);
  }

  static Descriptor open(const llvm::Twine &Path, int Flags = O_RDONLY) {
    return Descriptor(::open(Path.str().c_str(), Flags | O_CLOEXEC));
  }

  explicit operator bool() const { return Number >= 0; }
  int get() const { return Number; }
  /// Whether all \p Size bytes could be read.
  bool readAt(uint64_t Offset, void *To, size_t Size) const {
    return pread(Number, To, Size, Offset) == static_cast<ssize_t>(Size);
  }

private:
  int Number;
};

} // namespace hotweave

#endif
