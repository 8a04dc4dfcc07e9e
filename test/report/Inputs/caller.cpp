// A guide promotes the indirect call to `usual`, and inlines `mix` from mix.cpp.
unsigned mix(unsigned state);
volatile unsigned sink;

__attribute__((noinline)) unsigned usual(unsigned state) { return state + sink; }
__attribute__((noinline)) unsigned seldom(unsigned state) { return state ^ sink; }
unsigned (*volatile steps[])(unsigned) = {usual, seldom};

int main() {
  unsigned state = 1;
#pragma nounroll
  for (unsigned round = 0; round < 20000; ++round)
    state = steps[round % 100 == 0](mix(state));
  sink = state;
}
