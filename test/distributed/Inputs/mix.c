#include "work.h"

volatile unsigned sink;
extern unsigned turns, stride;

// Too large to import without a guide.
unsigned mix(unsigned x) {
  WORK return x + stride;
}

unsigned rare(unsigned x) {
  WORK WORK WORK turns -= x & 1;
  return x;
}

static const char *name_of_unit(void) { return "points"; }
const char *unit(void) __attribute__((alias("name_of_unit")));
