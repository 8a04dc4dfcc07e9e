// Inputs are read, not mapped: memory stays small, pipes work, and a file that
// shrinks meanwhile raises no signal.

#include "profile/support/InputStream.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {
namespace {

class FileStream final : public InputStream {
public:
  FileStream(StringRef Name, fs::file_t File, bool IsOwned)
      : InputStream(Name), File(File), IsOwned(IsOwned) {}
  ~FileStream() override {
    if (IsOwned)
      std::ignore = fs::closeFile(File);
  }

private:
  Expected<size_t> read(MutableArrayRef<char> Space) override {
    Expected<size_t> Size = fs::readNativeFile(File, Space);
    if (!Size)
      return createFileError(name(), Size.takeError());
    return Size;
  }

  fs::file_t File;
  bool IsOwned;
};

class MemoryStream final : public InputStream {
public:
  MemoryStream(StringRef Name, StringRef Bytes)
      : InputStream(Name), Rest(Bytes) {}

private:
  Expected<size_t> read(MutableArrayRef<char> Space) override {
    StringRef Part = Rest.take_front(Space.size());
    copy(Part, Space.begin());
    Rest = Rest.drop_front(Part.size());
    return Part.size();
  }

  StringRef Rest;
};

} // namespace

Expected<std::unique_ptr<InputStream>> InputStream::open(StringRef Path) {
  if (Path == "-")
    return std::make_unique<FileStream>("standard input", fs::getStdinHandle(),
                                        false);
  Expected<fs::file_t> File = fs::openNativeFileForRead(Path);
  if (!File)
    return createFileError(Path, File.takeError());
  return std::make_unique<FileStream>(Path, *File, true);
}

std::unique_ptr<InputStream> InputStream::fromMemory(StringRef Name,
                                                     StringRef Bytes) {
  return std::make_unique<MemoryStream>(Name, Bytes);
}

Expected<bool> InputStream::fill() {
  if (AtEnd)
    return false;
  if (Start != 0)
    Buffer.erase(Buffer.begin(), Buffer.begin() + std::exchange(Start, 0));
  size_t Kept = Buffer.size();
  Buffer.resize_for_overwrite(Kept + ChunkSize);
  Expected<size_t> Size = read({Buffer.data() + Kept, ChunkSize});
  Buffer.truncate(Kept + (Size ? *Size : 0));
  if (!Size)
    return Size.takeError();
  AtEnd = *Size == 0;
  return !AtEnd;
}

Expected<StringRef> InputStream::peek(size_t Size) {
  while (!AtEnd && buffered().size() < Size)
    if (Error Failed = fill().takeError())
      return Failed;
  return buffered();
}

} // namespace hotweave
