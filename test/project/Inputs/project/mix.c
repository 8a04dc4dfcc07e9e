#include "mix.h"
#include <stdio.h>

__attribute__((noinline)) unsigned mix(unsigned state) {
  if (state == 0)
    return fprintf(stderr, "nothing to mix in %u\n", state);
  return state * MULTIPLIER;
}
