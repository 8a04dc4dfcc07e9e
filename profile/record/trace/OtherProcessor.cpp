// Stands in for x86/ on other processors, where tracing refuses to start.

#include "profile/record/trace/Processor.h"
#include "profile/support/Failure.h"

namespace hotweave {

std::optional<Registers> Registers::read(pid_t) { return std::nullopt; }
void Registers::write(pid_t) const {}
bool Registers::isInSystemCall() const { return false; }
std::optional<SystemCall> Registers::finishedCall() const { return {}; }
void Registers::setResult(int64_t) {}
Position Registers::position() const { return {}; }

llvm::Expected<std::unique_ptr<Simulator>> Simulator::create(MemoryImage &) {
  return failure("tracing needs an x86-64 processor");
}

} // namespace hotweave
