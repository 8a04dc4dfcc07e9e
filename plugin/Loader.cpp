// Hotweave.so itself: checks the host, then loads the passes.
//
// The passes use LLVM's C++ interface. Under another release they would fail to
// load with a mangled name for a message, or load and crash, before any code of
// theirs could look. So this file uses no symbol of LLVM's, and carries their
// library inside it: one file is all that a cache hashes or a build farm gets.

#define LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING 1
#include "llvm/Config/llvm-config.h"
#include "llvm/Plugins/PassPlugin.h"
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <sys/mman.h>
#include <unistd.h>

asm(".pushsection .rodata\n"
    "PassesBegin: .incbin \"" HOTWEAVE_PASSES_FILE "\"\n"
    "PassesEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char PassesBegin[], PassesEnd[];

/// A host would carry on without the plugin, and then reject its options.
[[noreturn]] static void refuse(const std::string &Cause) {
  fprintf(stderr, "hotweave: error: %s\n", Cause.c_str());
  _exit(EXIT_FAILURE);
}

[[noreturn]] static void refuseHost(const std::string &Fault) {
  refuse("this plugin needs the clang and lld of LLVM " +
         std::to_string(LLVM_VERSION_MAJOR) + ", but " +
         program_invocation_short_name + " " + Fault);
}

static void checkVersion() {
  // LLVM has had this function since release 16.
  auto *GetVersion =
      reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(
          dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  unsigned Major = LLVM_VERSION_MAJOR, Minor = 0, Patch = 0;
  if (GetVersion)
    GetVersion(&Major, &Minor, &Patch);
  if (Major != LLVM_VERSION_MAJOR)
    refuseHost("is from LLVM " + std::to_string(Major));
}

/// Returns the path of a file in memory, which stays open to keep its name.
static std::string unpackPasses() {
  int File = memfd_create("Hotweave", MFD_CLOEXEC);
  ssize_t Size = PassesEnd - PassesBegin;
  if (File < 0 || write(File, PassesBegin, Size) != Size)
    refuse(std::string("cannot unpack the plugin: ") + strerror(errno));
  // A debugger would take `/proc/self` for its own.
  std::error_code Fault;
  std::filesystem::path Open =
      std::filesystem::canonical("/proc/self/fd", Fault);
  if (Fault)
    refuse("the plugin needs /proc: " + Fault.message());
  return Open / std::to_string(File);
}

static void *loadPasses() {
  checkVersion();
  void *Library = dlopen(unpackPasses().c_str(), RTLD_NOW);
  if (!Library)
    refuseHost(std::string("is from another release, or was built without "
                           "support for plugins\n  (") +
               dlerror() + ")");
  return Library;
}

/// Loaded at once, since the host may parse the plugin's options next.
static void *const Passes = loadPasses();

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return reinterpret_cast<decltype(&llvmGetPassPluginInfo)>(
      dlsym(Passes, "llvmGetPassPluginInfo"))();
}
