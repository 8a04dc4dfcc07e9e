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

/// Where a thread is.
struct Position {
  uint64_t Address = 0, Stack = 0;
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
  Position position() const;

  user_regs_struct Values = {};
};

/// Works out what a stopped thread is about to do, on copies of its registers
/// and memory. There may be one simulator at a time, used by one thread
/// at a time.
class Simulator {
public:
  enum Outcome {
    Straight,
    /// Took a jump or a call.
    Jumped,
    Returned,
    /// Ran a spin loop's hint to wait.
    Paused,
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
  /// The call that it is about to make, after AtSystemCall.
  virtual SystemCall pendingCall() const = 0;
  /// After AtSystemCall or Stuck: where the thread will be once it has run that
  /// instruction itself. Nothing if it may go elsewhere.
  virtual std::optional<Position> positionAfter() const = 0;

  /// Hashes of the address and the general registers, simulated and real.
  virtual uint64_t fingerprint() const = 0;
  virtual uint64_t fingerprintOf(const Registers &State) const = 0;
};

} // namespace hotweave

#endif
