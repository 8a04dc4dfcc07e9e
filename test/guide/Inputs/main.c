// `mix` and `rare` are alike, and too large to import or inline without a guide.
#include <stdio.h>

unsigned mix(unsigned state), rare(unsigned state), dispatch(unsigned kind);

int main(int argc, char **argv) {
  unsigned state = 1;
  for (unsigned round = 0; round < 20000; ++round) {
    state = mix(state) + dispatch(round % 64 ? 3 : round / 64 % 8);
    if (argc > 1)
      state = rare(state);
  }
  printf("%u\n", state);
}
