// Records samples or hardware branch stacks through `perf record`. perf
// attaches to the held command, which keeps its environment, signals and exit
// status.

#include "profile/formats/perf/Perf.h"
#include "profile/record/ProcessTree.h"
#include "profile/record/Recording.h"
#include "profile/support/ScratchFolder.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include <linux/perf_event.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

Error checkBranchStacks() {
  perf_event_attr Event = {};
  Event.size = sizeof Event;
  Event.type = PERF_TYPE_HARDWARE;
  Event.config = PERF_COUNT_HW_CPU_CYCLES;
  Event.sample_period = 1000000;
  Event.sample_type = PERF_SAMPLE_BRANCH_STACK;
  Event.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
  Event.disabled = Event.exclude_kernel = Event.exclude_hv = 1;
  long Descriptor = syscall(SYS_perf_event_open, &Event, 0, -1, -1, 0);
  if (Descriptor < 0)
    return failure(errno == EACCES || errno == EPERM
                       ? "perf events are not permitted here"
                       : "this machine has no hardware branch records");
  close(Descriptor);
  return Subprocess::run({"perf", "--version"}).takeError();
}

static std::string processList(const Workload &Work) {
  ProcessTree Tree(Work.id());
  Tree.scan();
  return join(
      map_range(Tree.processes(), [](pid_t Id) { return std::to_string(Id); }),
      ",");
}

static Error runPerf(Workload &Work, std::vector<std::string> Words) {
  if (Error Cause = Work.spawn())
    return Cause;
  int Control[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Control) != 0)
    return systemFailure("cannot start perf");
  scope_exit Close([&] { close(Control[0]); });
  append_values(Words, "--control=fd:0,0", "--pid=" + processList(Work));
  Expected<std::unique_ptr<Subprocess>> Perf =
      Subprocess::start(Words, Control[1]);
  close(Control[1]);
  if (!Perf)
    return Perf.takeError();

  // perf answers once its events are open.
  constexpr StringLiteral Request = "enable\n";
  char Answer[8];
  if (send(Control[0], Request.data(), Request.size(), MSG_NOSIGNAL) < 0 ||
      recv(Control[0], Answer, sizeof Answer, 0) <= 0) {
    Error Cause = (*Perf)->wait();
    return Cause ? std::move(Cause) : failure("perf ended before recording");
  }
  if (Error Cause = Work.release())
    return Cause;
  Work.awaitEnd();
  (*Perf)->interrupt();
  return (*Perf)->wait();
}

static Expected<RecordedBinary> readBinary(StringRef Path, const Binary &File,
                                           std::vector<std::string> &Warnings) {
  RecordedBinary Result;
  DamageLog Damage("perf's recording");
  Expected<uint64_t> Records = readPerfData(Path, Damage, &File, Result.Counts);
  append_range(Warnings, Damage.messages());
  if (!Records)
    return Records.takeError();
  if (Result.Counts.empty())
    return failure("perf took no sample in '" + File.path() +
                   "'; run it for longer or raise --frequency");
  Result.Judged = judgeObservations(Result.Counts);
  return Result;
}

static Expected<Recording> record(Workload &Work, BinaryList Files,
                                  unsigned Frequency, bool WithBranches) {
  ScratchFolder Scratch;
  if (Error Cause = Scratch.create("hotweave", sys::fs::owner_all))
    return Cause;
  std::string Path = Scratch.path() + "/perf.data";
  // perf itself turns to a timer where there is no cycle counter.
  std::vector<std::string> Words = {"perf",
                                    "record",
                                    "--event=cycles:u",
                                    "--freq=" + std::to_string(Frequency),
                                    "--no-buildid-cache",
                                    "--no-bpf-event",
                                    "--output=" + Path};
  if (WithBranches)
    Words.push_back("--branch-filter=any,u");
  if (Error Cause = runPerf(Work, std::move(Words)))
    return Cause;

  Recording Result;
  for (const Binary *File : Files)
    Result.Binaries.push_back(readBinary(Path, *File, Result.Warnings));
  return Result;
}

Expected<Recording> recordBranchStacks(Workload &Work, BinaryList Files,
                                       unsigned Frequency) {
  return record(Work, Files, Frequency, /*WithBranches=*/true);
}

Expected<Recording> recordSamples(Workload &Work, BinaryList Files,
                                  unsigned Frequency) {
  return record(Work, Files, Frequency, /*WithBranches=*/false);
}

} // namespace hotweave
