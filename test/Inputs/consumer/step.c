#include <stdio.h>

__attribute__((noinline)) unsigned step(unsigned state) {
  if (state == 0)
    return fprintf(stderr, "stuck at %u\n", state);
  state ^= state << 13;
  state ^= state >> 17;
  return state ^ state << 5;
}
