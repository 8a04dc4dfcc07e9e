// A program whose branch ratios are known. Its first argument picks what it does.

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static _Thread_local volatile unsigned long Sink;

#define MARKER(Name) \
  __attribute__((noinline)) void Name(void) { Sink += __COUNTER__ + 1; }
MARKER(often)
MARKER(rarely)
MARKER(never)
MARKER(inThread)
MARKER(inChild)
MARKER(beforeCall)
MARKER(afterCall)


static double processorSeconds(void) {
  struct timespec Now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return Now.tv_sec + Now.tv_nsec * 1e-9;
}

static void repeat(double Seconds, void (*Body)(void)) {
  for (double End = processorSeconds() + Seconds; processorSeconds() < End;)
    for (int Round = 0; Round < 20000; ++Round)
      Body();
}

void threeToOne(void) {
  static _Thread_local unsigned Turn;
  if (++Turn % 4)
    often();
  else
    rarely();
  if (Sink == 0)
    never();
}

void work(void) { repeat(0.2, threeToOne); }

/// Nearly all the time goes to the arm that runs least.
static void slowArm(void) {
  static unsigned Turn;
  if (++Turn % 4)
    return often();
  rarely();
  static volatile long double Real = 1.5L;
  long double Value = Real;
  __asm__ volatile("fsin; fcos; fsin" : "+t"(Value));
}

static void aroundCalls(void) {
  for (double End = processorSeconds() + 0.3; processorSeconds() < End;) {
    afterCall();
    struct timespec Now;
    clock_gettime(CLOCK_MONOTONIC, &Now);
    for (int Round = 0; Round < 300; ++Round)
      Sink = Sink / 3 + Round;
    beforeCall();
  }
}

static void *thread(void *Unused) {
  repeat(0.2, inThread);
  return Unused;
}

static void family(void) {
  pthread_t Thread;
  pthread_create(&Thread, 0, thread, 0);
  pthread_join(Thread, 0);
  int Pipe[2];
  pipe(Pipe);
  // The grandchild is an orphan by the time it works.
  if (fork() == 0) {
    if (fork() == 0)
      repeat(0.2, inChild);
    exit(0);
  }
  close(Pipe[1]);
  read(Pipe[0], Pipe, 1);
}

static volatile sig_atomic_t Ended;
static void end(int Signal) { Ended = Signal; }

/// Answers SIGUSR1 with a line once its child has worked a while longer.
static void serve(void) {
  signal(SIGUSR1, end);
  signal(SIGINT, end);
  signal(SIGTERM, end);
  alarm(300);
  printf("%d\n", getpid());
  for (fflush(stdout); Ended != SIGINT && Ended != SIGTERM;) {
    repeat(0.001, threeToOne);
    if (Ended != SIGUSR1)
      continue;
    Ended = 0;
    if (fork() == 0) {
      repeat(0.15, inChild);
      _exit(0);
    }
    wait(0);
    work();
    puts("worked");
    fflush(stdout);
  }
  printf("ended by %d\n", Ended);
}

int main(int Count, char **Words) {
  const char *What = Words[1];
  if (!strcmp(What, "ratio")) {
    work();
  } else if (!strcmp(What, "count")) {
    for (long Left = atol(Words[2]); Left > 0; --Left)
      threeToOne();
  } else if (!strcmp(What, "slow-arm")) {
    repeat(0.2, slowArm);
  } else if (!strcmp(What, "calls")) {
    aroundCalls();
  } else if (!strcmp(What, "family")) {
    family();
    execv(Words[0], (char *[]){Words[0], "ratio", 0});
  } else if (!strcmp(What, "library")) {
    repeat(0.2, inThread);
    ((void (*)(void))dlsym(dlopen(Words[2], RTLD_LAZY), "work"))();
  } else if (!strcmp(What, "filter")) {
    work();
    for (int Byte; (Byte = getchar()) != EOF;)
      putchar(Byte);
    return 7;
  } else if (!strcmp(What, "crash")) {
    work();
    raise(SIGKILL);
  } else {
    serve();
  }
}
