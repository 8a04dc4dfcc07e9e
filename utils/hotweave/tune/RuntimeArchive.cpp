#include "utils/hotweave/tune/RuntimeArchive.h"

asm(".pushsection .rodata\n"
    "HotweaveRuntimeStart:\n"
    ".incbin \"" HOTWEAVE_EMBEDDED_FILE "\"\n"
    "HotweaveRuntimeEnd:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char HotweaveRuntimeStart[],
    HotweaveRuntimeEnd[];

std::string_view hotweave::runtimeArchive() {
  return {HotweaveRuntimeStart,
          static_cast<size_t>(HotweaveRuntimeEnd - HotweaveRuntimeStart)};
}
