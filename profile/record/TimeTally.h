// Sorts the time of an executable's processes by kind: its own code, the
// allocator, the C++ library, other libraries and page faults.
//
// A recorder notes where each of its timer's samples fell. The timer does not
// fire in the kernel, so the time of page faults is estimated from their number
// and from what one costs on this machine.

#ifndef HOTWEAVE_PROFILE_RECORD_TIMETALLY_H
#define HOTWEAVE_PROFILE_RECORD_TIMETALLY_H

#include "profile/binary/RecordedFiles.h"
#include <map>

namespace hotweave {

class TimeTally {
public:
  /// Make it before the recorded command starts.
  TimeTally() : AtStart(usageOfChildren()) {}

  /// \p Executable and \p File are places in the recording's list of files.
  /// \p Offset is into \p File.
  void note(size_t Executable, size_t File, uint64_t Offset, double Seconds) {
    Times[Executable][File][Offset] += Seconds;
  }

  /// What the kernel has counted for the children that have been waited for.
  struct Usage {
    double User = 0, System = 0, PageFaults = 0;
  };
  static Usage usageOfChildren();

  /// Stores the time of \p Program's processes with its recordings in \p Raw.
  /// All of \p Named count as its own code. \p AtEnd is from when the command
  /// had ended. Nothing is stored for a library, nor if the C library that ran
  /// cannot be read.
  void keep(const UnboundProfile &Recorded,
            llvm::ArrayRef<const Binary *> Named, const Binary &Program,
            const Usage &AtEnd, RawProfile &Raw) const;

private:
  std::optional<double> shareOfPageFaults(double ProgramSeconds,
                                          const Usage &AtEnd) const;

  Usage AtStart;
  /// By executable, file and offset.
  std::map<size_t, std::map<size_t, std::map<uint64_t, double>>> Times;
};

} // namespace hotweave

#endif
