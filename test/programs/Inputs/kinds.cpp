// Exceptions through frames of every shape, and coroutines. All paths are run.

#include <coroutine>
#include <stdio.h>

#define KEEP extern "C" __attribute__((noinline, used))

extern "C" int mix(int value);

struct Guard {
  int id;
  ~Guard() { printf("~%d ", id); }
};

KEEP void touch(void *memory) { asm volatile("" : : "r"(memory) : "memory"); }
KEEP int thrower(int n) {
  if (n % 4 == 1)
    throw n;
  if (n % 4 == 2)
    throw 0.5 * n;
  return mix(n);
}

KEEP int cleanups(int n) {
  Guard outer{n};
  if (n % 3 == 0) {
    Guard inner{-n};
    return thrower(mix(n)) + thrower(n + 1);
  }
  return thrower(n);
}

KEEP int rethrows(int n) {
  try {
    return cleanups(n);
  } catch (double) {
    if (n & 8)
      throw;
    return thrower(n + 3);
  }
}

// Has a frame on some paths only, and values that live in saved registers.
KEEP int shrink_wrapped(int n) {
  if (n % 5 == 0)
    return n;
  int a = mix(n), b = mix(a), c = mix(b);
  if (a & 1)
    c += thrower(b) * mix(a);
  if (b & 2)
    a -= thrower(c) * mix(b);
  return a * b + c;
}

KEEP int many(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  return thrower(a + b + c + d + e + f + g + h + i + j);
}
KEEP int stack_arguments(int n) {
  Guard guard{n};
  if (n & 1)
    return many(n, 1, 2, 3, 4, 5, 6, 7, 8, n / 2);
  return n & 2 ? many(1, n, n, 4, 5, 6, 7, 8, 9, n / 4) + 1 : thrower(n / 4);
}

KEEP int realigned(int n) {
  alignas(64) char fixed[64];
  touch(fixed);
  if (n % 3)
    return n;
  touch(__builtin_alloca(n + 1));
  return thrower(n) + mix(n);
}

KEEP int huge_frame(int n) {
  if (n % 7 == 0)
    return n;
  char buffer[90000];
  touch(buffer);
  return n % 3 ? mix(n) + 1 : thrower(n) + thrower(n + 4);
}

// Equal cold parts, under different frames.
KEEP __attribute__((noreturn)) void fail(int a, int b, int c) { throw mix(a + b + c); }
#define FAILS_WITH_FRAME(name, size)                                           \
  KEEP int name(int n) {                                                       \
    char buffer[size];                                                         \
    touch(buffer);                                                             \
    if (n & 1)                                                                 \
      fail(1, 2, 3);                                                           \
    return n;                                                                  \
  }
FAILS_WITH_FRAME(small_frame, 16)
FAILS_WITH_FRAME(large_frame, 400)
FAILS_WITH_FRAME(large_frame_twin, 400)

struct Numbers {
  struct promise_type {
    int value;
    Numbers get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always(); }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
  ~Numbers() { handle.destroy(); }
};

__attribute__((noinline)) Numbers numbers(int n) {
  Guard guard{100 + n};
  for (int i = 0; i < n % 4; ++i)
    co_yield mix(i);
  if (n % 3 == 0)
    co_yield thrower(n);
}

KEEP int coroutine(int n) {
  Numbers source = numbers(n);
  int sum = 0;
  for (source.handle.resume(); !source.handle.done(); source.handle.resume())
    sum += source.handle.promise().value;
  return sum;
}

KEEP void run_cpp(int n) {
  int (*const kinds[])(int) = {
      rethrows,    shrink_wrapped, stack_arguments,  realigned, huge_frame,
      small_frame, large_frame,    large_frame_twin, coroutine};
  for (auto *kind : kinds) {
    try {
      printf("%d ", kind(n));
    } catch (int value) {
      printf("caught %d ", value);
    } catch (...) {
      printf("caught other ");
    }
  }
  puts("");
}
