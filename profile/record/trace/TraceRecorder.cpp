#include "profile/Failure.h"
#include "profile/record/Recording.h"

namespace hotweave {

llvm::Error checkTracing(const Workload &) {
  return failure("tracing is not built yet");
}

llvm::Expected<Recording> recordTrace(Workload &Work, BinaryList,
                                      const TraceSettings &) {
  return checkTracing(Work);
}

} // namespace hotweave
