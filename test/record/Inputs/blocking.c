// Fails if a system call or a signal shows that the program was ever stopped.

#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(Condition) \
  if (!(Condition))      \
  fprintf(stderr, "line %d: %s (%m)\n", __LINE__, #Condition), _exit(1)

enum { Size = 1 << 20, Rounds = 200, Signals = 3000 };
static char Sent[Size], Received[Size];
static int Pipe[2], Socket[2];

static void spin(int Count) {
  for (volatile int Round = 0; Round < Count; ++Round)
    ;
}

static void timeouts(void) {
  int Poll = epoll_create1(0);
  sigset_t None;
  sigemptyset(&None);
  struct epoll_event Event;
  for (int Round = 0; Round < 1500; ++Round) {
    spin(5000);
    CHECK(sigtimedwait(&None, 0, &(struct timespec){0, 20000}) < 0 && errno == EAGAIN);
    CHECK(Round % 10 || epoll_wait(Poll, &Event, 1, 1) == 0);
  }
}

static void *receive(void *Unused) {
  for (int Round = 0; Round < Rounds; ++Round) {
    memset(Received, 0, Size);
    for (ssize_t Done = 0, Part; Done < Size; Done += Part)
      CHECK((Part = read(Pipe[0], Received + Done, Size - Done)) > 0);
    CHECK(!memcmp(Sent, Received, Size));
    memset(Received, 0, Size);
    struct iovec Halves[] = {{Received, Size / 2}, {Received + Size / 2, Size / 2}};
    struct msghdr Message = {.msg_iov = Halves, .msg_iovlen = 2};
    CHECK((Round % 2 ? recv(Socket[0], Received, Size, MSG_WAITALL)
                     : recvmsg(Socket[0], &Message, MSG_WAITALL)) == Size);
    CHECK(!memcmp(Sent, Received, Size));
  }
  return Unused;
}

static void transfers(void) {
  for (int Round = 0; Round < 20; ++Round)
    CHECK(getrandom(Sent, Size, 0) == Size);
  CHECK(!pipe(Pipe) && !socketpair(AF_UNIX, SOCK_STREAM, 0, Socket));
  pthread_t Receiver;
  pthread_create(&Receiver, 0, receive, 0);
  struct iovec Parts[] = {{Sent, 100000}, {0, 0}, {Sent + 100000, Size - 100000}};
  struct msghdr Message = {.msg_iov = Parts, .msg_iovlen = 3};
  for (int Round = 0; Round < Rounds; ++Round) {
    CHECK((Round % 2 ? write(Pipe[1], Sent, Size) : writev(Pipe[1], Parts, 3)) == Size);
    CHECK((Round % 3 ? send(Socket[1], Sent, Size, 0) : sendmsg(Socket[1], &Message, 0)) == Size);
  }
  pthread_join(Receiver, 0);
}

static volatile int Caught, Traps;
static void onQueued(int Signal, siginfo_t *Info, void *Context) {
  CHECK(Info->si_value.sival_int == Caught++);
  spin(3000);
}
static void onTrap(int Signal) { ++Traps; }

static void signals(void) {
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
  CHECK(Caught == Signals && Traps == Raised);
}

int main(void) {
  timeouts();
  transfers();
  signals();
  puts("undisturbed");
}
