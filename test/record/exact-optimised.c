// An optimised binary's switch is counted, though most of its cases never ran.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang -O2 -flto=thin -fPIE -c %s -o app.o
// RUN: clang -flto=thin -pie app.o $(hotweave flags) -o base
// RUN: hotweave record --mode exact -o first.hwp -- ./base > expected
// RUN: clang -flto=thin -pie app.o -o relinked \
// RUN:   $(hotweave flags --profile first.hwp --emit-relocs)
// RUN: hotweave record --mode exact -o next.fdata -- ./relinked 2> log \
// RUN:   | diff expected -
// RUN: not grep llvm-bolt log
// RUN: %calls next.fdata often/1=300 rarely/1=100

// With the cases split off, the loss is reported.
// RUN: clang -flto=thin -pie app.o -o split $(hotweave flags --profile first.hwp \
// RUN:   --emit-relocs --plugin-option=-hotweave-split=true)
// RUN: hotweave record --mode exact -o next.fdata -- ./split 2>&1 | FileCheck %s
// CHECK-DAG: could not count branches in 1 of the functions that ran, such as 'dispatch'
// CHECK-DAG: warning: llvm-bolt may skip or miscount split functions, and './split' has 1;

#include <stdio.h>

volatile int total, rounds = 400, cases[] = {0, 0, 1, 0};

__attribute__((noinline)) void often(int step) { total += step; }
__attribute__((noinline)) void rarely(int step) { total -= step; }
__attribute__((noinline)) void never(int step) { total ^= step; }

__attribute__((noinline)) void dispatch(int round) {
  switch (cases[round % 4]) {
  case 0: often(round); break;
  case 1: rarely(round); break;
  case 2: never(round); total += 2; break;
  case 3: never(total); total *= 3; break;
  case 4: total /= round; never(4); break;
  case 5: total %= round; never(5); total -= 7; break;
  }
  if (rounds == 1)
    printf("%d of %d\n", round, total);
}

int main(void) {
  for (int round = 0; round < rounds; ++round)
    dispatch(round);
  printf("%d\n", total);
}
