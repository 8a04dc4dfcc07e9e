// Counts by link-time address, as perf and the tracer see them, and their
// translation into the records that perf2bolt would write.

#ifndef HOTWEAVE_PROFILE_BINARY_ADDRESSPROFILE_H
#define HOTWEAVE_PROFILE_BINARY_ADDRESSPROFILE_H

#include "profile/RawProfile.h"
#include "profile/binary/Binary.h"
#include "llvm/ADT/DenseMap.h"

namespace hotweave {

/// How many of the counts in a binary's code agreed with its instructions.
struct CodeFit {
  uint64_t Matched = 0;
  uint64_t Mismatched = 0;
};

class AddressProfile {
public:
  /// Any place in another file.
  static constexpr uint64_t Outside = ~uint64_t(0);
  /// A branch in another file that is known not to be a return.
  static constexpr uint64_t OutsideJump = Outside - 1;

  explicit AddressProfile(const Binary &File) : File(File) {}

  /// A taken branch of any kind.
  void addBranch(uint64_t From, uint64_t To, uint64_t Count,
                 uint64_t Mispredictions = 0);
  /// A straight run from the instruction at \p First to the one at \p Last.
  void addRun(uint64_t First, uint64_t Last, uint64_t Count);
  /// Credits the fall-through from a call to \p To, if \p From is a return or
  /// Outside.
  void addReturn(uint64_t From, uint64_t To, uint64_t Count);
  void addSample(uint64_t Address, uint64_t Count);

  void dropSamples() { Samples.clear(); }
  bool empty() const {
    return Branches.empty() && Runs.empty() && Samples.empty();
  }

  /// Adds to \p Sum what fits the code.
  llvm::Expected<CodeFit> translate(RawProfile &Sum) const;

private:
  using AddressPair = std::pair<uint64_t, uint64_t>;
  struct Outcomes {
    uint64_t Count = 0;
    uint64_t Mispredictions = 0;
  };

  bool isCode(uint64_t Address) const { return !File.codeAt(Address).empty(); }

  const Binary &File;
  llvm::DenseMap<AddressPair, Outcomes> Branches;
  llvm::DenseMap<AddressPair, uint64_t> Runs, Returns;
  llvm::DenseMap<uint64_t, uint64_t> Samples;
};

} // namespace hotweave

#endif
