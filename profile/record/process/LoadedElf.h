// Reads an ELF file's identity from its program headers alone, so that it works
// even on a process's memory, where there are no sections and no symbols.

#ifndef HOTWEAVE_PROFILE_RECORD_PROCESS_LOADEDELF_H
#define HOTWEAVE_PROFILE_RECORD_PROCESS_LOADEDELF_H

#include "profile/binary/Binary.h"
#include "profile/record/process/ProcessMemory.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include <optional>

namespace hotweave {

/// What an ELF file's headers say, and where a process has loaded it.
struct ElfLayout {
  /// The address in the process of the link-time \p Address.
  uint64_t loadedAt(uint64_t Address) const {
    return Address - LinkStart + Start;
  }

  llvm::ELF::Elf64_Ehdr Header = {};
  std::vector<Segment> Segments;
  /// Lower-case hexadecimal; empty if there is none.
  std::string BuildId;
  /// Where the header is in the process, and where it was linked to be.
  uint64_t Start = 0, LinkStart = 0;
};

/// The layout together with a way to read the code.
class LoadedElf : public ElfLayout {
public:
  /// Gives the address at which a process has an offset of the file.
  using Locator = llvm::function_ref<uint64_t(uint64_t FileOffset)>;

  /// Nothing unless the process has a resident ELF header at offset 0.
  /// \p Memory must outlive the result.
  static std::optional<LoadedElf> inMemory(const ProcessMemory &Memory,
                                           Locator AddressOf);
  static std::optional<LoadedElf> inFile(Descriptor File, uint64_t Start = 0);

  /// Zero if the code cannot be read.
  uint64_t codeHash() const;
  /// Whether it has the same code as \p Other, at the same link-time addresses.
  bool hasCodeOf(const Binary &Other) const;

private:
  LoadedElf() = default;
  bool readHeaders(Locator AddressOf);
  void readBuildId(const llvm::ELF::Elf64_Phdr &Notes);
  /// Reads from memory by the segment's address, or from the file by its
  /// offset.
  bool read(const Segment &Where, void *To) const;

  const ProcessMemory *Memory = nullptr;
  Descriptor File;
};

} // namespace hotweave

#endif
