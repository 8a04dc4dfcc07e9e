// The bytes of a file, a pipe or a decompressor, a buffer at a time.

#ifndef HOTWEAVE_PROFILE_SUPPORT_INPUTSTREAM_H
#define HOTWEAVE_PROFILE_SUPPORT_INPUTSTREAM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include <memory>

namespace hotweave {

/// Errors name the input.
class InputStream {
public:
  /// `-` is standard input.
  static llvm::Expected<std::unique_ptr<InputStream>>
  open(llvm::StringRef Path);
  /// \p Bytes must outlive the stream.
  static std::unique_ptr<InputStream> fromMemory(llvm::StringRef Name,
                                                 llvm::StringRef Bytes);
  virtual ~InputStream() = default;

  /// How much to read at a time. The default is small enough to be still in
  /// the cache when it is parsed.
  size_t ChunkSize = size_t(1) << 16;

  llvm::StringRef name() const { return Name; }
  /// What is read and not yet consumed. It lasts until more is read.
  llvm::StringRef buffered() const {
    return {Buffer.data() + Start, Buffer.size() - Start};
  }
  void consume(size_t Size) { Start += Size; }
  /// Appends to buffered(); false at the end of the input.
  llvm::Expected<bool> fill();
  /// Fills until buffered() holds \p Size bytes or all that is left.
  llvm::Expected<llvm::StringRef> peek(size_t Size);
  /// Whether the end came in the middle of compressed data.
  virtual bool isCutOff() const { return false; }

protected:
  explicit InputStream(llvm::StringRef Name) : Name(Name) {}
  /// Returns the number of bytes stored, which is zero only at the end.
  virtual llvm::Expected<size_t> read(llvm::MutableArrayRef<char> Space) = 0;

private:
  std::string Name;
  llvm::SmallVector<char, 0> Buffer;
  size_t Start = 0;
  bool AtEnd = false;
};

} // namespace hotweave

#endif
