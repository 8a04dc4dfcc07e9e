// Runs one prepared instruction on the real processor, with simulated
// registers.
//
// The instruction's memory operand has been redirected to a buffer, so it can
// reach nothing else of the recorder's, and a fault in it is caught.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_MACHINE_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_MACHINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <memory>

namespace hotweave::x86 {

/// The sixteen general registers in encoding order, then the rest of the state.
enum Slot : uint8_t {
  Rax,
  Rcx,
  Rdx,
  Rbx,
  Rsp,
  Rbp,
  Rsi,
  Rdi,
  /// LAHF's byte above SETO's, which is quicker to load than POPF's word.
  Flags = 16,
  HostStack,
  HostTarget,
  NextAddress,
  FsBase,
  GsBase,
  /// Stands for the absent parts of an address.
  Zero,
  /// Takes the result of a comparison.
  Discarded,
  Faulted,
};
constexpr size_t GeneralRegisters = Flags;

/// The simulated registers, indexed by Slot. They are thread-local, so that the
/// assembly code can save every register without needing one to point here.
__attribute__((tls_model("local-exec"))) extern __thread uint64_t
    State[Faulted + 1] asm("HotweaveState");

/// XSAVE's layout, as far as x87, SSE, AVX and AVX-512 reach.
struct alignas(64) VectorState {
  static constexpr uint64_t Components = 0xe7;
  static constexpr uint32_t DefaultSseControl = 0x1f80;
  uint8_t X87Control[24] = {};
  uint32_t SseControl = DefaultSseControl;
  uint8_t X87[132] = {};
  uint8_t Xmm[16][16] = {};
  uint8_t Reserved[96] = {};
  /// XRSTOR resets each component whose bit is clear here.
  uint64_t InUse = 0;
  uint8_t Rest[2168] = {};

  __attribute__((target("xsave"))) void save() {
    __builtin_ia32_xsave64(this, Components);
  }
  __attribute__((target("xsave"))) void restore() {
    constexpr uint64_t Sse = 2;
    InUse |= Sse;
    __builtin_ia32_xrstor64(this, Components);
  }
};

enum class VectorUse : uint8_t {
  None,
  /// Only the XMM registers that were named to install(). Moving just those
  /// takes a tenth of the time that XRSTOR and XSAVE do.
  PlainSse,
  Any,
};

class Machine {
public:
  static constexpr size_t WidestOperand = 64;

  static llvm::Expected<std::unique_ptr<Machine>> create();
  Machine(const Machine &) = delete;
  ~Machine();

  /// Makes this the machine whose faults the calling thread catches. Call it
  /// before run().
  void bindToThread() const;

  /// Lies below 2 GiB, where a displacement alone reaches it.
  uint8_t *operand() const;

  /// Copies an encoded instruction to where run() can execute it, between
  /// loads and stores of the XMM registers that have a bit in \p SseRegisters.
  const uint8_t *install(llvm::ArrayRef<char> Encoded, uint16_t SseRegisters);
  bool isFull() const;
  /// Forgets all that was installed.
  void clear() { Used = 0; }

  /// False if the instruction faulted.
  bool run(const uint8_t *Code, VectorUse Use);

  /// Like the operand, it lies below 2 GiB.
  VectorState &Vectors;

private:
  struct LowPages;
  explicit Machine(LowPages &Low);

  VectorState HostVectors;
  LowPages &Low;
  size_t Used = 0;
};

} // namespace hotweave::x86

#endif
