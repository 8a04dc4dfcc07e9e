// libstore: a table of numbers by their names.
#include <stdbool.h>

/// Makes the entry if it is missing.
long *store_entry(const char *key);
bool store_remove(const char *key);
/// Calls `visit` for each key that fits the pattern, in which * and ? are wild.
void store_scan(const char *pattern, void (*visit)(const char *key, long value));

bool matches(const char *pattern, const char *text);
