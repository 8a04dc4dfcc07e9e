// Everything in tracing that depends on the processor.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_PROCESSOR_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_PROCESSOR_H

#include "profile/record/trace/MemoryImage.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <sys/user.h>

namespace hotweave {

struct SystemCall {
  long Number = 0;
  std::array<uint64_t, 6> Arguments = {};
  int64_t Result = 0;
};

/// The general registers of a thread in a ptrace stop.
class Registers {
public:
  static std::optional<Registers> read(pid_t Thread);
  void write(pid_t Thread) const;

  /// Whether the stop found it in the kernel on its own request.
  bool isInSystemCall() const;
  /// The call that it is about to return from.
  std::optional<SystemCall> finishedCall() const;
  void setResult(int64_t Result);
  /// Makes it issue \p Call in place of returning from finishedCall().
  void reissueAs(const SystemCall &Call);

  user_regs_struct Values = {};
};

/// Works out what a stopped thread is about to do, on copies of its registers
/// and memory. There may be one simulator at a time, used by one thread.
class Simulator {
public:
  enum Outcome {
    Straight,
    /// Took a jump or a call.
    Jumped,
    Returned,
    /// The rest leave address() as it was.
    AtSystemCall,
    Stuck,
  };
  /// No instruction is longer.
  static constexpr size_t WindowSize = 16;

  static llvm::Expected<std::unique_ptr<Simulator>> create(MemoryImage &Memory);
  virtual ~Simulator() = default;

  virtual bool load(pid_t Thread, const Registers &State) = 0;
  /// Runs the instruction at address(), whose WindowSize bytes are at \p Code.
  virtual Outcome step(const uint8_t *Code) = 0;
  virtual uint64_t address() const = 0;
  /// The number of the call, after AtSystemCall.
  virtual long pendingCall() const = 0;
  /// Whether the thread's real registers are what was worked out.
  virtual bool agreesWith(const Registers &State) const = 0;
};

} // namespace hotweave

#endif
