#include "utils/hotweave/tune/Observation.h"
#include "profile/binary/ElfFile.h"
#include "profile/record/process/ProcessTree.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include <atomic>
#include <map>
#include <thread>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

/// A server may leave the command's tree of processes, so all are listed.
static std::set<pid_t> allProcesses() {
  std::set<pid_t> Found;
  std::error_code Cause;
  for (fs::directory_iterator Entry("/proc", Cause), End;
       !Cause && Entry != End; Entry.increment(Cause))
    if (pid_t Id = 0; to_integer(sys::path::filename(Entry->path()), Id, 10))
      Found.insert(Id);
  return Found;
}

static std::string buildIdIn(const std::string &Path) {
  auto File = expectedToStdOptional(ElfFile::open(Path, /*Copy=*/false));
  return File ? File->BuildId : "";
}

/// The size in a line such as `VmHWM:  2048 kB`, or zero.
static uint64_t bytesAfter(StringRef Label, StringRef Text) {
  uint64_t Kibibytes = 0;
  Text.split(Label).second.ltrim().consumeInteger(10, Kibibytes);
  return Kibibytes << 10;
}

namespace {

class MemoryWatch {
public:
  explicit MemoryWatch(const Words &Binaries) : Earlier(allProcesses()) {
    for (const std::string &Path : Binaries) {
      BuildIds.insert(buildIdIn(Path));
      if (fs::UniqueID File; !fs::getUniqueID(Path, File))
        IsProgram[File] = true;
    }
    BuildIds.erase("");
  }

  void look(Observation &Seen);

private:
  bool runsProgram(pid_t Process);

  const std::set<pid_t> Earlier;
  std::set<std::string> BuildIds;
  std::map<fs::UniqueID, bool> IsProgram;
  std::set<pid_t> SeenLastTime;
};

} // namespace

bool MemoryWatch::runsProgram(pid_t Process) {
  std::string Path = "/proc/" + itostr(Process) + "/exe";
  fs::UniqueID File, Again;
  if (Earlier.count(Process) || fs::getUniqueID(Path, File))
    return false;
  if (auto Known = IsProgram.find(File); Known != IsProgram.end())
    return Known->second;
  bool Matches = BuildIds.count(buildIdIn(Path));
  // The process may have ended, or executed another file, meanwhile.
  if (fs::getUniqueID(Path, Again) || Again != File)
    return false;
  return IsProgram[File] = Matches;
}

void MemoryWatch::look(Observation &Seen) {
  auto Raise = [](uint64_t &Most, uint64_t Now) { Most = std::max(Most, Now); };
  std::set<pid_t> Running;
  uint64_t Together = 0;
  for (pid_t Process : allProcesses()) {
    if (!runsProgram(Process))
      continue;
    Running.insert(Process);
    std::string Sizes = readProcFile(Process, "smaps_rollup");
    Raise(Seen.PeakBytes,
          bytesAfter("VmHWM:", readProcFile(Process, "status")));
    Raise(Seen.HugeHeapBytes, bytesAfter("AnonHugePages:", Sizes));
    Raise(Seen.HugeCodeBytes, bytesAfter("FilePmdMapped:", Sizes));
    // Between vfork and exec, a new process shows its parent's memory.
    if (SeenLastTime.count(Process))
      Together += bytesAfter("Pss:", Sizes);
  }
  Raise(Seen.PeakBytes, Together);
  SeenLastTime = std::move(Running);
}

Expected<Observation> observe(StringRef Command, const Words &Binaries,
                              const std::string &WorkFolder) {
  Observation Seen;
  MemoryWatch Watch(Binaries);
  std::atomic<bool> IsOver = false;
  std::thread Watcher([&] {
    for (; !IsOver; std::this_thread::sleep_for(std::chrono::milliseconds(1)))
      Watch.look(Seen);
  });
  Surroundings Around;
  Around.Input = "/dev/null";
  Around.Output = WorkFolder + "/output";
  FileRemover Remover(Around.Output);
  Error Failed = runProgram(
      "--measure", throughShell(("exec 2>&1; " + Command).str()), Around);
  IsOver = true;
  Watcher.join();
  if (Failed)
    return Failed;
  auto Printed = MemoryBuffer::getFile(Around.Output);
  if (!Printed)
    return createFileError(Around.Output, Printed.getError());
  Seen.Printed = (*Printed)->getBuffer();
  return Seen;
}

} // namespace hotweave
