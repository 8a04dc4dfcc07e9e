#include "profile/record/trace/ThreadStatus.h"
#include "profile/record/ProcessTree.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {

static constexpr SignalSet IgnoredByDefault =
    only(SIGCHLD) | only(SIGCONT) | only(SIGURG) | only(SIGWINCH);

ThreadStatus ThreadStatus::read(pid_t Thread) {
  std::string Text = readProcFile(Thread, "status");
  auto Field = [&](StringRef Label) -> uint64_t {
    StringRef Digits = StringRef(Text).split(Label).second.ltrim();
    uint64_t Value = 0;
    return Digits.consumeInteger(16, Value) ? 0 : Value;
  };
  ThreadStatus Result;
  Result.Pending = Field("\nSigPnd:") | Field("\nShdPnd:");
  Result.Blocked = Field("\nSigBlk:");
  Result.Caught = Field("\nSigCgt:");
  Result.Ignored = Field("\nSigIgn:") | (IgnoredByDefault & ~Result.Caught);
  Result.HasSeccomp = Field("\nSeccomp:") != 0;
  StringRef Queue = StringRef(Text).split("\nSigQ:").second.split('\n').first;
  auto [Queued, Limit] = Queue.trim().split('/');
  if (uint64_t Used = 0, Most = 0;
      to_integer(Queued, Used) && to_integer(Limit, Most) && Used < Most)
    Result.QueueRoom = Most - Used;
  return Result;
}

/// /proc/ID/schedstat is the thread's own, whichever thread ID is.
ThreadTimes ThreadTimes::read(pid_t Thread) {
  std::string Text = readProcFile(Thread, "schedstat");
  SmallVector<StringRef> Words;
  SplitString(Text, Words);
  uint64_t Ran = 0, Waited = 0, Stints = 0;
  if (Words.size() < 3 || !to_integer(Words[0], Ran) ||
      !to_integer(Words[1], Waited) || !to_integer(Words[2], Stints))
    return {};
  return {std::chrono::nanoseconds(Ran), std::chrono::nanoseconds(Waited),
          Stints};
}

std::optional<SystemCall> readSleepingCall(pid_t Thread) {
  // The file says "running", or -1 outside a call, or else gives the number,
  // the arguments and two more registers.
  std::string Text = readProcFile(Thread, "syscall");
  SmallVector<StringRef> Words;
  SplitString(Text, Words);
  SystemCall Call;
  if (Words.size() <= Call.Arguments.size() ||
      !to_integer(Words[0], Call.Number))
    return std::nullopt;
  for (auto [Argument, Word] : zip(Call.Arguments, drop_begin(Words)))
    to_integer(Word, Argument);
  return Call;
}

} // namespace hotweave
