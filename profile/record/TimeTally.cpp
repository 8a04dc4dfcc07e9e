#include "profile/record/TimeTally.h"
#include "profile/binary/ElfFile.h"
#include "profile/support/Counts.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

using TimeByOffset = std::map<uint64_t, double>;
using SecondsByKind = std::array<double, TimeKindCount>;

/// Faults are counted for the whole command, so they are put down to a program
/// only if it took this much of the command's time.
static constexpr double LeastShareOfCommand = 0.8;

static double secondsOf(timeval Time) {
  return Time.tv_sec + Time.tv_usec / 1e6;
}

TimeTally::Usage TimeTally::usageOfChildren() {
  rusage Used = {};
  getrusage(RUSAGE_CHILDREN, &Used);
  return {secondsOf(Used.ru_utime), secondsOf(Used.ru_stime),
          double(Used.ru_minflt)};
}

/// The processor time that it takes to touch a new page and to give it back.
static double secondsPerPageFault() {
  constexpr size_t Pages = 1024;
  size_t PageSize = getpagesize(), Size = Pages * PageSize;
  std::clock_t Start = std::clock();
  void *Memory = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Memory == MAP_FAILED)
    return 0;
  madvise(Memory, Size, MADV_NOHUGEPAGE);
  for (size_t Offset = 0; Offset < Size; Offset += PageSize)
    static_cast<volatile char *>(Memory)[Offset] = 1;
  munmap(Memory, Size);
  return double(std::clock() - Start) / CLOCKS_PER_SEC / Pages;
}

static double sumOf(const TimeByOffset &Times) {
  return sum_of(make_second_range(Times));
}

std::optional<double> TimeTally::shareOfPageFaults(double ProgramSeconds,
                                                   const Usage &AtEnd) const {
  double Sampled = 0, User = AtEnd.User - AtStart.User;
  for (const auto &Files : make_second_range(Times))
    for (const TimeByOffset &Offsets : make_second_range(Files))
      Sampled += sumOf(Offsets);
  // The kernel's figures leave out a daemon, and any process that was already
  // running. Much less time than was sampled shows that.
  if (ProgramSeconds < LeastShareOfCommand * Sampled || User < Sampled / 2)
    return std::nullopt;
  double Faults =
      std::min((AtEnd.PageFaults - AtStart.PageFaults) * secondsPerPageFault(),
               AtEnd.System - AtStart.System);
  return Faults / (User + Faults);
}

/// `operator new`, `operator delete`, and what glibc exports of its allocator.
static bool isAllocatorFunction(StringRef Name) {
  static const Regex Pattern(
      "^_Z(nw|na|dl|da)|^(__libc_|posix_)?(malloc|calloc|realloc|c?free|"
      "memalign|aligned_alloc|p?valloc|mallinfo|mallopt)($|_|2)|morecore$");
  return Pattern.match(Name);
}

/// Installed libraries are stripped, so most of the allocator has no symbol.
/// But a compiler puts a file's static functions before the exported ones that
/// use them, so an address goes with the first exported function that ends
/// after it.
static std::optional<double> timeInAllocator(const RecordedFile &Library,
                                             const TimeByOffset &Times) {
  auto File = expectedToStdOptional(ElfFile::open(Library.Path, /*Copy=*/true));
  // A process in a container may have had another file at that path.
  if (!File || !StringRef(Library.BuildId).starts_with(File->BuildId))
    return std::nullopt;
  const object::ELF64LEFile &Elf = File->Object->getELFFile();
  std::map<uint64_t, bool> ByEnd;
  for (object::ELFSymbolRef Symbol :
       File->Object->getDynamicSymbolIterators()) {
    auto Name = expectedToStdOptional(Symbol.getName());
    auto Address = expectedToStdOptional(Symbol.getValue());
    if (!Name || !Address || Symbol.getSize() == 0 ||
        Symbol.getELFType() != ELF::STT_FUNC)
      continue;
    if (auto Code = expectedToStdOptional(Elf.toMappedAddr(*Address)))
      ByEnd[*Code - Elf.base() + Symbol.getSize()] |=
          isAllocatorFunction(*Name);
  }
  double Sum = 0;
  for (auto [Offset, Seconds] : Times)
    if (auto Found = ByEnd.upper_bound(Offset);
        Found != ByEnd.end() && Found->second)
      Sum += Seconds;
  return Sum;
}

/// Returns false if the library's time cannot be told apart.
static bool addLibrary(const RecordedFile &Library, const TimeByOffset &Times,
                       SecondsByKind &Sum) {
  StringRef Name = sys::path::filename(Library.Path);
  auto Matches = [&](StringRef Pattern) { return Regex(Pattern).match(Name); };
  bool IsCxx = Matches("^lib(stdc\\+\\+|c\\+\\+|c\\+\\+abi)\\.so");
  double Whole = sumOf(Times);
  std::optional<double> Allocating = Matches("^lib.*malloc") ? Whole : 0;
  if (IsCxx || Matches("^(libc[-.]|ld-musl)"))
    Allocating = timeInAllocator(Library, Times);
  if (!Allocating)
    return false;
  Sum[AllocatorTime] += *Allocating;
  Sum[IsCxx ? CxxLibraryTime : OtherLibraryTime] += Whole - *Allocating;
  return true;
}

void TimeTally::keep(const UnboundProfile &Recorded,
                     ArrayRef<const Binary *> Named, const Binary &Program,
                     const Usage &AtEnd, RawProfile &Raw) const {
  SecondsByKind Sum = {};
  for (const auto &[Executable, Files] : Times) {
    if (!Recorded.Files[Executable].is(Program))
      continue;
    for (const auto &[Place, Offsets] : Files) {
      const RecordedFile &Ran = Recorded.Files[Place];
      if (any_of(Named, [&](const Binary *File) { return Ran.is(*File); }))
        Sum[OwnTime] += sumOf(Offsets);
      else if (!addLibrary(Ran, Offsets, Sum))
        return;
    }
  }
  double Total = sum_of(Sum);
  if (Total <= 0)
    return;
  std::optional<double> Faults = shareOfPageFaults(Total, AtEnd);
  constexpr uint64_t Whole = RecordingSummary::Whole;
  RecordingSummary::TimeByKind Shares;
  for (auto [Share, Seconds] : zip_equal(Shares, Sum))
    Share = toCount(Seconds / Total * (1 - Faults.value_or(0)) * Whole);
  if (Faults)
    Shares[PageFaultTime] = std::max<uint64_t>(toCount(*Faults * Whole), 1);
  for (RecordingSummary &Each : Raw.Recordings)
    Each.Time = Shares;
}

} // namespace hotweave
