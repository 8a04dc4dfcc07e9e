// Prints a digest of as many million steps as its argument asks for.
#include <stdio.h>
#include <stdlib.h>

unsigned step(unsigned state);

int main(int argc, char **argv) {
  unsigned state = 1;
  for (long left = atol(argv[argc - 1]) * 1000000; left > 0; --left)
    state = step(state);
  printf("%u\n", state);
}
