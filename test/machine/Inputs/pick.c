#include "steps.h"

STEP(first, 1)
STEP(second, 2)
STEP(third, 3)
STEP(fourth, 4)
STEP(fifth, 5)
STEP(last, 6)

KEEP static void pick(int n) {
  switch (n) {
  case 0: first(); break;
  case 1: second(); break;
  case 2: third(); break;
  case 3: fourth(); break;
  case 4: fifth(); break;
  }
  last();
}

KEEP void spin(int n) {
#pragma nounroll
  do
    first();
  while (--n > 0);
}

int main(int argc, char **argv) {
  for (int n = 0; n < 7 * argc; ++n)
    pick(n);
  spin(argc * 3);
  printf("%u\n", trace);
}
