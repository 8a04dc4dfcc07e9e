// Spends its time on the kind of work that its argument names.

#include <cstdlib>
#include <ctime>
#include <set>
#include <sys/mman.h>

static volatile unsigned Sink;
static void *volatile Blocks[512];
static std::set<int> Numbers;

static void work(char Kind, unsigned Step) {
  constexpr size_t Mapped = 1 << 20;
  if (Kind == 'a') {
    // These are too large for glibc's thread cache, so its static functions
    // run.
    unsigned Slot = Step * 2654435761u >> 23;
    free(Blocks[Slot]);
    Blocks[Slot] = malloc(1100 + Step % 3000);
  } else if (Kind == 'c') {
    for (int Number : Numbers)
      Sink = Number;
  } else if (Kind == 'l') {
    Sink = strtod("3.14159265358979323846e100", nullptr) > Step;
  } else if (Kind == 'f' && Step % 16 == 0) {
    auto *Pages = (char *)mmap(nullptr, Mapped, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t Offset = 0; Offset < Mapped; Offset += 4096)
      Pages[Offset] = 1;
    munmap(Pages, Mapped);
  }
  for (int Turn = 0; Turn < (Kind == 'f'   ? 10000
                             : Kind == 'o' ? 500
                                           : 2);
       ++Turn)
    if (Sink % 3)
      Sink = Sink + Turn;
    else
      Sink = Step;
}

int main(int, char **Arguments) {
  for (int Number = 0; Number < 100; ++Number)
    Numbers.insert(Number);
  for (unsigned Step = 0; Step % 256 || clock() < CLOCKS_PER_SEC * 0.4; ++Step)
    work(Arguments[1][0], Step);
}
