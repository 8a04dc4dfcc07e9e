// Stands in for x86/ on other processors, where tracing refuses to start.

#include "profile/record/trace/simulator/Processor.h"
#include "profile/support/Failure.h"

namespace hotweave {

const uint64_t Registers::Mask = 0;
Position Registers::position() const { return {}; }
uint64_t Registers::stateHash() const { return 0; }

Simulator::Stretch Simulator::run(const CodeRegion &, uint32_t) {
  return {Stuck};
}

llvm::Expected<std::unique_ptr<Simulator>> Simulator::create(MemoryImage &) {
  return failure("tracing needs an x86-64 processor");
}

} // namespace hotweave
