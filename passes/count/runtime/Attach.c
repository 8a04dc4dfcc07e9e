// Runs inside a counting build, and moves its counters into a shared mapping of
// a file. profile/counting/CountFiles.h describes the files.
//
// This is compiled to assembly, which the plugin adds to every module, so that
// an object links anywhere with no library. The symbols are weak and hidden,
// which gives each program and each shared library one copy. It makes its own
// system calls, so it changes no `errno` and no interposed function sees it.

#include "profile/counting/CountFiles.h"

#define ONE_COPY __attribute__((weak, visibility("hidden")))
#define OWN extern __attribute__((visibility("hidden")))
#define INLINE static inline __attribute__((always_inline))

typedef unsigned long Word;

#ifdef __x86_64__
enum Call {
  Close = 3,
  Mmap = 9,
  Munmap = 11,
  Getpid = 39,
  Flock = 73,
  Ftruncate = 77,
  Fchmod = 91,
  Getrlimit = 97,
  Getuid = 102,
  Geteuid = 107,
  Openat = 257,
  Fallocate = 285,
};
enum { NoFollow = 0400000, LargestPage = 4096 };

INLINE long enterKernel(long Number, long A, long B, long C, long D, long E,
                        long F) {
  register long R10 __asm__("r10") = D, R8 __asm__("r8") = E,
                    R9 __asm__("r9") = F;
  __asm__ volatile("syscall"
                   : "+a"(Number)
                   : "D"(A), "S"(B), "d"(C), "r"(R10), "r"(R8), "r"(R9)
                   : "rcx", "r11", "memory");
  return Number;
}
#else
enum Call {
  Flock = 32,
  Ftruncate = 46,
  Fallocate = 47,
  Fchmod = 52,
  Openat = 56,
  Close = 57,
  Getrlimit = 163,
  Getpid = 172,
  Getuid = 174,
  Geteuid = 175,
  Munmap = 215,
  Mmap = 222,
};
enum { NoFollow = 0100000, LargestPage = 65536 };

INLINE long enterKernel(long Number, long A, long B, long C, long D, long E,
                        long F) {
  register long X8 __asm__("x8") = Number, X0 __asm__("x0") = A,
                   X1 __asm__("x1") = B, X2 __asm__("x2") = C,
                   X3 __asm__("x3") = D, X4 __asm__("x4") = E,
                   X5 __asm__("x5") = F;
  __asm__ volatile("svc 0"
                   : "+r"(X0)
                   : "r"(X8), "r"(X1), "r"(X2), "r"(X3), "r"(X4), "r"(X5)
                   : "memory");
  return X0;
}
#endif

// Linux's own constants, which are the same on both processors.
enum {
  WorkingFolder = -100,
  ReadWrite = 02,
  Create = 0100,
  CloseOnExec = 02000000,
  ExclusiveLock = 2,
  DoNotWait = 4,
  ReadableAndWritable = 3,
  Shared = 1,
  Fixed = 0x10,
  FileSizeLimit = 1,
  IsSecureExecution = 23,
  WouldBlock = -11,
  NotSupported = -95,
  LongestPath = 4096,
  LoadedSegment = 1,
  NoteSegment = 4,
  BuildIdNote = 3,
};

/// More processes than this at one time have to share files.
enum { Slots = 64, HashDigits = 16, SlotDigits = 2 };

OWN Word Counters[] __asm__("__start_" HOTWEAVE_COUNTER_SECTION);
OWN Word CountersEnd[] __asm__("__stop_" HOTWEAVE_COUNTER_SECTION);
OWN const unsigned char Modules[] __asm__("__start_" HOTWEAVE_MODULE_SECTION);
OWN const unsigned char ModulesEnd[] __asm__("__stop_" HOTWEAVE_MODULE_SECTION);
OWN char __hotweave_targets[];
OWN void __hotweave_on_fork(void);
OWN void __hotweave_on_file(void);

// A program may lack any of these. `.weakref` leaves alone the binding of a
// symbol that the module itself uses or defines.
__asm__(".weakref __hotweave_environ, __environ\n"
        ".weakref __hotweave_getauxval, __getauxval\n"
        ".weakref __hotweave_each_file, dl_iterate_phdr\n"
        ".weakref __hotweave_register_atfork, __register_atfork\n"
        ".weakref __hotweave_dso_handle, __dso_handle");
extern char **__hotweave_environ, __hotweave_dso_handle;
extern Word __hotweave_getauxval(Word);
extern int __hotweave_each_file(void (*)(void), Word *);
extern int __hotweave_register_atfork(void *, void *, void (*)(void), void *);

__attribute__((common, visibility("hidden"))) struct {
  _Bool HasStarted;
  /// Where the slot's number goes in Path.
  char *Slot;
  char Path[LongestPath];
} __hotweave_state;
#define State __hotweave_state

/// Hides from the compiler that the address of a declared symbol is not null.
INLINE _Bool isLinked(const void *Symbol) {
  __asm__("" : "+r"(Symbol));
  return Symbol;
}

INLINE long call(enum Call Number, long A, long B) {
  return enterKernel(Number, A, B, 0, 0, 0, 0);
}

INLINE Word counterBytes(void) { return (Word)CountersEnd - (Word)Counters; }

/// Returns a negative number on failure.
INLINE long map(void *Place, Word Bytes, long File, Word Offset) {
  return enterKernel(Mmap, (long)Place, Bytes, ReadableAndWritable,
                     Place ? Shared | Fixed : Shared, File, Offset);
}

INLINE char *writeHex(char *Out, Word Number, int Digits) {
  for (int Shift = 4 * (Digits - 1); Shift >= 0; Shift -= 4) {
    int Digit = (Number >> Shift) & 15;
    *Out++ = Digit < 10 ? '0' + Digit : 'a' + Digit - 10;
  }
  return Out;
}

INLINE long openSlot(Word Slot) {
  writeHex(State.Slot, Slot, SlotDigits);
  return enterKernel(Openat, WorkingFolder, (long)State.Path,
                     ReadWrite | Create | NoFollow | CloseOnExec, 0666, 0, 0);
}

/// Opens a file that no other process is counting in, so that no increment is
/// lost to a race. The lock lasts for as long as the file stays mapped.
INLINE long openFreeSlot(void) {
  for (Word Slot = 0; Slot < Slots; ++Slot) {
    long File = openSlot(Slot);
    if (File < 0)
      continue;
    if (call(Flock, File, ExclusiveLock | DoNotWait) != WouldBlock)
      return File;
    call(Close, File, 0);
  }
  return openSlot(call(Getpid, 0, 0) % Slots);
}

/// Reserves the file's space now, since a full disk would later raise SIGBUS.
INLINE _Bool reserve(long File, Word Bytes) {
  // Growing a file past this limit would raise SIGXFSZ.
  Word Limits[2];
  if (call(Getrlimit, FileSizeLimit, (long)Limits) < 0 || Limits[0] < Bytes)
    return 0;
  long Result = enterKernel(Fallocate, File, 0, 0, Bytes, 0, 0);
  return (Result == NotSupported ? call(Ftruncate, File, Bytes) : Result) == 0;
}

/// Code such as an ifunc resolver runs before any constructor.
INLINE void keepEarlyCounts(long File) {
  long Stored = map(0, counterBytes(), File, HOTWEAVE_TARGET_TABLE_BYTES);
  if (Stored < 0)
    return;
  for (Word At = 0; At < counterBytes() / sizeof(Word); ++At)
    if (Counters[At])
      ((Word *)Stored)[At] += Counters[At];
  call(Munmap, Stored, counterBytes());
}

/// A forked child that gets no file of its own goes on sharing its parent's.
ONE_COPY void __hotweave_attach(_Bool IsForkedChild) {
  long File = openFreeSlot();
  if (File < 0)
    return;
  // Another user's process may take the slot next.
  call(Fchmod, File, 0666);
  if (reserve(File, HOTWEAVE_TARGET_TABLE_BYTES + counterBytes())) {
    if (!IsForkedChild)
      keepEarlyCounts(File);
    map(Counters, counterBytes(), File, HOTWEAVE_TARGET_TABLE_BYTES);
    map(__hotweave_targets, HOTWEAVE_TARGET_TABLE_BYTES, File, 0);
  }
  call(Close, File, 0);
}

INLINE const char *findFolder(void) {
  if (!isLinked(&__hotweave_environ) || !__hotweave_environ)
    return 0;
  for (char **Entry = __hotweave_environ; *Entry; ++Entry) {
    const char *Name = HOTWEAVE_COUNTS_VARIABLE "=", *Text = *Entry;
    for (; *Name && *Name == *Text; ++Name)
      ++Text;
    if (!*Name)
      return Text;
  }
  return 0;
}

/// A set-user-ID program must not write where its caller says.
INLINE _Bool isPrivileged(void) {
  if (isLinked((const void *)__hotweave_getauxval))
    return __hotweave_getauxval(IsSecureExecution);
  return call(Getuid, 0, 0) != call(Geteuid, 0, 0);
}

INLINE Word hashOf(const unsigned char *Byte, const unsigned char *End) {
  Word Hash = HOTWEAVE_FNV_BASIS;
  for (; Byte != End; ++Byte)
    Hash = (Hash ^ *Byte) * HOTWEAVE_FNV_PRIME;
  return Hash;
}

// These are Elf64_Phdr, Elf64_Nhdr and the start of dl_phdr_info.
struct Segment {
  unsigned Type, Flags;
  Word Offset, Address, PhysicalAddress, FileBytes, Bytes, Alignment;
};
struct Note {
  unsigned NameBytes, Bytes, Type;
  unsigned char Name[4], Contents[];
};
struct LoadedFile {
  Word Bias;
  const char *Name;
  const struct Segment *Segments;
  unsigned short SegmentCount;
};

INLINE void hashBuildId(Word Start, const struct Segment *Notes, Word *Hash) {
  Word Mask = Notes->Alignment == 8 ? 7 : 3;
  for (Word At = 0; At + sizeof(struct Note) <= Notes->Bytes;) {
    const struct Note *Next = (const struct Note *)(Start + At);
    At = (At + sizeof *Next - sizeof Next->Name + Next->NameBytes + Mask) &
         ~Mask;
    At = (At + Next->Bytes + Mask) & ~Mask;
    if (At <= Notes->Bytes + Mask && Next->Type == BuildIdNote &&
        Next->NameBytes == sizeof "GNU" && Next->Name[0] == 'G')
      *Hash = hashOf(Next->Contents, Next->Contents + Next->Bytes);
  }
}

/// The callback of dl_iterate_phdr. Two programs may have the same modules and
/// differ only in what else was linked, so their build IDs tell them apart.
ONE_COPY int __hotweave_visit_file(const struct LoadedFile *File, Word Size,
                                   Word *Hash) {
  (void)Size;
  const struct Segment *End = File->Segments + File->SegmentCount;
  _Bool IsOwn = 0;
  for (const struct Segment *Each = File->Segments; Each != End; ++Each)
    IsOwn |= Each->Type == LoadedSegment &&
             (Word)Modules - File->Bias - Each->Address < Each->Bytes;
  for (const struct Segment *Each = File->Segments; Each != End; ++Each)
    if (IsOwn && Each->Type == NoteSegment)
      hashBuildId(File->Bias + Each->Address, Each, Hash);
  return IsOwn;
}

/// The path is copied, since servers overwrite their environment.
INLINE _Bool composePath(const char *Folder) {
  enum { NameBytes = 2 * HashDigits + SlotDigits + sizeof "/.." };
  char *Out = State.Path;
  for (; *Folder; *Out++ = *Folder++)
    if (Out == State.Path + LongestPath - NameBytes)
      return 0;
  Word Build = HOTWEAVE_FNV_BASIS;
  if (isLinked((const void *)__hotweave_each_file))
    __hotweave_each_file(__hotweave_on_file, &Build);
  *Out++ = '/';
  Out = writeHex(Out, hashOf(Modules, ModulesEnd), HashDigits);
  *Out++ = '.';
  Out = writeHex(Out, Build, HashDigits);
  *Out++ = '.';
  State.Slot = Out;
  return 1;
}

/// The constructor, which every module lists.
ONE_COPY void __hotweave_start(void) {
  if (State.HasStarted)
    return;
  State.HasStarted = 1;
  const char *Folder = findFolder();
  // Only lld is sure to end the section at a page boundary. If it ends anywhere
  // else, the mapping would cover other data.
  if (!Folder || !*Folder || counterBytes() % LargestPage || isPrivileged() ||
      !composePath(Folder))
    return;
  __hotweave_attach(0);
  // With the handle, glibc forgets the handler if this library is unloaded.
  if (isLinked((const void *)__hotweave_register_atfork) &&
      isLinked(&__hotweave_dso_handle))
    __hotweave_register_atfork(0, 0, __hotweave_on_fork,
                               &__hotweave_dso_handle);
}
