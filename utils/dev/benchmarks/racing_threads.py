"""How far counts are off when all processors run the same few loops at once."""

from pathlib import Path

from dev.harness.commands import JOBS, Command, output_of
from dev.harness.toolchain import llvm_tool
from dev.harness.workspace import Workspace
from dev.stress.true_counts import edges_of

# Each worker sorts and searches numbers of its own. The arguments are how many workers
# there are, and how they run: `turns`, `threads` or `processes`.
PROGRAM = r"""
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
enum { Size = 50000, Rounds = 20 };

static void sort(unsigned *first, unsigned *last) {
  while (last - first > 1) {
    unsigned pivot = *first, *low = first, held;
    for (unsigned *at = first + 1; at < last; ++at)
      if (*at < pivot)
        held = *++low, *low = *at, *at = held;
    *first = *low, *low = pivot;
    sort(first, low);
    first = low + 1;
  }
}

static int compare(const void *a, const void *b) {
  return (*(unsigned *)a > *(unsigned *)b) - (*(unsigned *)a < *(unsigned *)b);
}

static void *work(void *unused) {
  unsigned numbers[Size], seed = 1;
  size_t found = 0;
  for (int round = 0; round < Rounds; ++round) {
    for (int at = 0; at < Size; ++at)
      numbers[at] = (seed = seed * 1664525 + 1013904223) >> 14;
    sort(numbers, numbers + Size);
    for (unsigned key = 0; key < Size; ++key)
      found += !!bsearch(&key, numbers, Size, sizeof key, compare);
  }
  return (void *)found;
}

int main(int count, char **words) {
  int workers = atoi(words[1]), turns = words[2][1] == 'u', forks = words[2][0] == 'p';
  pthread_t threads[workers];
  for (int n = 0; n < workers; ++n) {
    if (forks && fork())
      continue;
    pthread_create(&threads[n], 0, work, 0);
    if (turns || forks)
      pthread_join(threads[n], 0);
    if (forks)
      _exit(0);
  }
  for (int n = 0; n < workers && !turns; ++n)
    forks ? wait(0) : pthread_join(threads[n], 0);
}
"""


def measure_races(hotweave: Path, workspace: Workspace) -> dict[str, dict[str, float]]:
    """Compares with the same workers taking turns, where nothing can be lost."""
    with workspace.scratch() as folder:
        source, program = folder / "workers.c", folder / "workers"
        source.write_text(PROGRAM)
        request: Command = ["flags", "--count", "--response-file", folder / "flags"]
        flags = output_of([hotweave, *request]).strip()
        output_of([llvm_tool("clang"), "-O2", "-flto=thin", source, flags, "-o", program])
        counts = {}
        for way in ["turns", "threads", "processes"]:
            profile = folder / f"{way}.hwp"
            output_of([hotweave, "record", "-o", profile, "--", program, str(JOBS), way])
            edges = edges_of(hotweave, program, profile)
            counts[way] = {e: n for e, n in edges.items() if e[0] != "main"}

    truth = counts.pop("turns")
    whole = sum(truth.values())
    results = {}
    for way, seen in counts.items():
        total = sum(seen.values())
        overlap = sum(min(n / whole, seen.get(e, 0) / total) for e, n in truth.items())
        results[way] = {"kept": total / whole, "overlap": overlap}
        print(f"{JOBS} {way} keep {total / whole:.1%} of the counts, whose shares overlap by {overlap:.1%}.")
    return results
