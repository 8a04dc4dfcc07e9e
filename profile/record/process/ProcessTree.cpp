#include "profile/record/process/ProcessTree.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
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

std::vector<pid_t> threadsOf(pid_t Process) {
  std::vector<pid_t> Threads;
  DIR *Folder = opendir(("/proc/" + Twine(Process) + "/task").str().c_str());
  if (!Folder)
    return Threads;
  while (const dirent *Entry = readdir(Folder))
    if (pid_t Thread = 0; to_integer(Entry->d_name, Thread, 10))
      Threads.push_back(Thread);
  closedir(Folder);
  sort(Threads, [](uint32_t One, uint32_t Other) {
    return reverseBits(One) < reverseBits(Other);
  });
  return Threads;
}

std::optional<LivingThread> readThread(pid_t Process, pid_t Thread) {
  // The fields are counted from the end of the command's name, which may hold
  // any character.
  constexpr size_t StateField = 0, CpuField = 36;
  std::string Text = readProcFile(Process, "task/" + Twine(Thread) + "/stat");
  SmallVector<StringRef, 64> Fields;
  StringRef(Text).rsplit(") ").second.split(Fields, ' ');
  int Cpu = 0;
  if (Fields.size() <= CpuField || !to_integer(Fields[CpuField], Cpu) ||
      Fields[StateField] == "Z" || Fields[StateField] == "X")
    return std::nullopt;
  return LivingThread{Process, Thread, Fields[StateField] == "R", Cpu};
}

void ProcessTree::scan() {
  scan([](pid_t Process, pid_t Thread) {
    return readThread(Process, Thread) ? Active : Ended;
  });
}

void ProcessTree::scan(Visitor Look) {
  std::vector<pid_t> Pending(Processes.begin(), Processes.end());
  pid_t Self = getpid();
  while (!Pending.empty()) {
    pid_t Process = Pending.back();
    Pending.pop_back();
    bool IsAlive = false;
    for (pid_t Thread : threadsOf(Process)) {
      Finding Found = Look(Process, Thread);
      if (Found == Enough)
        return;
      IsAlive |= Found != Ended;
      if (Found != Active)
        continue;
      std::string Children =
          readProcFile(Process, "task/" + Twine(Thread) + "/children");
      for (StringRef Word : split(Children, ' '))
        if (pid_t Child = 0; to_integer(Word, Child, 10) && Child != Self &&
                             Processes.insert(Child).second)
          Pending.push_back(Child);
    }
    if (!IsAlive)
      Processes.erase(Process);
  }
}

} // namespace hotweave
