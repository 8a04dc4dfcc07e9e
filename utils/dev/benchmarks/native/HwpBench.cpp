// hotweave-hwp-bench PROFILE [COPY] turns a BOLT YAML profile into a `.hwp`
// file. It times writing that file, opening it, reading as much as one compile
// job does, and reading all of it. COPY names a place to keep the file.

#include "profile/ProfileSum.h"
#include "profile/formats/hwp/Hwp.h"
#include "utils/dev/benchmarks/native/BoltGraphs.h"
#include "utils/dev/benchmarks/native/Timing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

using namespace llvm;
using namespace hotweave;
using namespace hotweave::bench;

int main(int Argc, char **Argv) {
  if (Argc != 2 && Argc != 3) {
    errs() << "usage: hotweave-hwp-bench PROFILE [COPY]\n";
    return 2;
  }
  ExitOnError Check("error: ");
  Profile Real = Check(readBoltGraphs(Argv[1]));
  canonicalize(Real);

  SmallString<128> Path;
  Check(errorCodeToError(sys::fs::createTemporaryFile("bench", "hwp", Path)));
  FileRemover Remover(Path);
  std::string Bytes;
  auto Write = [&] {
    Bytes.clear();
    raw_string_ostream Out(Bytes);
    writeHwp(Real, Out);
  };
  Check(writeToOutput(Path, [&](raw_ostream &Out) {
    writeHwp(Real, Out);
    return Error::success();
  }));
  if (Argc == 3)
    Check(errorCodeToError(sys::fs::copy_file(Path, Argv[2])));
  auto Open = [&] {
    return Check(
        HwpReader::open(Check(errorOrToExpected(MemoryBuffer::getFile(Path)))));
  };
  auto ReadSome = [&] {
    constexpr size_t FunctionsPerJob = 100;
    std::unique_ptr<HwpReader> Reader = Open();
    for (size_t I = 0; I < FunctionsPerJob; ++I) {
      size_t Wanted = I * Real.Functions.size() / FunctionsPerJob;
      for (size_t Position : Reader->find(Real.Functions[Wanted].Name.Name))
        Check(Reader->read(Position));
    }
  };

  json::OStream Json(outs(), 2);
  auto Measure = [&](StringRef Key, function_ref<void()> Work) {
    std::vector<double> Milliseconds(11);
    for (double &Round : Milliseconds)
      Round = 1000 * secondsOf(Work);
    writeMedian(Json, Key, Milliseconds);
  };
  Json.object([&] {
    size_t Blocks = 0;
    for (const FunctionProfile &Function : Real.Functions)
      Blocks += Function.Blocks.size();
    Json.attribute("functions", Real.Functions.size());
    Json.attribute("blocks", Blocks);
    Measure("write_ms", Write);
    Json.attribute("bytes", Bytes.size());
    Measure("open_ms", [&] { Open(); });
    Measure("open_and_read_100_ms", ReadSome);
    Measure("open_and_read_all_ms", [&] { Check(Open()->readAll()); });
  });
  outs() << "\n";
}
