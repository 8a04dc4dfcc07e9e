// Calls first() and second() equally often, in ways that sampling gets wrong.

#include <pthread.h>
#include <string.h>
#include <time.h>

static _Thread_local volatile unsigned Sink;
// These leave the vector registers alone, so that values stay there across a call.
__attribute__((noinline, preserve_all)) void first(void) { Sink += 1; }
__attribute__((noinline, preserve_all)) void second(void) { Sink += 2; }

static void work(int Rounds) {
  for (int Round = 0; Round < Rounds; ++Round)
    Sink = Sink / 3 + Round;
}

static int hasRunFor(double Seconds) { return clock() > Seconds * CLOCKS_PER_SEC; }

#define AFTER(Instruction)                             \
  while (!hasRunFor(0.15))                             \
    for (int Round = 0; Round < 10000; ++Round) {      \
      const char *Text = "";                           \
      __asm__ volatile(Instruction : "+D"(Text) : : "cc"); \
      first(), work(100), second(), work(100);         \
    }

/// The limit stays in a vector register, so each comparison needs the real thread.
#define COMPARE(Value, Limit) ({ __asm__ volatile("" : "+x"(Value), "+x"(Limit)); Value < Limit; })

static void floatingArms(void) {
  for (double Value = 0, Limit = 0.5; !hasRunFor(0.15);)
    for (int Round = 0; Round < 10000; ++Round) {
      Value = 1 - Value;
      if (COMPARE(Value, Limit))
        first();
      else
        second();
      work(10);
    }
}

/// The phases run nearly the same instructions, but only the first needs stops.
static void floatingPhase(void) {
  for (double Value = 0, Limit = 0.5; !hasRunFor(0.2);) {
    for (int Round = 0; Round < 20000 && COMPARE(Value, Limit); ++Round)
      first(), work(5);
    for (int Round = 0; Round < 20000; ++Round)
      second(), work(5);
  }
}

static void stringPhase(void) {
  static char Text[100] = "The C library searches this with vector instructions.", Copy[100];
  char *volatile From = Text, *volatile To = Copy;
  while (!hasRunFor(0.2)) {
    for (int Round = 0; Round < 5000; ++Round)
      first(), Sink += strlen(strcpy(To, From)), work(30);
    for (int Round = 0; Round < 5000; ++Round)
      second(), work(38);
  }
}

static void *callOne(void *Second) {
  for (int Round = 0; Round < 20000; ++Round)
    Second ? second() : first(), work(20);
  return 0;
}

static void manyThreads(void) {
  pthread_t Threads[100];
  for (long At = 0; At < 100; ++At)
    pthread_create(&Threads[At], 0, callOne, (void *)(At % 2));
  for (int At = 0; At < 100; ++At)
    pthread_join(Threads[At], 0);
}

int main(int Count, char **Words) {
  if (!strcmp(Words[1], "idle")) {
    for (int Request = 0; Request < 1000; ++Request) {
      nanosleep(&(struct timespec){0, 1000000}, 0);
      for (int Round = 0; Round < 20; ++Round)
        Round < 10 ? first() : second(), work(50);
    }
  } else if (!strcmp(Words[1], "pause")) {
    AFTER("pause");
  } else if (!strcmp(Words[1], "refused")) {
    AFTER("scasb");
  } else if (!strcmp(Words[1], "floating-arms")) {
    floatingArms();
  } else if (!strcmp(Words[1], "floating-phase")) {
    floatingPhase();
  } else if (!strcmp(Words[1], "string-phase")) {
    stringPhase();
  } else if (!strcmp(Words[1], "threads")) {
    manyThreads();
  } else if (!strcmp(Words[1], "periodic")) {
    while (!hasRunFor(0.2)) {
      for (volatile int Round = 0; Round < 10000; ++Round)
        first();
      for (volatile int Round = 0; Round < 10000; ++Round)
        second();
    }
  } else {
    for (long double Value = 1.5; !hasRunFor(0.3);) {
      for (int Round = 0; Round < 100000; ++Round) {
        __asm__ volatile("fsin; fcos" : "+t"(Value));
        first();
      }
      for (int Round = 0; Round < 100000; ++Round)
        second();
    }
  }
}
