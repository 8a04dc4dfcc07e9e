unsigned total, turns = 20000;

void tally(unsigned amount) { total += amount & 7; }
const char *title(void) { return "state"; }
