// A benchmark whose score follows from its remedies, and not from the clock.
//
// Each argument names a remedy and what it does, such as `mimalloc=120` for a
// score of 120%. In place of a number, a remedy may `crash`, `lie`, `bloat`, be
// `lucky` for the runs of one trial, or be `noisy`: faster in five runs of six.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <fstream>
#include <string>
#include <unistd.h>

static std::string textOf(const char *Path) {
  std::string Text;
  std::getline(std::ifstream(Path), Text, '\0');
  return Text;
}

static std::string ownRemedies() {
  Dl_info Allocator;
  dladdr(dlsym(RTLD_DEFAULT, "malloc"), &Allocator);
  std::string Names = strrchr(Allocator.dli_fname, '/') + 1;
  std::string Mappings = textOf("/proc/self/smaps");
  if (Mappings.find("libstdc++") == std::string::npos)
    Names += " static-c++";
  if (Mappings.find(" hg") != std::string::npos)
    Names += " huge-heap";
  return Names;
}

static void *volatile Kept;
static void touch(size_t Bytes) { memset(Kept = malloc(Bytes), 1, Bytes); }

int main(int Count, char **Arguments) {
  std::string Own = ownRemedies();
  int Runs =
      open(("runs of " + Own).c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  off_t Run = write(Runs, ".", 1) == 1 ? lseek(Runs, 0, SEEK_CUR) : 0;
  double Score = 1000;
  int Answer = 42;
  for (int Number = 1; Number < Count; ++Number) {
    std::string Name = strtok(Arguments[Number], "="),
                Effect = strtok(nullptr, "");
    if (Own.find(Name) == std::string::npos)
      continue;
    if (Effect == "crash")
      return 3;
    Answer += Effect == "lie";
    if (Effect == "bloat" && Run == 1)
      touch(48 << 20);
    if (Effect == "noisy")
      Score *= Run % 6 ? 1.1 : 0.9;
    else if (Effect != "lucky" || Run <= 8)
      Score *= isdigit(Effect[0]) ? std::stoi(Effect) / 100.0 : 2;
  }
  // The first run of each build is the one whose memory is watched.
  if (Run == 1) {
    touch(6 << 20);
    usleep(300000);
  }
  printf("process %d answers %d\nscore: %.0f\n", getpid(), Answer, Score);
}
