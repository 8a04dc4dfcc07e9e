#include "store.h"
#include <stdlib.h>
#include <string.h>

static unsigned long digest;

unsigned long checksum(unsigned long sum, unsigned char byte);

static void add_to_digest(const char *key, long value) {
  for (digest += value; *key; ++key)
    digest = checksum(digest, *key);
}

/// Answers `add KEY NUMBER`, `del KEY` or `sum PATTERN`.
long answer(char *line) {
  char *verb = strtok(line, " \n"), *key = strtok(0, " \n");
  char *number = strtok(0, " \n");
  if (key && number && strcmp(verb, "add") == 0)
    return *store_entry(key) += atol(number);
  if (key && strcmp(verb, "del") == 0)
    return store_remove(key);
  if (!key || strcmp(verb, "sum") != 0)
    return -1;
  digest = 0;
  store_scan(key, add_to_digest);
  return digest >> 1;
}
