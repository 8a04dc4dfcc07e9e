// The small text file in which a folder of profiles remembers how it is used:
//
//   # A comment
//   guided = yes
//   lto = no
//   allocator for server = mimalloc
//
// The file is committed with the profiles, so whoever builds the project obeys
// it. Each setting therefore takes one of a fixed list of words, and no text of
// the file ever reaches a command. FolderSettings.cpp has the list.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FOLDERSETTINGS_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FOLDERSETTINGS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <map>
#include <string>
#include <vector>

namespace hotweave {

class FolderSettings {
public:
  static std::string fileIn(const std::string &Folder) {
    return Folder + "/settings.txt";
  }

  /// A folder without the file has the default for every setting.
  static llvm::Expected<FolderSettings> read(const std::string &Folder);
  /// Does nothing unless set() has changed a value. Other lines stay as they
  /// were read, comments included.
  llvm::Error write(const std::string &Folder) const;

  /// \p Name and \p Value must be in the list of settings. A setting that each
  /// program has for itself needs \p Program, the name of its profile.
  llvm::StringRef get(llvm::StringRef Name, llvm::StringRef Program = "") const;
  void set(llvm::StringRef Name, llvm::StringRef Value,
           llvm::StringRef Program = "");
  bool isOn(llvm::StringRef Name) const { return get(Name) == "yes"; }
  void turn(llvm::StringRef Name, bool On) { set(Name, On ? "yes" : "no"); }

  /// Every setting of the whole folder with its value, defaults included.
  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> all() const;

private:
  struct Entry {
    /// Points into the list of settings.
    llvm::StringRef Value;
    /// An index into Lines.
    size_t Line = 0;
  };

  llvm::Error parseLastLine();

  std::vector<std::string> Lines;
  /// By what stands before the `=`.
  std::map<std::string, Entry> Entries;
  bool IsChanged = false;
};

} // namespace hotweave

#endif
