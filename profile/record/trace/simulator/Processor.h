// Everything in tracing that depends on the processor.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_PROCESSOR_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_PROCESSOR_H

#include "profile/record/trace/simulator/MemoryImage.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace hotweave {

/// Where a thread is.
struct Position {
  uint64_t Address = 0, Stack = 0;

  bool operator==(const Position &Other) const {
    return Address == Other.Address && Stack == Other.Stack;
  }
};

/// The registers in one of the kernel's samples. The vector registers and the
/// thread pointer are not among them.
struct Registers {
  /// Which ones to ask for, as perf_event_attr::sample_regs_user.
  static const uint64_t Mask;

  Position position() const;
  /// A hash that equals Simulator::stateHash() in the same state.
  uint64_t stateHash() const;

  /// In the order of the bits of Mask.
  std::array<uint64_t, 18> Values = {};
};

/// A simulation that waits for the real thread to catch up. It holds what has
/// been worked out about the registers that no sample gives.
struct Suspension {
  virtual ~Suspension() = default;

  /// Where the thread must be sampled for the simulation to go on.
  Position Rendezvous;
};

/// A piece of a file's code in a process. The simulator decodes each of a
/// file's instructions once, for all processes, and does not read it again. In
/// an empty region, as for a JIT's code, it reads the bytes at every step.
struct CodeRegion {
  uint64_t Start = 0, Size = 0;
  /// Any number that stands for the file, and the address of Start in it.
  uint64_t File = 0, LinkStart = 0;
  /// The code from Start on, if it need not be read from the process's memory.
  llvm::ArrayRef<uint8_t> Bytes;

  bool contains(uint64_t Address) const { return Address - Start < Size; }
  uint64_t toLinkTime(uint64_t Address) const {
    return Address - Start + LinkStart;
  }
};

/// Works out what a thread is about to do, on copies of its registers and
/// memory. It tracks which values are unknown (taint tracking), and never
/// guesses: it stops before a branch or an address that depends on one.
///
/// The calls from load() or resume() to suspend() must come from one thread.
class Simulator {
public:
  enum StepResult {
    Straight,
    /// Took a jump or a call.
    Jumped,
    Returned,
    /// Ran a spin loop's hint to wait.
    Paused,
    /// The instruction needs a value that only the real thread has. This
    /// outcome and those below leave address() as it was.
    NeedsValue,
    /// Only the real thread can run the instruction, such as a system call.
    NeedsThread,
    /// A system call that does not return, such as exit.
    Leaves,
    /// It is not known where the thread goes from here, as after a fault.
    Stuck,
  };
  /// Instructions that ran one after another.
  struct Stretch {
    /// Straight if it reached its limit.
    StepResult Ending = Straight;
    uint32_t Instructions = 0;
    /// The address of the last of them.
    uint64_t Last = 0;
  };

  static llvm::Expected<std::unique_ptr<Simulator>> create(MemoryImage &Memory);
  virtual ~Simulator() = default;

  /// Starts from a sample. \p ThreadPointer is zero if it is not known.
  /// Returns false for a state that cannot be simulated.
  virtual bool load(const Registers &Real, uint64_t ThreadPointer) = 0;
  /// Runs from address(), which \p Region is for, until a step has another
  /// result than Straight, or for \p Limit instructions. It is not virtual,
  /// since many virtual machines do not predict indirect calls.
  Stretch run(const CodeRegion &Region, uint32_t Limit);
  /// Call it after NeedsValue or NeedsThread.
  virtual std::unique_ptr<Suspension> suspend() = 0;
  /// Goes on from a sample that was taken at the rendezvous.
  virtual bool resume(const Suspension &Waiting, const Registers &Real) = 0;

  uint64_t address() const { return Address; }
  /// Zero if it is not known. A simulation can learn it from the program.
  virtual uint64_t threadPointer() const = 0;
  /// A hash of the address and the general registers, if all are known.
  virtual std::optional<uint64_t> stateHash() const = 0;
  /// Whether every value that it takes for known is the same in \p Real.
  virtual bool agreesWith(const Registers &Real) const = 0;

protected:
  uint64_t Address = 0;
};

} // namespace hotweave

#endif
