// Stopping a thread cuts a blocking transfer short, as a signal does. This is
// what remains of one, for the thread to do before it sees the result.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_TRANSFER_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_TRANSFER_H

#include "profile/record/trace/Processor.h"

namespace hotweave {

class Transfer {
public:
  /// Nothing unless the thread is returning early from a call that would have
  /// moved every byte.
  static std::optional<Transfer> remainderOf(pid_t Thread,
                                             const Registers &State);

  /// Sets the stopped thread up to move the next piece.
  void issue(pid_t Thread) const;
  /// Takes that call's result, and says whether to issue another.
  bool noteResult(int64_t Result);
  /// Puts the thread back after its own call, with all that was moved.
  void conclude(pid_t Thread) const;

private:
  Registers Original;
  std::deque<SystemCall> Pieces;
  int64_t Moved = 0;
};

} // namespace hotweave

#endif
