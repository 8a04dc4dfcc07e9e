#include <stdio.h>

__attribute__((noinline)) static unsigned choose(unsigned state, int verbose) {
  if (verbose)
    printf("%u %u\n", state, state % 7);
  switch (state % 8) {
  case 0:
    return state / 3 + 1;
  case 5:
    return state * 9 + 2;
  default:
    return state * 1664525 + 1013904223;
  }
}

int main(int argc, char **argv) {
  unsigned state = 1;
  for (int round = 0; round < 2000; ++round)
    state = choose(state + round, argc > 1);
  printf("%u\n", state);
}
