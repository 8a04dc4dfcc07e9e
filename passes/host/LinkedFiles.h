// The objects and archive members that a link's command names. An input that is
// missing or damaged is left out, and the linker reports it.

#ifndef HOTWEAVE_PASSES_HOST_LINKEDFILES_H
#define HOTWEAVE_PASSES_HOST_LINKEDFILES_H

#include "profile/support/Subprocess.h"
#include "llvm/Object/Archive.h"

namespace hotweave {

struct LinkedFile {
  /// What lld calls the file's module.
  std::string Name;
  llvm::MemoryBufferRef Bytes;
};

class LinkedFiles {
public:
  explicit LinkedFiles(const Words &Command);

  /// Each file once, in the order of the command.
  llvm::ArrayRef<LinkedFile> files() const { return Files; }

private:
  void add(const std::string &Name, llvm::MemoryBufferRef Bytes);

  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Buffers;
  /// A thin archive owns the bytes of its members.
  std::vector<std::unique_ptr<llvm::object::Archive>> Archives;
  std::vector<LinkedFile> Files;
};

/// What lld calls \p Member of the archive \p Path.
std::string memberName(llvm::StringRef Path,
                       const llvm::object::Archive::Child &Member);

/// The last value of one of lld's options for LTO, which may also follow
/// `-plugin-opt=`. Empty if there is none.
std::string lastLtoValue(const Words &Command, llvm::StringRef Name);

} // namespace hotweave

#endif
