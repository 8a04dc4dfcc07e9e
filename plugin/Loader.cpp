// Hotweave.so itself, which checks the host's release and then loads the
// passes.
//
// The passes use LLVM's C++ interface. Under another release they would crash,
// or fail to load with only a mangled name as the message, before they could
// check anything. So this file uses no symbol of LLVM's. It embeds the passes'
// library, so that a cache has only one file to hash and a build farm only one
// to copy.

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
    "PassesBegin: .incbin \"" HOTWEAVE_EMBEDDED_FILE "\"\n"
    "PassesEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char PassesBegin[], PassesEnd[];

/// Ends the process. If loading merely failed, the host would carry on and give
/// a misleading error about the plugin's options.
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

/// Writes the embedded library to a file in memory, and returns its path. The
/// file is never closed, since the path is valid only while it is open.
static std::string unpackPasses() {
  int File = memfd_create("Hotweave", MFD_CLOEXEC);
  ssize_t Size = PassesEnd - PassesBegin;
  if (File < 0 || write(File, PassesBegin, Size) != Size)
    refuse(std::string("cannot unpack the plugin: ") + strerror(errno));
  // The path names the process by ID, because a debugger that opened
  // `/proc/self` would get its own files.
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

/// The passes are loaded together with this library, since the host may parse
/// their options next.
static void *const Passes = loadPasses();

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return reinterpret_cast<decltype(&llvmGetPassPluginInfo)>(
      dlsym(Passes, "llvmGetPassPluginInfo"))();
}
