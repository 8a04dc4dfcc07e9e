// Reads and writes `.hwp`, the stored form of a bound profile.

#ifndef HOTWEAVE_PROFILE_FORMATS_HWP_HWP_H
#define HOTWEAVE_PROFILE_FORMATS_HWP_HWP_H

#include "profile/Profile.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include <memory>

namespace hotweave {

class InputStream;

/// Whether a file that starts with \p Bytes claims to be `.hwp`.
bool looksLikeHwp(llvm::StringRef Bytes);

/// Bounds against decompression bombs. All other memory is in proportion to the
/// file's size.
struct HwpLimits {
  uint64_t NameTableBytes = uint64_t(256) << 20;
  uint64_t Names = uint64_t(16) << 20;
  /// The total length of the names that one read copies, repeats included.
  uint64_t SpelledBytes = uint64_t(1) << 30;
  /// The size of a file that is read into memory, which may be an endless pipe.
  uint64_t StreamedBytes = uint64_t(4) << 30;
};

/// Reads the length that the file's header states, and a little more, so that
/// HwpReader can tell if the file is too long. The bytes last as long as \p In.
llvm::Expected<llvm::StringRef> peekHwp(InputStream &In,
                                        const HwpLimits &Limits = {});

/// Fails if a reader would refuse \p Bound for its size. Ask before writing.
llvm::Error checkHwpLimits(const Profile &Bound, const HwpLimits &Limits = {});

void writeHwp(const Profile &Bound, llvm::raw_ostream &Out);

/// A checked `.hwp` file whose functions are decoded on demand. Any number of
/// threads may use one. Errors name the buffer's file.
class HwpReader {
public:
  /// What the index says of a function, without decoding it.
  struct Entry {
    FunctionName Name;
    uint64_t GraphHash = 0;
    uint64_t BlockCount = 0;
    std::string File;
  };

  static llvm::Expected<std::unique_ptr<HwpReader>>
  open(std::unique_ptr<llvm::MemoryBuffer> Buffer,
       const HwpLimits &Limits = {});
  ~HwpReader();

  /// The file's checksum, which identifies its contents.
  uint64_t checksum() const;
  /// In the order of Profile::Functions. The first call copies every name.
  llvm::ArrayRef<Entry> index() const;
  /// One element of index(), without that cost.
  Entry entry(size_t Position) const;
  /// Positions in the index of the functions with this name or alias.
  std::vector<size_t> find(llvm::StringRef Name) const;
  /// The same for names that have a drifting hash and, without it, are the same
  /// as \p Name. See nameWithoutDrift.
  std::vector<size_t> findWithoutDrift(llvm::StringRef Name) const;
  llvm::Expected<FunctionProfile> read(size_t Position) const;
  llvm::Expected<Profile> readAll() const;

private:
  HwpReader();
  struct Sections;
  std::unique_ptr<Sections> Data;
};

} // namespace hotweave

#endif
