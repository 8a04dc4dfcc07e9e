#include <stdlib.h>

unsigned stride = 3;

static unsigned forward(unsigned x) { return x + stride++; }
unsigned (*volatile chosen)(unsigned) = forward;

__attribute__((constructor)) static void choose(void) {
  if (getenv("STRIDE"))
    stride = atoi(getenv("STRIDE"));
}
