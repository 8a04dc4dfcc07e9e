// WORK stirs `x`, in more code than LLVM inlines or imports without a guide.
extern volatile unsigned sink;
#define STEP(n) if ((x >> n) % (n + 3) == 1) { sink = x; x ^= n * 77 + 5; }
#define STEPS(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3) STEP(n + 4)
#define WORK STEPS(0) STEPS(5) STEPS(10) STEPS(15) STEPS(20) STEPS(25)
#define NOINLINE __attribute__((noinline))
