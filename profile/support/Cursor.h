// Reads integers and byte ranges from untrusted bytes.

#ifndef HOTWEAVE_PROFILE_SUPPORT_CURSOR_H
#define HOTWEAVE_PROFILE_SUPPORT_CURSOR_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/LEB128.h"
#include <string>

namespace hotweave {

/// After the first problem every read returns zero or an empty string, so a
/// decoder can run to its end and check failed() only once.
class Cursor {
public:
  explicit Cursor(llvm::StringRef Bytes) : Rest(Bytes) {}

  uint64_t number() {
    if (!Rest.empty() && *Rest.bytes_begin() < 0x80)
      return *bytes(1).bytes_begin();
    constexpr size_t LongestNumber = 10;
    llvm::StringRef Window = Rest.take_front(LongestNumber);
    unsigned Length = 0;
    const char *Malformed = nullptr;
    uint64_t Value = llvm::decodeULEB128(Window.bytes_begin(), &Length,
                                         Window.bytes_end(), &Malformed);
    if (Malformed) {
      fail("an integer is unfinished or exceeds 64 bits");
      return 0;
    }
    Rest = Rest.drop_front(Length);
    return Value;
  }

  /// The length of a list whose items take at least \p ItemBytes each.
  size_t count(size_t ItemBytes) {
    uint64_t Count = number();
    if (Count <= Rest.size() / ItemBytes)
      return Count;
    fail("a list of " + llvm::Twine(Count) + " items runs past the end");
    return 0;
  }

  llvm::StringRef bytes(uint64_t Length) {
    if (Length > Rest.size()) {
      fail("a length of " + llvm::Twine(Length) + " runs past the end");
      return {};
    }
    llvm::StringRef Taken = Rest.take_front(Length);
    Rest = Rest.drop_front(Length);
    return Taken;
  }

  /// A length, then that many bytes.
  llvm::StringRef blob() { return bytes(number()); }

  llvm::StringRef rest() const { return Rest; }
  bool atEnd() const { return Rest.empty(); }
  void expectEnd() {
    if (!atEnd())
      fail("bytes are left over");
  }

  void fail(const llvm::Twine &Cause) {
    if (!failed())
      Problem = Cause.str();
    Rest = {};
  }
  bool failed() const { return !Problem.empty(); }
  const std::string &problem() const { return Problem; }

private:
  llvm::StringRef Rest;
  std::string Problem;
};

/// Writes what Cursor::blob() reads.
inline void writeBlob(llvm::StringRef Bytes, llvm::raw_ostream &Out) {
  llvm::encodeULEB128(Bytes.size(), Out);
  Out << Bytes;
}

} // namespace hotweave

#endif
