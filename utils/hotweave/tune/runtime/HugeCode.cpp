// Asks the kernel to keep the executable's code in huge pages of the page
// cache. Nothing is copied or mapped anew, so the code stays shared between
// processes, and debuggers and profilers still find its file.

#include "utils/hotweave/tune/runtime/Runtime.h"
#include <elf.h>

/// The linker defines this at the file's header.
extern const Elf64_Ehdr OwnHeader asm("__ehdr_start")
    __attribute__((visibility("hidden")));

/// MADV_COLLAPSE, which is new in Linux 6.1.
constexpr int Collapse = 25;

static uintptr_t bytesOnHugePages() {
  constexpr char Label[] = "FilePmdMapped:";
  char Text[1024];
  const char *At = strstr(readText("/proc/self/smaps_rollup", Text), Label);
  uintptr_t Kibibytes = 0;
  for (; At && *At != '\0' && *At != '\n'; ++At)
    if (*At >= '0' && *At <= '9')
      Kibibytes = Kibibytes * 10 + (*At - '0');
  return Kibibytes << 10;
}

static void adviseOnSegment(const char *Code, uintptr_t Size) {
  auto Start = reinterpret_cast<uintptr_t>(Code);
  // With this advice, the kernel reads the file from disk in huge pages.
  advise(Start, Start + Size, MADV_HUGEPAGE);
  uintptr_t Touched = 0;
  for (uintptr_t At = roundUp(Start); At + HugePage <= Start + Size;
       At += HugePage, Touched += HugePage)
    static_cast<const volatile char *>(Code)[At - Start];
  // A file that is already cached in small pages has to be collapsed. That
  // takes milliseconds even if there is nothing to do, so only the first
  // process does it.
  if (bytesOnHugePages() < Touched)
    advise(Start, Start + Size, Collapse);
}

static void adviseOnCode() {
  const char *Base = reinterpret_cast<const char *>(&OwnHeader);
  const auto *Segments =
      reinterpret_cast<const Elf64_Phdr *>(Base + OwnHeader.e_phoff);
  uintptr_t HeaderAddress = 0;
  for (unsigned I = 0; I < OwnHeader.e_phnum; ++I) {
    const Elf64_Phdr &Each = Segments[I];
    if (Each.p_type == PT_LOAD && Each.p_offset == 0)
      HeaderAddress = Each.p_vaddr;
    if (Each.p_type == PT_LOAD && Each.p_flags == (PF_R | PF_X))
      adviseOnSegment(Base + (Each.p_vaddr - HeaderAddress), Each.p_filesz);
  }
}

HOTWEAVE_AT_START("hotweave_huge_code", adviseOnCode);
