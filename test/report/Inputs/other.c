// A namesake of a function in program.cpp.
static volatile int total;
__attribute__((noinline)) static void twin(void) { total += 11; }
void other_file(void) { twin(), twin(), ++total; }
