// Fuzzes the reader of `perf script` text, down to the records that it makes.

#include "profile/formats/perf/Perf.h"
#include "test/fuzz/Harness.h"

using namespace hotweave;

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  looksLikePerfScript({Data, Size});
  fuzz::readAddresses(
      {Data, Size}, [](LineReader &Lines, const Binary *File, RawProfile &Sum) {
        return readPerfScript(Lines, File, Sum);
      });
  return 0;
}
