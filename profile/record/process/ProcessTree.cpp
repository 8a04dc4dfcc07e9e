#include "profile/record/process/ProcessTree.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include <dirent.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

std::string readProcFile(pid_t Id, const Twine &Name) {
  auto Text = MemoryBuffer::getFileAsStream("/proc/" + Twine(Id) + "/" + Name);
  return Text ? (*Text)->getBuffer().str() : "";
}

bool readsChildren() { return access("/proc/thread-self/children", R_OK) == 0; }

static std::vector<pid_t> threadsOf(pid_t Process) {
  std::vector<pid_t> Threads;
  DIR *Folder = opendir(("/proc/" + Twine(Process) + "/task").str().c_str());
  if (!Folder)
    return Threads;
  while (const dirent *Entry = readdir(Folder))
    if (pid_t Thread = 0; to_integer(Entry->d_name, Thread, 10))
      Threads.push_back(Thread);
  closedir(Folder);
  return Threads;
}

/// The state's letter follows the command's name, which may hold any character.
static char stateOf(pid_t Process, pid_t Thread) {
  std::string Status = readProcFile(Process, "task/" + Twine(Thread) + "/stat");
  StringRef Fields = StringRef(Status).rsplit(") ").second;
  return Fields.empty() ? 'X' : Fields[0];
}

std::vector<pid_t> ProcessTree::scan() {
  std::vector<pid_t> Living;
  std::vector<pid_t> Pending(Processes.begin(), Processes.end());
  pid_t Self = getpid();
  while (!Pending.empty()) {
    pid_t Process = Pending.back();
    Pending.pop_back();
    bool IsAlive = false;
    for (pid_t Thread : threadsOf(Process)) {
      std::string Children =
          readProcFile(Process, "task/" + Twine(Thread) + "/children");
      for (StringRef Word : split(Children, ' '))
        if (pid_t Child = 0; to_integer(Word, Child, 10) && Child != Self &&
                             Processes.insert(Child).second)
          Pending.push_back(Child);
      char State = stateOf(Process, Thread);
      if (State == 'Z' || State == 'X')
        continue;
      IsAlive = true;
      Living.push_back(Thread);
    }
    if (!IsAlive)
      Processes.erase(Process);
  }
  return Living;
}

} // namespace hotweave
