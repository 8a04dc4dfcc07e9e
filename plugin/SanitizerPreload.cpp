// Part of Hotweave.so only in a build with AddressSanitizer.
//
// The sanitizer's runtime must be in a process from its start, and stock clang
// and lld have none. So a host that loads the plugin is started again with the
// runtime preloaded. Other processes, such as the programs under test, run as
// they are.

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <unistd.h>

/// Runs before the loader's own initialiser. glibc passes main's arguments.
[[gnu::constructor(101)]] static void preloadRuntime(int, char **Words) {
  if (dlsym(RTLD_DEFAULT, "__asan_init")) {
    unsetenv("LD_PRELOAD");
    return;
  }
  if (access(HOTWEAVE_ASAN_RUNTIME, R_OK) == 0) {
    setenv("LD_PRELOAD", HOTWEAVE_ASAN_RUNTIME, /*replace=*/1);
    execv("/proc/self/exe", Words);
  }
  perror("hotweave: error: cannot preload " HOTWEAVE_ASAN_RUNTIME);
  _exit(EXIT_FAILURE);
}
