// How the simulator takes over a thread's state, and hands it back at a stop.

#include "profile/record/trace/simulator/x86/Registers.h"
#include "profile/record/trace/simulator/x86/X86Simulator.h"
#include "profile/support/Failure.h"
#include "llvm/TargetParser/Triple.h"
#include <cpuid.h>

using namespace llvm;

namespace hotweave {

using namespace x86;

namespace {

struct X86Suspension : Suspension {
  VectorState Vectors;
  RegisterSet Unknown = 0;
  uint64_t ThreadPointer = 0;
  /// The register into which the thread is about to load its thread pointer.
  std::optional<uint8_t> ThreadPointerIn;
};

} // namespace

Expected<std::unique_ptr<Simulator>> Simulator::create(MemoryImage &Memory) {
  unsigned Unused = 0, Features = 0;
  __get_cpuid(1, &Unused, &Unused, &Features, &Unused);
  std::unique_ptr<TargetTools> Tools = TargetTools::create(Triple("x86_64"));
  if (!Tools || !(Features & bit_OSXSAVE))
    return failure("tracing needs XSAVE, and LLVM's X86 target");
  Expected<std::unique_ptr<Machine>> Host = Machine::create();
  if (!Host)
    return Host.takeError();
  return std::make_unique<X86Simulator>(std::move(Tools), std::move(*Host),
                                        Memory);
}

bool X86Simulator::load(const Registers &Real, uint64_t ThreadPointer) {
  Host->bindToThread();
  Host->Vectors.SseControl = VectorState::DefaultSseControl;
  copy(slotsOf(Real), State);
  State[FsBase] = ThreadPointer;
  Address = Real.position().Address;
  Link = nullptr;
  Unknown = AllVectors | (ThreadPointer ? bitOf(GsBase) : SegmentBases);
  return !hasDirectionFlag(Real);
}

/// C libraries keep the thread pointer in the word that it points to.
static bool loadsThreadPointer(const Instruction &Next) {
  return Next.Does == Action::Load && Next.Width == sizeof(uint64_t) &&
         Next.Segment == FsBase && Next.Base == Zero && Next.Index == Zero &&
         Next.Displacement == 0;
}

std::unique_ptr<Suspension> X86Simulator::suspend() {
  auto Waiting = std::make_unique<X86Suspension>();
  Waiting->Rendezvous = {Address, State[Rsp]};
  Waiting->Vectors = Host->Vectors;
  Waiting->Unknown = Unknown;
  Waiting->ThreadPointer = State[FsBase];
  if (!Delegated)
    return Waiting;
  Waiting->Rendezvous.Address += Delegated->Size;
  if (Delegated->Does == Action::Refuse)
    Waiting->Unknown |= AllVectors;
  else if (Delegated->Does == Action::Native)
    Waiting->Unknown |= Code.copyOf(*Delegated).Flow.Writes;
  if (loadsThreadPointer(*Delegated))
    Waiting->ThreadPointerIn = Delegated->Register;
  return Waiting;
}

bool X86Simulator::resume(const Suspension &Waiting, const Registers &Real) {
  const auto &Saved = static_cast<const X86Suspension &>(Waiting);
  if (!load(Real, Saved.ThreadPointerIn ? slotsOf(Real)[*Saved.ThreadPointerIn]
                                        : Saved.ThreadPointer))
    return false;
  Host->Vectors = Saved.Vectors;
  Unknown &= Saved.Unknown | ~AllVectors;
  return true;
}

std::optional<uint64_t> X86Simulator::stateHash() const {
  if (Unknown & AllGeneral)
    return std::nullopt;
  return stateHashOf(Address, State);
}

bool X86Simulator::agreesWith(const Registers &Real) const {
  SampledSlots Slots = slotsOf(Real);
  for (unsigned Place = 0; Place < GeneralRegisters; ++Place)
    if (!(Unknown & bitOf(Place)) && State[Place] != Slots[Place])
      return false;
  return Address == Real.position().Address;
}

} // namespace hotweave
