// "Compiles" `-c SOURCE -o OUTPUT`, the last four words, to a slow digest.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

__attribute__((noinline)) unsigned mix(unsigned State, int Byte) {
  if (Byte == 0)
    std::exit(std::fprintf(stderr, "not text, after %u\n", State));
  for (int Round = 0; Round < 8000; ++Round)
    State = (State >> 7 ^ State) * 31 + Byte;
  return State;
}

int main(int Count, char **Words) {
  if (Count == 2) // The only lone option is -print-resource-dir.
    return std::puts("headers") == EOF;
  if (std::getenv("STAND_IN_FAILS"))
    return 1;
  unsigned State = std::getenv("STAND_IN_DIFFERS") ? getpid() : 0;
  std::FILE *Source = std::fopen(Words[Count - 3], "r");
  for (int Byte; (Byte = std::fgetc(Source)) != EOF;)
    State = mix(State, Byte);
  const char *Output = Words[Count - 1];
  std::fprintf(std::strcmp(Output, "-") ? std::fopen(Output, "w") : stdout,
               "%u\n", State);
}
