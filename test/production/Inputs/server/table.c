#include "store.h"
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 61 };
static struct entry {
  struct entry *next;
  long value;
  char key[];
} *buckets[BUCKETS];

static struct entry **find(const char *key) {
  unsigned hash = 5381;
  for (const char *each = key; *each; ++each)
    hash = hash * 33 + *each;
  struct entry **link = &buckets[hash % BUCKETS];
  while (*link && strcmp((*link)->key, key) != 0)
    link = &(*link)->next;
  return link;
}

long *store_entry(const char *key) {
  struct entry **link = find(key);
  if (!*link) {
    if (!(*link = calloc(1, sizeof **link + strlen(key) + 1)))
      abort();
    strcpy((*link)->key, key);
  }
  return &(*link)->value;
}

bool store_remove(const char *key) {
  struct entry **link = find(key), *found = *link;
  if (!found)
    return false;
  *link = found->next;
  free(found);
  return true;
}

void store_scan(const char *pattern, void (*visit)(const char *, long)) {
  for (int bucket = 0; bucket < BUCKETS; ++bucket)
    for (struct entry *each = buckets[bucket]; each; each = each->next)
      if (matches(pattern, each->key))
        visit(each->key, each->value);
}
