// Cuts from a guide what one module's passes ask of it, so that a distributed
// job neither reads the whole guide nor infers its counts again.

#ifndef HOTWEAVE_LAYOUT_GUIDE_GUIDEPARTS_H
#define HOTWEAVE_LAYOUT_GUIDE_GUIDEPARTS_H

#include "layout/guide/GuideCounts.h"

namespace hotweave {

class GuideParts {
public:
  explicit GuideParts(const GuideCounts &Whole);

  /// The part that gives the whole guide's answers about the functions
  /// \p Symbols, their call targets, and the program as a whole.
  std::string encode(llvm::ArrayRef<llvm::StringRef> Symbols) const;
  static llvm::Expected<GuideCounts> decode(llvm::StringRef Bytes);

private:
  GuideCounts cut(llvm::ArrayRef<llvm::StringRef> Symbols) const;
  template <typename Stream>
  static void transfer(Stream &Bytes, GuideCounts &Guide);

  const GuideCounts &Whole;
  /// The keys of the functions without a name, which every part must have.
  std::vector<uint64_t> Nameless;
};

} // namespace hotweave

#endif
