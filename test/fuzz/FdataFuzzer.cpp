// Fuzzes the fdata reader, and its cache against it.

#include "profile/formats/BranchCache.h"
#include "profile/formats/Fdata.h"
#include "profile/merge/Detect.h"
#include "test/fuzz/Harness.h"

using namespace llvm;
using namespace hotweave;
using namespace hotweave::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  StringRef Text(Data, Size);
  detectFormat(Text);

  TextInput First(Text), Second(Text);
  RawProfile Parsed, Cached;
  BranchCache Cache(Cached);
  bool Failed = errorToBool(readFdata(First.Lines, Parsed).takeError());
  require(errorToBool(readFdata(Second.Lines, Cached, &Cache).takeError()) ==
                  Failed &&
              First.Damage.messages() == Second.Damage.messages(),
          "the cache changes no verdict");
  if (Failed)
    return 0;
  Cache.flush();
  std::string Written = checkedFdata(Parsed);
  require(Written.empty() == Parsed.empty(), "what was read can be written");
  require(Written == checkedFdata(Cached), "the cache changes no count");
  return 0;
}
