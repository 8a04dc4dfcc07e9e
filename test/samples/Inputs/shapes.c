int atoi(const char *), printf(const char *, ...);

#define KEEP __attribute__((noinline))
#define STIR(n) total = total * n + 1;
#define STIR8(n) STIR(n) STIR(3) STIR(5) STIR(7) STIR(9) STIR(n) STIR(3) STIR(5)

static volatile unsigned total;

KEEP void usual(void) { STIR8(11) }
KEEP void unusual(void) { STIR8(13) }
KEEP void never(void) { STIR8(17) }
void (*volatile handlers[])(void) = {usual, unusual};

// Too large to inline, unless a profile says that the call is hot.
void large(void) { STIR8(19) STIR8(21) STIR8(23) STIR8(25) STIR8(27) STIR8(29) }

static inline void choose(int round) {
  if (round % 4)
    total += 3;
  else
    unusual();
}

KEEP void work(int round) {
  choose(round);
  handlers[round % 10 == 0]();
  large();
  if (round < 0)
    never();
}

int main(int count, char **words) {
  for (int round = atoi(words[1]); round > 0; --round)
    work(round);
  printf("%u\n", total);
}
