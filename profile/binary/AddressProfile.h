// Counts by address, as perf and the tracer see them, and their translation
// into the records that perf2bolt would write. Collecting them needs no binary.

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

  // These show whether branch stacks were filtered by kind of branch.
  uint64_t Calls = 0, OtherBranches = 0;
  /// Straight runs of code. A run is broken if it passes an instruction that
  /// must branch, which means that the recording missed a branch.
  uint64_t WholeRuns = 0, BrokenRuns = 0;
};

struct AddressRecord {
  enum Kind { Branch, Run, Return, Sample };

  Kind What = Branch;
  /// A sample's address is stored in both fields.
  uint64_t From = 0, To = 0;
  uint64_t Count = 0, Mispredictions = 0;
};

class AddressProfile {
public:
  /// Any place in another file.
  static constexpr uint64_t Outside = ~uint64_t(0);
  /// A branch in another file that is known not to be a return.
  static constexpr uint64_t OutsideJump = Outside - 1;

  static bool isOutside(uint64_t Address) { return Address >= OutsideJump; }

  /// A taken branch of any kind.
  void addBranch(uint64_t From, uint64_t To, uint64_t Count,
                 uint64_t Mispredictions = 0);
  /// A straight run from the instruction at \p First to the one at \p Last.
  void addRun(uint64_t First, uint64_t Last, uint64_t Count);
  /// Credits the fall-through from a call to \p To, if \p From is a return or
  /// Outside.
  void addReturn(uint64_t From, uint64_t To, uint64_t Count);
  void addSample(uint64_t Address, uint64_t Count);
  void add(const AddressRecord &Record);

  /// Sorted by kind, then address.
  std::vector<AddressRecord> records() const;
  void dropSamples() { Samples.clear(); }
  bool empty() const {
    return Branches.empty() && Runs.empty() && Samples.empty();
  }

  /// Adds the counts that fit \p File's instructions to \p Sum, by symbol. The
  /// addresses must be link-time addresses.
  llvm::Expected<CodeFit> translate(const Binary &File, RawProfile &Sum) const;

private:
  using AddressPair = std::pair<uint64_t, uint64_t>;
  struct BranchCounts {
    uint64_t Count = 0;
    uint64_t Mispredictions = 0;
  };

  llvm::DenseMap<AddressPair, BranchCounts> Branches;
  llvm::DenseMap<AddressPair, uint64_t> Runs, Returns;
  llvm::DenseMap<uint64_t, uint64_t> Samples;
};

} // namespace hotweave

#endif
