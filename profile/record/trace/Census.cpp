#include "profile/record/trace/Census.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include <unistd.h>

using namespace llvm;

namespace hotweave {

std::vector<pid_t> processesInCgroup(const std::string &Folder) {
  std::vector<pid_t> Found;
  if (auto List = MemoryBuffer::getFileAsStream(Folder + "/cgroup.procs"))
    for (StringRef Line : split((*List)->getBuffer(), '\n'))
      if (pid_t Process = 0;
          to_integer(Line, Process, 10) && Process > 0 && Process != getpid())
        Found.push_back(Process);
  std::error_code Cause;
  for (sys::fs::directory_iterator Entry(Folder, Cause), End;
       !Cause && Entry != End; Entry.increment(Cause))
    if (Entry->type() == sys::fs::file_type::directory_file)
      append_range(Found, processesInCgroup(Entry->path()));
  return Found;
}

std::vector<CensusEntry> Census::take() {
  std::vector<LivingThread> Living;
  if (Cgroup.empty())
    Living = Tree.scan();
  else
    for (pid_t Process : processesInCgroup(Cgroup))
      append_range(Living, livingThreadsOf(Process));

  std::vector<CensusEntry> Entries;
  for (const LivingThread &Next : Living) {
    CensusEntry &Entry = Entries.emplace_back(CensusEntry{Next});
    // The nanoseconds that it ran and that it waited, and its stints.
    std::string Text =
        readProcFile(Next.Process, "task/" + Twine(Next.Thread) + "/schedstat");
    SmallVector<StringRef, 3> Fields;
    SplitString(Text, Fields);
    if (uint64_t Ran = 0; Fields.size() >= 3 && to_integer(Fields[0], Ran) &&
                          to_integer(Fields[2], Entry.Stints))
      Entry.Ran = std::chrono::nanoseconds(Ran);
  }
  return Entries;
}

} // namespace hotweave
