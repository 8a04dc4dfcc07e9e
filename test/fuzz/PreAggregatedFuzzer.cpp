// Fuzzes the reader of pre-aggregated text, down to the records that it makes.

#include "profile/formats/perf/Perf.h"
#include "test/fuzz/Harness.h"

using namespace hotweave;

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  looksLikePreAggregated({Data, Size});
  fuzz::readAddresses({Data, Size}, readPreAggregated);
  return 0;
}
