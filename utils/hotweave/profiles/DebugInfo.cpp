#include "utils/hotweave/profiles/DebugInfo.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include <fstream>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

/// Far more than sound debug information needs, even if it is compressed.
static constexpr uint64_t BaseMemory = uint64_t(512) << 20, MemoryPerByte = 128;
static constexpr uint64_t BaseSeconds = 60, BytesPerSecond = 100'000;

static void lowerLimit(decltype(RLIMIT_AS) Resource, rlim_t Most) {
  rlimit Limit{};
  getrlimit(Resource, &Limit);
  Limit.rlim_cur = std::min(Limit.rlim_cur, Most);
  setrlimit(Resource, &Limit);
}

/// Makes sure that this process ends, and that its end harms nothing else.
static void confine(uint64_t FileBytes) {
  uint64_t MappedPages = 0;
  std::ifstream("/proc/self/statm") >> MappedPages;
  lowerLimit(RLIMIT_AS, MappedPages * sys::Process::getPageSizeEstimate() +
                            BaseMemory + MemoryPerByte * FileBytes);
  lowerLimit(RLIMIT_CPU, BaseSeconds + FileBytes / BytesPerSecond);
  sys::Process::PreventCoreFiles();
  // LLVM's own handlers would delete the parent's unfinished output files.
  sys::unregisterHandlers();
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    errs() << Reason << '\n';
    _exit(EXIT_FAILURE);
  });
  std::set_new_handler(
      [] { report_fatal_error("it asks for too much memory"); });
}

static Error readFromStart(int Descriptor, std::string &Text) {
  SmallString<0> Bytes;
  lseek(Descriptor, 0, SEEK_SET);
  Error Failed = sys::fs::readNativeFileToEOF(Descriptor, Bytes);
  Text = Bytes.str();
  return Failed;
}

Expected<DebugInfoReading>
readDebugInfo(const Binary &File,
              function_ref<void(DWARFContext &, raw_ostream &)> Reader) {
  int Findings = memfd_create("findings", 0);
  int Problems = memfd_create("problems", 0);
  scope_exit Close([&] {
    close(Findings);
    close(Problems);
  });
  if (Findings < 0 || Problems < 0)
    return systemFailure("cannot read the debug info of " + File.path());

  Error Ended = runForked("LLVM's DWARF parser", Findings, [&] {
    dup2(Problems, STDERR_FILENO);
    confine(File.object().getData().size());
    auto Complain = [](Error Cause) {
      errs() << toString(std::move(Cause)) << '\n';
    };
    std::unique_ptr<DWARFContext> Dwarf = DWARFContext::create(
        File.object(), DWARFContext::ProcessDebugRelocations::Ignore,
        /*L=*/nullptr, /*DWPName=*/"", Complain, Complain);
    raw_fd_ostream Out(Findings, /*shouldClose=*/false);
    Reader(*Dwarf, Out);
    return EXIT_SUCCESS;
  });

  DebugInfoReading Result;
  Result.Path = File.debugPath().empty() ? File.path() : File.debugPath();
  Result.Crashed = bool(Ended);
  std::string Ending = toString(std::move(Ended)), Printed;
  if (Error Cause = readFromStart(Findings, Result.Findings))
    return Cause;
  if (Error Cause = readFromStart(Problems, Printed))
    return Cause;
  Result.Damage = StringRef(Printed + Ending).split('\n').first;
  return Result;
}

} // namespace hotweave
