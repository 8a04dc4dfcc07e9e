// Opens a linked ELF file, and checks what LLVM's accessors would abort on.

#ifndef HOTWEAVE_PROFILE_BINARY_ELFFILE_H
#define HOTWEAVE_PROFILE_BINARY_ELFFILE_H

#include "llvm/Object/ELFObjectFile.h"

namespace hotweave {

struct ElfFile {
  /// With \p Copy the file is read instead of mapped. Errors do not name it.
  static llvm::Expected<ElfFile> open(llvm::StringRef Path, bool Copy);

  bool hasSymbols() const { return !Object->symbols().empty(); }
  bool hasBlockMap() const;

  std::string Path;
  std::unique_ptr<llvm::MemoryBuffer> Bytes;
  std::unique_ptr<llvm::object::ELF64LEObjectFile> Object;
  /// Lower-case hexadecimal; empty if there is none.
  std::string BuildId;
};

} // namespace hotweave

#endif
