// One function for each kind of control flow that C has. All paths are run.

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#define KEEP __attribute__((noinline, used))

static unsigned long state;
KEEP int mix(int value) { return (state = state * 31 + value) % 1009; }

KEEP int jump_table(int n) {
  switch (n % 9) {
  case 0: return mix(n) + 1;
  case 1: mix(7); // falls through
  case 2: return mix(n * 3) * 2;
  case 3: return mix(mix(n)) - 3;
  case 4: return 44;
  case 5: return mix(-n) ^ 5;
  case 6: return mix(n + 6) / 3;
  case 7: case 8: return mix(n << 2) | 8;
  default: __builtin_unreachable();
  }
}

KEEP int computed_goto(int n) {
  static const void *const steps[] = {&&add, &&twice, &&done};
  int sum = 0;
next:
  if (n % 7 == 3)
    sum += mix(mix(sum) + 9);
  goto *steps[n <= 0 ? 2 : n & 1];
add: sum += mix(n); n -= 3; goto next;
twice: sum += 2 * mix(sum); n -= 1; goto next;
done: return sum;
}

KEEP int label_offsets(int n) {
  static const int offsets[] = {0, &&second - &&first, &&third - &&first};
  goto *(&&first + offsets[n % 3]);
first: n += mix(1);
second: n += mix(n);
third: return n + mix(3);
}

KEEP int asm_goto(int n) {
  int out = n;
#ifdef __x86_64__
  asm goto("add $3, %0; test $1, %0; jnz %l[odd]" : "+r"(out) : : "cc" : odd);
#else
  asm goto("add %w0, %w0, 3; tst %w0, 1; b.ne %l[odd]" : "+r"(out) : : "cc" : odd);
#endif
  if (out % 6 == 0)
    return mix(mix(out) + 1) + 1;
  return mix(out) + 2;
odd:
  return n % 4 ? mix(mix(-out) * 5) + 3 : out;
}

static jmp_buf resume;
KEEP void leap(int n) {
  if (n % 3 == 1)
    longjmp(resume, mix(n) + 1);
}

KEEP int set_jump(int n) {
  volatile int stage = 0;
  if (n % 5 == 0)
    return 0;
  if (setjmp(resume))
    return stage + mix(stage);
  stage = mix(n);
  leap(n);
  return -stage;
}

KEEP int tail_call(int n) {
  if (n & 1)
    return mix(n);
  if (n & 2)
    return jump_table(mix(n) + n);
  return (n & 4 ? asm_goto : label_offsets)(n + 1);
}

// Deep enough to overflow the stack unless each call is a jump.
#ifndef DEPTH
#define DEPTH 2000000
#endif
static int must_tail_odd(int n, int sum);
KEEP static int must_tail(int n, int sum) {
  if (n <= 0)
    return sum;
  if (n % 4096 == 0)
    __attribute__((musttail)) return must_tail_odd(n - 1, mix(sum) + mix(n));
  __attribute__((musttail)) return must_tail_odd(n - 1, sum ^ n);
}
KEEP static int must_tail_odd(int n, int sum) {
  __attribute__((musttail)) return must_tail(n - 1, sum + 1);
}

// On x86, each of these tests is two jumps.
KEEP int unordered(double a, double b) {
  int n = 0;
  if (a == b)
    n = mix(1) + mix(2);
  if (a != b * 2)
    n += mix(n) * mix(3);
  return n + 1;
}

KEEP int leaf_with_locals(int n) {
  volatile int slots[6] = {1, 2, 3, 4, 5, 6};
  for (int i = 0; i < n % 6; ++i)
    if (slots[i] & 1)
      slots[5 - i] += n * slots[i];
  return slots[5] + slots[3];
}

KEEP int variadic(int count, ...) {
  va_list rest;
  va_start(rest, count);
  int sum = 0;
  while (count--)
    sum += count & 1 ? mix(va_arg(rest, double)) : mix(va_arg(rest, int));
  va_end(rest);
  return sum;
}

KEEP __attribute__((section("own_code"))) int own_section(int n) {
  return n % 3 ? n : mix(mix(n) + 2) + 1;
}
extern const char __start_own_code[], __stop_own_code[];

KEEP __attribute__((optnone)) int not_optimised(int n) {
  return n % 3 ? n : mix(mix(n) + 4) + 1;
}

int never_used(int n) { return n % 3 ? n : mix(mix(n) + 6) + 1; }

void run_cpp(int n);

int main(void) {
  for (int n = 0; n < 36; ++n) {
    int (*const kinds[])(int) = {
        jump_table, computed_goto,    label_offsets, asm_goto,     set_jump,
        tail_call,  leaf_with_locals, own_section,   not_optimised};
    for (unsigned i = 0; i < sizeof kinds / sizeof *kinds; ++i)
      printf("%d ", kinds[i](n));
    printf("%d ", unordered(n % 5 ? n % 3 : __builtin_nan(""), n % 2));
    printf("%d\n", variadic(n % 2 * 2 + 1, n, 2.5, 3));
    run_cpp(n);
  }
  printf("%d\n", must_tail(DEPTH, 0));
  printf("own section: %d\n", __stop_own_code - __start_own_code > 0);
  printf("done %lu\n", state);
}
