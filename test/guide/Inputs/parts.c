#define TWICE(code) code code
#define STIR(factor) TWICE(TWICE(TWICE(TWICE(TWICE(state = (state ^ sink) * factor + 1;)))))

volatile unsigned sink;

unsigned mix(unsigned state) {
  // After this effect there can be no restart, so no call of `mix` need remain.
  (void)sink;
  if (state != 0)
    return state * 5 + 3;
  STIR(33)
  return state;
}

unsigned rare(unsigned state) {
  if (state != 0)
    return state * 9 + 7;
  STIR(77)
  return state;
}

__attribute__((noinline)) unsigned dispatch(unsigned kind) {
#ifdef EDITED
  if (sink == 12345)
    sink = 0;
#endif
  switch (kind) {
  case 0: return sink + 5;
  case 1: return sink * 9;
  case 2: return sink ^ 11;
  case 3: return sink >> 2;
  case 4: return sink | 64;
  case 5: return ++sink;
  case 6: return sink & 15;
  default: return 0;
  }
}
