// blocking ROUNDS [HABIT...]: makes each kind of blocking call that many times,
// and lists the distinct results of each. Undisturbed, the list never varies.
// With 0 rounds it says "ready", and goes on until its input ends.

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { Size = 1 << 19, Piece = 100, Pieces = 3, FileLimit = 2 * Size };
static char Data[Size];
static const struct timespec Moment = {0, 30000};
static struct iovec Halves[] = {{Data, Size / 2}, {Data + Size / 2, Size / 2}};

__attribute__((noinline)) void work(void) {
  for (volatile int Round = 0; Round < 20000; ++Round)
    ;
}

static void start(void *(*Body)(void *), long Argument) {
  pthread_t Thread;
  pthread_create(&Thread, 0, Body, (void *)Argument);
  pthread_detach(Thread);
}

// ---- The other ends ----

static int Pipe[2], Stream[2], Fed[2], Datagrams[2], LowWater[2], Staging[2];
static int Requests[2], Source, Target, Random, Timer, Epoll, Listener;
static struct sockaddr_in Address = {AF_INET};

static void *drain(void *Descriptor) {
  char Sink[1 << 16];
  while (read((long)Descriptor, Sink, sizeof Sink) > 0)
    ;
  return 0;
}

/// Sends slowly to each descriptor that it is asked to, or hangs up on it.
static void *serve(void *Unused) {
  for (int Peer; read(Requests[0], &Peer, sizeof Peer) > 0;) {
    if (Peer < 0) {
      char Byte;
      read(-Peer, &Byte, 1);
      close(-Peer);
      continue;
    }
    for (int Sent = 0; Sent < Pieces; ++Sent) {
      nanosleep(&Moment, 0);
      write(Peer, Data, Piece);
    }
  }
  return Unused;
}

static void ask(int Peer) { write(Requests[1], &Peer, sizeof Peer); }

static void setUp(void) {
  pipe(Pipe), pipe(Staging), pipe(Requests);
  fcntl(Staging[1], F_SETPIPE_SZ, Size);
  socketpair(AF_UNIX, SOCK_STREAM, 0, Stream);
  socketpair(AF_UNIX, SOCK_STREAM, 0, Fed);
  socketpair(AF_UNIX, SOCK_STREAM, 0, LowWater);
  socketpair(AF_UNIX, SOCK_DGRAM, 0, Datagrams);
  setsockopt(LowWater[0], SOL_SOCKET, SO_RCVLOWAT, &(int){Piece * Pieces}, sizeof(int));
  setsockopt(Fed[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){1000}, sizeof(struct timeval));
  Source = memfd_create("source", 0), Target = memfd_create("target", 0);
  write(Source, Data, Size);
  Random = open("/dev/urandom", O_RDONLY);
  Timer = timerfd_create(CLOCK_MONOTONIC, 0), Epoll = epoll_create1(0);
  epoll_ctl(Epoll, EPOLL_CTL_ADD, Timer, &(struct epoll_event){EPOLLIN});
  Listener = socket(AF_INET, SOCK_STREAM, 0);
  Address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t Length = sizeof Address;
  bind(Listener, (void *)&Address, Length), listen(Listener, 1);
  getsockname(Listener, (void *)&Address, &Length);
  start(drain, Pipe[0]), start(drain, Stream[0]), start(serve, 0);
}

// ---- Calls that wait ----

static void setTimer(void) { timerfd_settime(Timer, 0, &(struct itimerspec){.it_value = Moment}, 0); }

static long inNanosleep(void) { return nanosleep(&Moment, 0); }
static long inSelect(void) { return select(0, 0, 0, 0, &(struct timeval){0, 30}); }
static long inFutex(void) { return syscall(SYS_futex, &(int){0}, FUTEX_WAIT, 0, &Moment); }
static long inSigtimedwait(void) { return sigtimedwait(&(sigset_t){0}, 0, &Moment); }
static long inRead(void) { return setTimer(), read(Timer, &(long){0}, sizeof(long)); }
static long inPoll(void) { return setTimer(), poll(&(struct pollfd){Timer, POLLIN}, 1, 1000000); }
static long inEpoll(void) { return setTimer(), epoll_wait(Epoll, &(struct epoll_event){0}, 1, -1); }
static long inEpollWithMask(void) {
  return setTimer(), epoll_pwait(Epoll, &(struct epoll_event){0}, 1, -1, &(sigset_t){0});
}

// ---- Calls that move data ----

static long inWrite(void) { return write(Pipe[1], Data, Size); }
static long inWritev(void) { return writev(Pipe[1], Halves, 2); }
static long inPwritev2(void) { return pwritev2(Pipe[1], Halves, 2, -1, 0); }
static long inSendmsg(void) { return sendmsg(Stream[1], &(struct msghdr){.msg_iov = Halves, .msg_iovlen = 2}, 0); }
static long inSendfile(void) { return sendfile(Stream[1], Source, &(off_t){0}, Size); }
static long inCopyRange(void) { return copy_file_range(Source, &(off_t){0}, Target, &(off_t){0}, Size, 0); }
static long inGetrandom(void) { return getrandom(Data, 1 << 16, 0); }
static long inRandomDevice(void) { return readv(Random, &(struct iovec){Data, 1 << 16}, 1); }
static long inSplice(void) {
  long Moved = splice(Staging[0], 0, Stream[1], 0, write(Staging[1], Data, Size), 0);
  if (Moved != Size)
    read(Staging[0], Data, Size);
  return Moved;
}

/// Takes what a short call left, so that the next round starts afresh.
static long finish(int Descriptor, long Received) {
  for (long Done = Received > 0 ? Received : 0; Done < Piece * Pieces;)
    Done += recv(Descriptor, Data, Piece * Pieces - Done, 0);
  return Received;
}
static long inWaitAll(void) { return ask(Fed[1]), finish(Fed[0], recv(Fed[0], Data, Piece * Pieces, MSG_WAITALL)); }
static long inLowWater(void) { return ask(LowWater[1]), finish(LowWater[0], read(LowWater[0], Data, Piece * Pieces)); }
static long inRecvmmsg(void) {
  struct mmsghdr Messages[Pieces] = {0};
  for (int At = 0; At < Pieces; ++At)
    Messages[At].msg_hdr = (struct msghdr){.msg_iov = Halves, .msg_iovlen = 1};
  ask(Datagrams[1]);
  return recvmmsg(Datagrams[0], Messages, Pieces, 0, 0);
}

/// How many completions there are after submitting a timeout and waiting for it.
static long inUring(void) {
  static struct io_uring_params Layout;
  static char *Rings;
  static struct io_uring_sqe *Entry;
  static int Ring;
  if (!Ring) {
    Ring = syscall(SYS_io_uring_setup, 1, &Layout);
    Rings = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, Ring, IORING_OFF_SQ_RING);
    Entry = mmap(0, sizeof *Entry, PROT_READ | PROT_WRITE, MAP_SHARED, Ring, IORING_OFF_SQES);
  }
  if (Ring < 0)
    return errno = ENOSYS, -1;
  _Atomic unsigned *Head = (void *)(Rings + Layout.cq_off.head), *Tail = (void *)(Rings + Layout.cq_off.tail);
  *Entry = (struct io_uring_sqe){.opcode = IORING_OP_TIMEOUT, .addr = (long)&Moment, .len = 1};
  ++*(_Atomic unsigned *)(Rings + Layout.sq_off.tail);
  syscall(SYS_io_uring_enter, Ring, 1, 1, IORING_ENTER_GETEVENTS, 0, 0);
  long Completed = *Tail - *Head;
  *Head = *Tail;
  return Completed;
}

// ---- Calls that are short for a reason, and must not be made again ----

/// Another write would raise SIGXFSZ.
static long atFileLimit(void) { return lseek(Target, FileLimit - Piece, SEEK_SET), write(Target, Data, 2 * Piece); }

/// Another write would raise SIGPIPE.
static long atHangUp(void) {
  int Ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, Ends);
  ask(-Ends[0]);
  long Sent = write(Ends[1], Data, Size);
  close(Ends[1]);
  return Sent > 0 && Sent < Size;
}

/// Another receive would use up the error.
static long atReset(void) {
  int Client = socket(AF_INET, SOCK_STREAM, 0);
  connect(Client, (void *)&Address, sizeof Address);
  int Server = accept(Listener, 0, 0);
  write(Client, Data, Piece);
  setsockopt(Client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
  close(Client);
  long Received;
  while ((Received = recv(Server, Data, 2 * Piece, MSG_WAITALL)) > 0)
    ;
  int Cause = errno;
  close(Server);
  return errno = Cause, Received;
}

#define KIND(Call) {#Call, Call}
enum {  MostResults = 8 };
static struct Kind {
  const char *Name;
  long (*Call)(void);
  long Results[MostResults];
  int Distinct;
} Kinds[] = {KIND(inNanosleep), KIND(inSelect),    KIND(inFutex),     KIND(inSigtimedwait),  KIND(inRead),
             KIND(inPoll),      KIND(inEpoll),     KIND(inEpollWithMask), KIND(inWrite),     KIND(inWritev),
             KIND(inPwritev2),  KIND(inSendmsg),   KIND(inSendfile),  KIND(inCopyRange),     KIND(inGetrandom),
             KIND(inRandomDevice), KIND(inSplice), KIND(inWaitAll),   KIND(inLowWater),      KIND(inRecvmmsg),
             KIND(inUring),     KIND(atFileLimit), KIND(atHangUp),    KIND(atReset)};
static struct Kind *First = Kinds, *End = Kinds + sizeof Kinds / sizeof *Kinds;

static void try(struct Kind *Next) {
  work();
  long Result = Next->Call();
  if (Result < 0)
    Result = -errno;
  for (int At = 0; At < Next->Distinct; ++At)
    if (Next->Results[At] == Result)
      return;
  if (Next->Distinct < MostResults)
    Next->Results[Next->Distinct++] = Result;
}

// ---- Habits ----

static _Atomic int Handled;
static void count(int Signal) { ++Handled; }

/// restart_syscall is what the kernel would make of an interrupted sleep, and
/// sendto what a repair might make of the rest of a sendmsg.
static void forbidUnusedCalls(void) {
  struct sock_filter Rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_restart_syscall, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sendto, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){5, Rules});
}

static void *pester(void *Thread) {
  for (int Turn = 0;; ++Turn) {
    nanosleep(&(struct timespec){0, 300000}, 0);
    tgkill(getpid(), (long)Thread, Turn % 2 ? SIGUSR2 : SIGCHLD);
  }
}

static void adopt(const char *Habit) {
  sigset_t Blocked;
  sigemptyset(&Blocked);
  if (!strcmp(Habit, "handles")) {
    for (int Signal = 1; Signal <= SIGRTMAX; ++Signal)
      if (Signal != SIGALRM)
        signal(Signal, count);
  } else if (!strcmp(Habit, "blocks-all")) {
    sigfillset(&Blocked);
  } else if (!strcmp(Habit, "seccomp")) {
    forbidUnusedCalls();
  } else if (!strcmp(Habit, "ignores")) {
    signal(SIGUSR2, SIG_IGN);
    start(pester, gettid());
  } else {
    abort();
  }
  sigprocmask(SIG_BLOCK, &Blocked, 0);
}

int main(int Count, char **Words) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  alarm(300);
  for (int At = 2; At < Count; ++At)
    adopt(Words[At]);
  setUp();
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){FileLimit, FileLimit});

  int Rounds = atoi(Words[1]);
  if (Rounds == 0)
    puts("ready"), fflush(stdout);
  for (int Round = 0; Rounds ? Round < Rounds : poll(&(struct pollfd){0, POLLIN}, 1, 0) <= 0; ++Round)
    for (struct Kind *Next = First; Next != End; ++Next)
      try(Next);

  for (struct Kind *Next = First; Next != End; ++Next) {
    printf("%s:", Next->Name);
    for (int At = 0; At < Next->Distinct; ++At)
      printf(" %ld", Next->Results[At]);
    puts("");
  }
  sigset_t Pending = {0};
  sigpending(&Pending);
  printf("handled %d, pending %d\n", Handled, !sigisemptyset(&Pending));
}
