// A server for recorders to attach to. It says "ready", and works until it is
// killed or, given a number of milliseconds, for that much processor time.
//
//   -DLIBRARY  builds its library, where most of the time goes
//   -DWORK=f   names its own busy function

#define _GNU_SOURCE
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned Sink;

#ifdef LIBRARY

__attribute__((noinline)) void inLibrary(void) { ++Sink; }

void callLibrary(void) {
  for (int Round = 0; Round < 600; ++Round)
    inLibrary();
}

/// Puts a copy of the executable's code in its place, as for huge pages.
static int moveCode(struct dl_phdr_info *Program, size_t Size, void *Unused) {
  for (int Index = 0; Index < Program->dlpi_phnum; ++Index) {
    const ElfW(Phdr) *Segment = &Program->dlpi_phdr[Index];
    if (Segment->p_type != PT_LOAD || !(Segment->p_flags & PF_X))
      continue;
    size_t Skew = Segment->p_vaddr % getpagesize();
    size_t Length = Skew + Segment->p_memsz;
    void *Code = (void *)(Program->dlpi_addr + Segment->p_vaddr - Skew);
    void *Saved = memcpy(malloc(Length), Code, Length);
    mmap(Code, Length, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    mprotect(memcpy(Code, Saved, Length), Length, PROT_READ | PROT_EXEC);
  }
  return 1;
}

void prepare(void) {
  if (getenv("MOVE_CODE"))
    dl_iterate_phdr(moveCode, 0);
}

#else

void callLibrary(void), prepare(void);

/// LLVM maps only files of some size; smaller ones it reads.
const char Padding[1 << 17] = {1};

__attribute__((noinline)) void WORK(void) { Sink += sizeof __func__; }

int main(int Count, char **Words) {
  prepare();
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  if (getenv("SECRET")) {
    prctl(PR_SET_DUMPABLE, 0);
    // A command's recorder may have seen this process already. A child of it is
    // private from its start.
    if (Count > 1 && fork() > 0)
      return wait(0) < 0;
  }
  signal(SIGCHLD, SIG_IGN);
  alarm(300);
  puts("ready");
  fflush(stdout);
  while (Count < 2 || clock() < atoi(Words[1]) * (CLOCKS_PER_SEC / 1000)) {
    for (int Round = 0; Round < 200; ++Round) {
      for (int Call = 0; Call < 200; ++Call)
        WORK();
      callLibrary();
    }
    if (getenv("FORK") && fork() == 0) {
      usleep(5000);
      _exit(0);
    }
  }
}

#endif
