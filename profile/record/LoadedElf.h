// Reads an ELF file's identity from its program headers alone, so that it works
// on a process's memory, where there are no sections and no symbols.

#ifndef HOTWEAVE_PROFILE_RECORD_LOADEDELF_H
#define HOTWEAVE_PROFILE_RECORD_LOADEDELF_H

#include "profile/binary/Binary.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include <optional>

namespace hotweave {

class LoadedElf {
public:
  /// Gives the address at which a process has an offset of the file.
  using Locator = llvm::function_ref<uint64_t(uint64_t FileOffset)>;

  /// Nothing unless \p Thread has a readable ELF header at offset 0. Sets errno
  /// if its memory cannot be read.
  static std::optional<LoadedElf> inMemory(pid_t Thread, Locator AddressOf);
  /// \p Descriptor must stay open while code is read.
  static std::optional<LoadedElf> inFile(int Descriptor);

  /// The address in the process of the link-time \p Address.
  uint64_t loadedAt(uint64_t Address) const {
    return Address - LinkStart + Start;
  }
  /// Zero if the code cannot be read.
  uint64_t codeHash() const;
  /// Whether it has the same code as \p File, at the same link-time addresses.
  bool hasCodeOf(const Binary &File) const;

  llvm::ELF::Elf64_Ehdr Header = {};
  std::vector<Segment> Segments;
  /// Lower-case hexadecimal; empty if there is none.
  std::string BuildId;

private:
  LoadedElf() = default;
  bool readHeaders(Locator AddressOf);
  void readBuildId(const llvm::ELF::Elf64_Phdr &Notes);
  /// Takes the bytes at the link-time address or at the offset, as suits.
  bool read(const Segment &Where, void *To) const;

  pid_t Thread = 0;
  int Descriptor = -1;
  /// Where the header is in the process, and where it was linked to be.
  uint64_t Start = 0, LinkStart = 0;
};

} // namespace hotweave

#endif
