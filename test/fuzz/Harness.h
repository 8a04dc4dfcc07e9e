// What the fuzzers share. Beyond not crashing, each demands that whatever was
// read is written as a file that reads back clean and unchanged.

#ifndef HOTWEAVE_TEST_FUZZ_HARNESS_H
#define HOTWEAVE_TEST_FUZZ_HARNESS_H

#include "profile/RawProfile.h"
#include "profile/binary/Binary.h"
#include "profile/formats/LineReader.h"

namespace hotweave::fuzz {

/// Aborts unless \p Holds.
void require(bool Holds, const llvm::Twine &Claim);

struct TextInput {
  explicit TextInput(llvm::StringRef Text)
      : In(InputStream::fromMemory("input", Text)), Lines(*In, Damage) {
    // So that short inputs have lines across buffers too.
    In->ChunkSize = 128;
  }

  std::unique_ptr<InputStream> In;
  DamageLog Damage{"input"};
  LineReader Lines;
};

/// The linked program.s.
const Binary &program();

/// \p Raw as fdata, checked to read back; empty if fdata cannot hold it.
std::string checkedFdata(const RawProfile &Raw);

using AddressReader = llvm::function_ref<llvm::Expected<uint64_t>(
    LineReader &, const Binary *, RawProfile &)>;

/// Reads \p Text with program() and without a binary.
void readAddresses(llvm::StringRef Text, AddressReader Read);

} // namespace hotweave::fuzz

#endif
