// Interpreters that differ in what they do before each operation.
#include <cstdio>
#include <vector>

volatile unsigned sink;
__attribute__((noinline)) void note(unsigned x) { sink = x; }
__attribute__((noinline)) void check(unsigned x) { if (x % 4 == 0) throw x; }

#define MACHINE(name, before)                                                 \
  extern "C" __attribute__((noinline)) unsigned name(const char *next, unsigned x) { \
    for (;;) {                                                                \
      before;                                                                 \
      switch (*next++) {                                                      \
      case 0: return x;                                                       \
      case 1: note(x); x += 7; break;                                         \
      case 2: x ^= x >> 3; break;                                             \
      case 3: x *= 2654435761U; break;                                        \
      case 4: x = x % 3 ? sink + x : x / 5 + 11; break;                       \
      case 5: sink = x -= *next; break;                                       \
      case 6: x = x << 9 | x >> 23; break;                                    \
      case 7: try { check(x); } catch (unsigned y) { x = y / 4 + 1; } break;  \
      case 8: x = ~x; break;                                                  \
      }                                                                       \
    }                                                                         \
  }
MACHINE(plain, )
MACHINE(forked, if (x & 16) sink = x)
MACHINE(calling, note(x))
MACHINE(labelled, asm volatile(".LonlyOnce: nop"))
MACHINE(idle, ++x)

int main(int count, char **) {
  std::vector<char> program;
  for (unsigned state = 1; program.size() < 20000; state = state * 1103515245 + 12345)
    program.push_back(1 + (state >> 16) % (count > 1 ? 10 : 6));
  program.push_back(0);
  for (auto machine : {plain, forked, calling, labelled})
    printf("%u\n", machine(program.data(), 1));
  if (count > 1)
    printf("%u\n", idle(program.data(), 1));
}
