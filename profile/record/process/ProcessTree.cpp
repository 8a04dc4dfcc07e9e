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

std::vector<LivingThread> livingThreadsOf(pid_t Process) {
  // The fields are counted from the end of the command's name, which may hold
  // any character.
  constexpr size_t StateField = 0, CpuField = 36;
  std::vector<LivingThread> Living;
  for (pid_t Thread : threadsOf(Process)) {
    std::string Text = readProcFile(Process, "task/" + Twine(Thread) + "/stat");
    SmallVector<StringRef, 64> Fields;
    StringRef(Text).rsplit(") ").second.split(Fields, ' ');
    if (int Cpu = 0; Fields.size() > CpuField &&
                     to_integer(Fields[CpuField], Cpu) &&
                     Fields[StateField] != "Z" && Fields[StateField] != "X")
      Living.push_back({Process, Thread, Fields[StateField] == "R", Cpu});
  }
  return Living;
}

std::vector<LivingThread> ProcessTree::scan() {
  std::vector<LivingThread> Living;
  std::vector<pid_t> Pending(Processes.begin(), Processes.end());
  pid_t Self = getpid();
  while (!Pending.empty()) {
    pid_t Process = Pending.back();
    Pending.pop_back();
    std::vector<LivingThread> Own = livingThreadsOf(Process);
    if (Own.empty())
      Processes.erase(Process);
    for (const LivingThread &Next : Own) {
      std::string Children =
          readProcFile(Process, "task/" + Twine(Next.Thread) + "/children");
      for (StringRef Word : split(Children, ' '))
        if (pid_t Child = 0; to_integer(Word, Child, 10) && Child != Self &&
                             Processes.insert(Child).second)
          Pending.push_back(Child);
    }
    append_range(Living, Own);
  }
  return Living;
}

} // namespace hotweave
