// Calls first() and second() equally often, in ways that sampling gets wrong.

#include <string.h>
#include <time.h>

static volatile unsigned Sink;
__attribute__((noinline)) void first(void) { Sink += 1; }
__attribute__((noinline)) void second(void) { Sink += 2; }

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

int main(int Count, char **Words) {
  if (!strcmp(Words[1], "idle")) {
    for (int Request = 0; Request < 1000; ++Request) {
      nanosleep(&(struct timespec){0, 1000000}, 0);
      first(), work(1000), second(), work(1000);
    }
  } else if (!strcmp(Words[1], "pause")) {
    AFTER("pause");
  } else if (!strcmp(Words[1], "refused")) {
    AFTER("scasb");
  } else if (!strcmp(Words[1], "periodic")) {
    while (!hasRunFor(0.2)) {
      for (volatile int Round = 0; Round < 10000; ++Round)
        first();
      for (volatile int Round = 0; Round < 10000; ++Round)
        second();
    }
  } else {
    for (long double Value = 1.5; !hasRunFor(0.8);) {
      for (int Round = 0; Round < 100000; ++Round) {
        __asm__ volatile("fsin; fcos" : "+t"(Value));
        first();
      }
      for (int Round = 0; Round < 100000; ++Round)
        second();
    }
  }
}
