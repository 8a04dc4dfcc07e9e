// What a linked file offers to the dynamic loader and to other programs.
//
// The user chose neither LTO nor lld. So hotweave-cc first links as plain clang
// would, reads the interface of that file, and holds its own link to it.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_LINKINTERFACE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_LINKINTERFACE_H

#include "profile/support/Subprocess.h"
#include "llvm/ADT/StringSet.h"
#include <map>

namespace hotweave {

class LinkInterface {
public:
  static llvm::Expected<LinkInterface> read(const std::string &Path);

  /// Options that make lld give a file this interface. They name files, which
  /// are written into \p Folder.
  llvm::Expected<Words> linkerOptions(bool IsLibrary,
                                      const std::string &Folder) const;
  /// Fails, naming a symbol, unless the library \p Ours exports the same.
  llvm::Error requireSameExports(const LinkInterface &Ours) const;
  /// Whether it takes \p Symbol from a shared library.
  bool imports(llvm::StringRef Symbol) const {
    return Imports.contains(Symbol);
  }

private:
  struct Export {
    std::string Name, Version;
    bool IsWeak = false;
  };

  /// By name and version, as in `name@@VERSION`.
  std::map<std::string, Export> Exports;
  llvm::StringSet<> Imports;
  bool HasExecutableStack = false, HasTextRelocations = false;
};

} // namespace hotweave

#endif
