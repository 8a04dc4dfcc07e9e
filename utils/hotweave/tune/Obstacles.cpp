#include "utils/hotweave/tune/Obstacles.h"
#include "profile/binary/Binary.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include <dlfcn.h>

using namespace llvm;

namespace hotweave {

/// The code in runtime/ is compiled for the processor that Hotweave runs on.
#ifdef __aarch64__
static constexpr uint16_t OwnMachine = ELF::EM_AARCH64;
#else
static constexpr uint16_t OwnMachine = ELF::EM_X86_64;
#endif

/// Whoever defines one of these has an allocator of their own. The prefixed
/// names are those of allocators that are built into a program, as Rust's are.
static constexpr StringLiteral OwnAllocatorSymbols[] = {
    "malloc",    "free",          "calloc",    "realloc",
    "_ZdlPv",    "__wrap_malloc", "mi_malloc", "mi_malloc_aligned",
    "je_malloc", "_rjem_mallocx", "tc_malloc", "sn_rust_alloc"};
/// Whoever uses one of these looks into glibc's own heap, or steers it.
static constexpr StringLiteral HeapControls[] = {
    "mallinfo",      "mallinfo2", "malloc_info", "malloc_stats",
    "malloc_trim",   "mallopt",   "mcheck",      "mtrace",
    "__malloc_hook", "sbrk",      "brk",         "mlockall"};
/// If an allocator lacks one of these, glibc's would get or give its blocks.
static constexpr StringLiteral AllocatorEntries[] = {
    "aligned_alloc",   "malloc_usable_size",
    "memalign",        "posix_memalign",
    "pvalloc",         "valloc",
    "cfree",           "__libc_malloc",
    "__libc_calloc",   "__libc_realloc",
    "__libc_memalign", "__libc_free"};
static constexpr StringLiteral SanitizerSymbols[] = {
    "__asan_init", "__hwasan_init", "__lsan_init", "__msan_init",
    "__tsan_init"};

std::optional<LoadedFile> findAllocator(Remedy Which, const LoadedFiles &For) {
  StringRef Name =
      Which == Remedy::Tcmalloc ? "tcmalloc_minimal" : nameOf(Which);
  for (StringRef Version : {"", ".4", ".3", ".2"})
    if (auto File = For.findInstalled(("lib" + Name + ".so" + Version).str()))
      return File;
  return std::nullopt;
}

bool hasNewThatCannotThrow(const LoadedFile &Allocator) {
  return Allocator.Exports.contains("_Znwm") &&
         !Allocator.Imports.contains("__cxa_throw") &&
         !Allocator.Imports.contains("_ZSt17__throw_bad_allocv");
}

std::string archiveFor(const LoadedFile &Library) {
  return StringRef(Library.Name).split(".so").first.str() + ".a";
}

/// Whether the x86 instructions in \p Code load a constant that would be a
/// valid mode for dlopen, and has RTLD_DEEPBIND.
static bool loadsDeepBindMode(ArrayRef<uint8_t> Code) {
  constexpr uint8_t MoveToRegister = 0xb8, RegisterBits = 7;
  constexpr uint32_t Optional = RTLD_GLOBAL | RTLD_NOLOAD | RTLD_NODELETE;
  for (; Code.size() > sizeof(uint32_t); Code = Code.drop_front()) {
    uint32_t Mode = support::endian::read32le(&Code[1]) & ~Optional;
    if ((Code[0] & ~RegisterBits) == MoveToRegister &&
        (Mode == (RTLD_DEEPBIND | RTLD_LAZY) ||
         Mode == (RTLD_DEEPBIND | RTLD_NOW)))
      return true;
  }
  return false;
}

/// A library that is opened with RTLD_DEEPBIND binds to glibc's allocator
/// whatever the program uses, and would pass it the other allocator's blocks.
/// This looks at the bytes before each call of dlopen. If the calls cannot be
/// found, it assumes the worst.
static bool mayBindDeeply(const LoadedFile &Caller) {
  constexpr uint8_t Call = 0xe8, Jump = 0xe9;
  constexpr size_t CallLength = 5, LookBehind = 64;
  auto File = expectedToStdOptional(Binary::open(Caller.Path));
  const FunctionSymbol *Stub =
      File ? (*File)->findByProfileName("dlopen@PLT") : nullptr;
  if (!Stub || Caller.Machine != ELF::EM_X86_64)
    return true;
  for (const Segment &Part : (*File)->segments()) {
    ArrayRef<uint8_t> Code = (*File)->codeAt(Part.Address);
    for (size_t At = 0; At + CallLength <= Code.size(); ++At) {
      auto Distance = int32_t(support::endian::read32le(&Code[At + 1]));
      if ((Code[At] == Call || Code[At] == Jump) &&
          Part.Address + At + CallLength + Distance == Stub->Address &&
          loadsDeepBindMode(Code.take_front(At).take_back(LookBehind)))
        return true;
    }
  }
  return false;
}

/// What another allocator and huge pages for the heap both need.
static std::string obstacleInHeap(const LoadedFiles &Untuned) {
  for (StringRef Symbol :
       concat<const StringLiteral>(OwnAllocatorSymbols, formsOfOperatorNew())) {
    if (Untuned.Defined.contains(Symbol))
      return formatv("it has an allocator of its own, since it defines {0}",
                     Symbol.starts_with("_Z") ? "operator new or delete"
                                              : Symbol);
    for (const LoadedFile &Library : Untuned.libraries())
      if (Library.Exports.contains(Symbol) && !Library.isCLibrary() &&
          !Library.isCxxLibrary())
        return "it has an allocator of its own, in " + Library.Name;
  }
  for (StringRef Symbol : HeapControls)
    if (const LoadedFile *User = Untuned.importerOf(Symbol))
      return formatv("{0} uses {1}, which depends on how glibc keeps its heap",
                     User->Name, Symbol);
  return "";
}

static std::string obstacleToAllocator(Remedy Which,
                                       const LoadedFiles &Untuned) {
  if (std::string Found = obstacleInHeap(Untuned); !Found.empty())
    return Found;
  std::optional<LoadedFile> Allocator = findAllocator(Which, Untuned);
  if (!Allocator)
    return AllocatorIsMissing.str();
  for (StringRef Symbol : AllocatorEntries)
    if (const LoadedFile *User = Untuned.importerOf(Symbol);
        User && !Allocator->Exports.contains(Symbol))
      return formatv("{0} uses {1}, which {2} lacks", User->Name, Symbol,
                     Allocator->Name);
  for (const LoadedFile &File : Untuned.Files)
    if (File.Imports.contains("dlopen") && mayBindDeeply(File))
      return File.Name + " may open libraries with RTLD_DEEPBIND, which would "
                         "keep glibc's allocator";

  const LoadedFile *CxxLibrary = Untuned.cxxLibrary();
  if (!CxxLibrary && Untuned.importerOf("dlopen") &&
      hasNewThatCannotThrow(*Allocator))
    return "a C++ plugin would get an operator new that cannot throw";
  if (CxxLibrary && is_contained(Allocator->Needed, "libstdc++.so.6") &&
      CxxLibrary->Name != "libstdc++.so.6")
    return Allocator->Name + " would load a second C++ library";
  return "";
}

/// Two copies of the C++ library in a process would each have their own
/// streams, locales and exceptions in flight.
static std::string obstacleToStaticCxx(const Remedies &Others,
                                       const LoadedFiles &Untuned) {
  const LoadedFile *Shared = Untuned.cxxLibrary();
  if (!Shared)
    return "it loads no C++ library";
  std::vector<LoadedFile> Libraries = Untuned.libraries();
  if (std::optional<Remedy> Which = allocatorIn(Others))
    if (std::optional<LoadedFile> Allocator = findAllocator(*Which, Untuned))
      Libraries.push_back(std::move(*Allocator));
  for (const LoadedFile &Library : Libraries) {
    // A library may use the C++ library and leave it to the program to load it.
    bool UsesIt = Library.importsOperatorNew() ||
                  Library.Imports.contains("__gxx_personality_v0") ||
                  is_contained(Library.Needed, Shared->Name);
    if (UsesIt && !Library.isCxxLibrary())
      return formatv("{0} shares {1}", Library.Name, Shared->Name);
  }
  for (StringRef Symbol : {"dlopen", "dlmopen"})
    if (const LoadedFile *User = Untuned.importerOf(Symbol))
      return formatv("{0} uses {1}, and a plugin may share {2}", User->Name,
                     Symbol, Shared->Name);
  if (none_of(Untuned.Folders, [&](const std::string &Folder) {
        return sys::fs::exists(Folder + "/" + archiveFor(*Shared));
      }))
    return archiveFor(*Shared) + " is not installed";
  return "";
}

std::string obstacleTo(Remedy Added, const Remedies &Others,
                       const LoadedFiles &Untuned) {
  const LoadedFile &Program = Untuned.program();
  if (!Program.IsExecutable)
    return "it is not an executable";
  for (StringRef Symbol : SanitizerSymbols)
    if (Untuned.Defined.contains(Symbol) || Untuned.importerOf(Symbol))
      return "it is built with a sanitizer";
  if (Program.Machine != OwnMachine &&
      (Added == Remedy::HugeHeap || Added == Remedy::HugeCode))
    return "it is built for another kind of processor";
  if (Added == Remedy::HugeCode)
    return Program.CodeBytes < HugePageBytes
               ? "its code is smaller than a huge page"
               : "";

  if (Program.Needed.empty())
    return "it is linked statically";
  if (!Untuned.Missing.empty())
    return "it loads " + Untuned.Missing +
           ", which was not found to be checked";
  if (Added == Remedy::StaticCxx)
    return obstacleToStaticCxx(Others, Untuned);
  if (!is_contained(Program.Needed, "libc.so.6"))
    return "its C library is not glibc";
  return isAllocator(Added) ? obstacleToAllocator(Added, Untuned)
                            : obstacleInHeap(Untuned);
}

std::string faultIn(const LoadedFiles &Tuned, const Remedies &Chosen) {
  if (const LoadedFile *Shared = Tuned.cxxLibrary();
      Shared && Chosen.count(Remedy::StaticCxx))
    return "the link command itself asks for " + Shared->Name;
  std::optional<Remedy> Which = allocatorIn(Chosen);
  std::optional<LoadedFile> Allocator =
      Which ? findAllocator(*Which, Tuned) : std::nullopt;
  if (!Allocator)
    return "";
  auto Provides = [&](StringRef Symbol) {
    const LoadedFile *First = Tuned.exporterOf(Symbol);
    return First && First->Name == Allocator->Name;
  };
  if (!Provides("malloc"))
    return "the link command puts the C library before " + Allocator->Name;
  for (StringRef Form : formsOfOperatorNew())
    if (hasNewThatCannotThrow(*Allocator) && Tuned.importerOf(Form) &&
        Provides(Form))
      return "the program would get an operator new that cannot throw";
  return "";
}

} // namespace hotweave
