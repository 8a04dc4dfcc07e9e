// The format in which the processes of one build leave notes for each other.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_FIELDS_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_FIELDS_H

#include "profile/support/Subprocess.h"
#include <map>

namespace hotweave {

/// Named lists of strings, stored as `name=value` and a zero byte for each.
/// Paths need not be UTF-8, which rules out JSON.
class Fields {
public:
  /// Empty if the file is missing or cannot be read.
  static Fields read(const std::string &Path);
  llvm::Error write(const std::string &Path) const;

  bool empty() const { return Values.empty(); }
  Words &operator[](const std::string &Name) { return Values[Name]; }
  Words all(const std::string &Name) const;
  /// The first value, or an empty string.
  std::string one(const std::string &Name) const;

private:
  std::map<std::string, Words> Values;
};

} // namespace hotweave

#endif
