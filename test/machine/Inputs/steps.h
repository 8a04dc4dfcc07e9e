// Calls that label a block, and leave a trace of the path taken.

#define STEP(name, number)                                                     \
  __attribute__((noinline)) void name(void) { trace = trace * 31 + number; }
#define KEEP __attribute__((noinline, disable_tail_calls))

#ifdef __cplusplus
extern "C"
#endif
int printf(const char *, ...);
static volatile unsigned trace;
