// Fails if a signal is lost, repeated or out of order.

#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Signals = 3000 };
static volatile int Caught, Traps;

static void spin(int Count) {
  for (volatile int Round = 0; Round < Count; ++Round)
    ;
}

static void onQueued(int Signal, siginfo_t *Info, void *Context) {
  if (Info->si_value.sival_int != Caught++)
    abort();
  spin(3000);
}

static void onTrap(int Signal) { ++Traps; }

int main(void) {
  sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = onQueued, .sa_flags = SA_SIGINFO | SA_RESTART}, 0);
  signal(SIGTRAP, onTrap);
  if (fork() == 0) {
    for (int Number = 0; Number < Signals; spin(20000))
      Number += sigqueue(getppid(), SIGRTMIN, (union sigval){Number}) == 0;
    _exit(0);
  }
  int Raised = 0;
  for (; waitpid(-1, 0, WNOHANG) == 0; ++Raised) {
    spin(3000);
    __asm__ volatile("int3");
  }
  if (Caught != Signals || Traps != Raised)
    abort();
  puts("undisturbed");
}
