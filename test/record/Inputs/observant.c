// observant SENSE: looks for one kind of trace that a recorder could leave, and
// fails if it finds any. It exits with 77 if it cannot look here.

#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { Page = 4096, Pages = 32, CannotLook = 77 };
static volatile unsigned Sink;
static _Atomic int Findings;

__attribute__((noinline)) void work(int Rounds) {
  while (Rounds-- > 0)
    Sink = Sink / 3 + Rounds;
}

static int hasTimeLeft(void) { return clock() < CLOCKS_PER_SEC / 5; }

static void start(void *(*Body)(void *)) { pthread_create(&(pthread_t){0}, 0, Body, 0); }

static int Faults;

static void *fillPages(void *Unused) {
  for (struct uffd_msg Fault; read(Faults, &Fault, sizeof Fault) > 0;) {
    Findings += Fault.arg.pagefault.feat.ptid != getpid();
    work(1000);
    ioctl(Faults, UFFDIO_ZEROPAGE, &(struct uffdio_zeropage){{Fault.arg.pagefault.address & -Page, Page}});
  }
  return Unused;
}

/// Its userfaultfd handler must hear of no fault but the main thread's.
static void watchFaults(void) {
  volatile char *Area = mmap(0, Page * Pages, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Faults = syscall(SYS_userfaultfd, 0);
  if (ioctl(Faults, UFFDIO_API, &(struct uffdio_api){UFFD_API, UFFD_FEATURE_THREAD_ID}) ||
      ioctl(Faults, UFFDIO_REGISTER,
            &(struct uffdio_register){{(long)Area, Page * Pages}, UFFDIO_REGISTER_MODE_MISSING}))
    exit(CannotLook);
  for (start(fillPages); hasTimeLeft(); madvise((void *)Area, Page * Pages, MADV_DONTNEED))
    for (int At = 0; At < Pages; ++At)
      work(1000), Sink += Area[At * Page];
}

/// A page must stay absent until the program touches it, even where the
/// simulator gets there first. The time stamp makes the two part ways.
static void watchPages(void) {
  volatile char *Area = mmap(0, Page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  while (hasTimeLeft()) {
    work(500);
    int Touches = __builtin_ia32_rdtsc() * 0x9e3779b97f4a7c15 >> 63;
    if (Touches)
      Sink += *Area;
    unsigned char Resident = 0;
    mincore((void *)Area, Page, &Resident);
    Findings += (Resident & 1) > Touches;
    madvise((void *)Area, Page, MADV_DONTNEED);
  }
}

static void *waitForEver(void *Unused) {
  for (int Wait = epoll_create1(0);; ++Findings)
    epoll_wait(Wait, &(struct epoll_event){0}, 1, -1);
  return Unused;
}

/// The end of a child must not wake a thread that waits for something else.
static void watchWaits(void) {
  for (start(waitForEver); hasTimeLeft(); wait(0)) {
    if (fork() == 0)
      _exit(0);
    work(200000);
  }
}

static void watchTracer(void) {
  for (char Text[4096] = ""; hasTimeLeft(); work(2000)) {
    int Status = open("/proc/self/status", O_RDONLY);
    read(Status, Text, sizeof Text - 1), close(Status);
    Findings += !strstr(Text, "TracerPid:\t0\n");
  }
}

/// ./privileged is a set-user-ID copy of this program, and must get its rights.
static void watchRights(void) {
  for (int Round = 0, Status; Round < 20; ++Round) {
    if (fork() == 0) {
      work(1000000);
      _exit(execl("privileged", "privileged", "has-rights", (char *)0));
    }
    wait(&Status);
    Findings += Status != 0;
  }
}

int main(int Count, char **Words) {
  if (!strcmp(Words[1], "has-rights"))
    return geteuid() == getuid();
  if (!strcmp(Words[1], "faults"))
    watchFaults();
  else if (!strcmp(Words[1], "pages"))
    watchPages();
  else if (!strcmp(Words[1], "waits"))
    watchWaits();
  else if (!strcmp(Words[1], "tracer"))
    watchTracer();
  else
    watchRights();
  printf("%s: %d findings\n", Words[1], Findings);
  return Findings != 0;
}
