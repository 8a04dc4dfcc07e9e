#include <stdio.h>

// Inside the linker, these are known to be the program's own.
extern unsigned total, turns;
extern unsigned (*volatile chosen)(unsigned);
unsigned mix(unsigned), rare(unsigned);
void tally(unsigned);
const char *title(void), *unit(void);

int main(int argc, char **argv) {
  unsigned state = 1;
  for (unsigned round = 0; round < turns; ++round) {
    state = chosen(mix(state));
    tally(state);
    if (argc > 1)
      state = rare(state);
  }
  printf("%s %u %u %s\n", title(), state, total, unit());
}
