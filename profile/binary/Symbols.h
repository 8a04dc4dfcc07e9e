// Finds an ELF file's functions and names them as BOLT does.

#ifndef HOTWEAVE_PROFILE_BINARY_SYMBOLS_H
#define HOTWEAVE_PROFILE_BINARY_SYMBOLS_H

#include "profile/binary/Binary.h"
#include "llvm/ADT/StringMap.h"
#include <vector>

namespace hotweave {

struct FunctionTable {
  /// Sorted by address, then name.
  std::vector<FunctionSymbol> Symbols;
  /// Every spelling that a profile may use, to its index in Symbols.
  llvm::StringMap<size_t> ByProfileName;
};

/// \p Described is \p Program itself, or its debug file.
llvm::Expected<FunctionTable>
readFunctions(const llvm::object::ELFObjectFileBase &Program,
              const llvm::object::ELFObjectFileBase &Described);

} // namespace hotweave

#endif
