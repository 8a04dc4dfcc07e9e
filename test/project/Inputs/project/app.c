// Prints a digest of as many million steps as its argument asks for. The work
// is shared between a static and a shared library.
#include <stdio.h>
#include <stdlib.h>

unsigned mix(unsigned state), step(unsigned state);

int main(int argc, char **argv) {
  unsigned state = 1;
  for (long left = atol(argv[argc - 1]) * 1000000; left > 0; --left)
    state = mix(step(state));
  printf("%u\n", state);
}
