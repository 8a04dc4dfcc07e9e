// What the code that `--tune` links into programs has in common.
//
// That code runs before the program's own, in programs of any language. So it
// uses no C++ library, leaves errno as it was, and makes system calls directly,
// since a program may define functions such as `read` for itself. Whatever
// fails is left out: the program then runs on small pages.
//
// Each file is one member of an archive, and defines one symbol by which
// TunedLink.cpp asks for it.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_RUNTIME_RUNTIME_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_RUNTIME_RUNTIME_H

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fcntl.h>
#include <initializer_list>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/// Defines \p Symbol, and has \p Function called before the constructors of the
/// program and of its libraries, which may already allocate.
#define HOTWEAVE_AT_START(Symbol, Function)                                    \
  static void runAtStart() {                                                   \
    int Saved = errno;                                                         \
    if (!hugePagesAreOff())                                                    \
      Function();                                                              \
    errno = Saved;                                                             \
  }                                                                            \
  [[gnu::section(".preinit_array")]] void (*AtStart)() asm(Symbol) = runAtStart

constexpr uintptr_t HugePage = 2 << 20;

static inline uintptr_t roundDown(uintptr_t Value) { return Value & -HugePage; }
static inline uintptr_t roundUp(uintptr_t Value) {
  return roundDown(Value + HugePage - 1);
}

/// Leaves an empty string if the file cannot be read.
template <size_t Size>
static const char *readText(const char *Path, char (&Text)[Size]) {
  long File = syscall(SYS_openat, AT_FDCWD, Path, O_RDONLY | O_CLOEXEC);
  long Length = File < 0 ? 0 : syscall(SYS_read, File, Text, Size - 1);
  Text[Length < 0 ? 0 : Length] = '\0';
  if (File >= 0)
    syscall(SYS_close, File);
  return Text;
}

/// Whether the administrator has turned transparent huge pages off, or the
/// kernel has none.
static inline bool hugePagesAreOff() {
  char Text[64];
  readText("/sys/kernel/mm/transparent_hugepage/enabled", Text);
  return Text[0] == '\0' || strstr(Text, "[never]");
}

/// Whether unused address space counts against a limit.
static inline bool isSpaceLimited() {
  for (int Resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit Limit = {};
    syscall(SYS_prlimit64, 0, Resource, nullptr, &Limit);
    if (Limit.rlim_cur != RLIM_INFINITY)
      return true;
  }
  char Text[4];
  return readText("/proc/sys/vm/overcommit_memory", Text)[0] == '2';
}

/// Gives advice on the whole huge pages between two addresses.
static inline void advise(uintptr_t Start, uintptr_t End, int Advice) {
  if (roundUp(Start) < roundDown(End))
    syscall(SYS_madvise, roundUp(Start), roundDown(End) - roundUp(Start),
            Advice);
}

#endif
