// Records exact counts with a copy that llvm-bolt instruments. The copy is
// mounted over the original in a mount namespace of the command's own, so it
// runs under the original's path while the file itself is never touched.

#include "profile/binary/Disassembler.h"
#include "profile/formats/Fdata.h"
#include "profile/formats/LineReader.h"
#include "profile/record/Recording.h"
#include "profile/support/ScratchFolder.h"
#include "profile/support/Subprocess.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {
namespace {

struct InstrumentedCopy {
  std::string Original, Copy;
  ScratchFolder Profiles;
  /// Where the copy went if it could not be mounted.
  std::string Neighbour;

  ~InstrumentedCopy() {
    if (!Neighbour.empty())
      unlink(Neighbour.c_str());
  }
};

} // namespace

static bool hasCodeRelocations(const Binary &File) {
  return any_of(File.codeObject().sections(), [](object::SectionRef Section) {
    return expectedToOptional(Section.getName()) == ".rela.text";
  });
}

static Error instrument(const Binary &File, const std::string &Folder,
                        InstrumentedCopy &Result) {
  if (File.codeObject().symbols().empty())
    return failure("'" + File.path() +
                   "' is stripped, and llvm-bolt reads no separate debug file; "
                   "use --mode trace");
  if (!hasCodeRelocations(File))
    return failure("'" + File.path() +
                   "' was linked without --emit-relocs, which exact counts "
                   "need; link it with the output of 'hotweave flags'");
  // The command may change user. Others can reach this folder only by its name.
  if (Error Cause = Result.Profiles.create(Folder + "/profiles",
                                           fs::all_all | fs::sticky_bit))
    return Cause;
  Result.Original = File.path().str();
  Result.Copy = Result.Profiles.path() + ".instrumented";
  SmallString<128> Input(File.path());
  if (std::error_code Cause = fs::make_absolute(Input))
    return createFileError(Input, Cause);
  if (Error Cause = Subprocess::run({HOTWEAVE_BOLT, Input.str().str(), "-o",
                                     Result.Copy, "-instrument",
                                     "-instrumentation-file=" +
                                         Result.Profiles.path() + "/process",
                                     "-instrumentation-file-append-pid",
                                     "-instrumentation-binpath=" + Result.Copy})
                        .takeError())
    return Cause;
  return errorCodeToError(
      fs::setPermissions(Result.Copy, fs::all_read | fs::all_exe));
}

static bool writeSetting(const char *Path, StringRef Text) {
  int Descriptor = open(Path, O_WRONLY | O_CLOEXEC);
  return Descriptor >= 0 && write(Descriptor, Text.data(), Text.size()) >= 0;
}

/// Anyone but root needs a user namespace too, and keeps their IDs in it.
static bool enterMountNamespace() {
  if (geteuid() == 0)
    return unshare(CLONE_NEWNS) == 0;
  std::string User = std::to_string(geteuid());
  std::string Group = std::to_string(getegid());
  return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
         writeSetting("/proc/self/setgroups", "deny") &&
         writeSetting("/proc/self/uid_map", User + " " + User + " 1") &&
         writeSetting("/proc/self/gid_map", Group + " " + Group + " 1");
}

static bool mountCopies(ArrayRef<InstrumentedCopy> Copies) {
  return enterMountNamespace() &&
         mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
         all_of(Copies, [](const InstrumentedCopy &Next) {
           return mount(Next.Copy.c_str(), Next.Original.c_str(), nullptr,
                        MS_BIND, nullptr) == 0;
         });
}

/// Makes the command's words name the copy, which goes beside the original so
/// that paths relative to it still hold.
static Error substituteInCommand(Workload &Work, InstrumentedCopy &Next,
                                 StringRef WhyNoMount) {
  SmallString<128> Neighbour;
  if (std::error_code Cause = fs::real_path(Next.Original, Neighbour))
    return createFileError(Next.Original, Cause);
  Neighbour += ".instrumented-" + std::to_string(getpid());

  bool IsNamed = false;
  ErrorOr<std::string> Program = sys::findProgramByName(Work.Command[0]);
  if (Program && fs::equivalent(*Program, Next.Original)) {
    Work.Program = Neighbour.str();
    IsNamed = true;
  }
  for (std::string &Word : drop_begin(Work.Command)) {
    if (!fs::equivalent(Word, Next.Original))
      continue;
    Word = Neighbour.str();
    IsNamed = true;
  }
  if (!IsNamed)
    return failure("cannot put an instrumented copy in place of '" +
                   Next.Original + "': mount namespaces are forbidden here (" +
                   WhyNoMount +
                   ") and the command does not name it; use --mode trace");
  Next.Neighbour = Neighbour.str();
  std::error_code Cause = fs::copy_file(Next.Copy, Neighbour);
  if (!Cause)
    Cause = fs::setPermissions(Neighbour, fs::all_read | fs::all_exe);
  return Cause ? createFileError(Neighbour, Cause) : Error::success();
}

static Error spawnWithCopies(Workload &Work,
                             MutableArrayRef<InstrumentedCopy> Copies) {
  Error NoMount = Work.spawn([&] { return mountCopies(Copies); });
  if (!NoMount)
    return Error::success();
  std::string Why = toString(std::move(NoMount));
  for (InstrumentedCopy &Next : Copies)
    if (Error Cause = substituteInCommand(Work, Next, Why))
      return Cause;
  return Work.spawn();
}

static Expected<RecordedBinary>
sumProcesses(const InstrumentedCopy &Next, std::vector<std::string> &Warnings) {
  RecordedBinary Result;
  Result.Judged.IsExact = true;
  std::error_code Cause;
  for (fs::directory_iterator Entry(Next.Profiles.path(), Cause), End;
       !Cause && Entry != End; Entry.increment(Cause)) {
    Expected<std::unique_ptr<InputStream>> In =
        InputStream::open(Entry->path());
    if (!In)
      return In.takeError();
    DamageLog Damage(sys::path::filename(Entry->path()));
    LineReader Lines(**In, Damage);
    if (Error Failed = readFdata(Lines, Result.Counts).takeError())
      return Failed;
    append_range(Warnings, Damage.messages());
  }
  if (Cause)
    return createFileError(Next.Profiles.path(), Cause);
  if (Result.Counts.empty())
    return failure("no process of '" + Next.Original +
                   "' wrote counts: it did not run, or it ended by a signal, "
                   "exec or _exit; --mode trace records those too");
  return Result;
}

/// Smaller ones, such as the C runtime's, have little to lay out.
static constexpr uint64_t CacheLine = 64;

static bool hasBranches(const Disassembler &Decoder,
                        const FunctionSymbol &Function) {
  for (auto Next = Decoder.decode(Function.Address);
       Next && Next->Address - Function.Address < Function.Size;
       Next = Decoder.decode(Next->end()))
    if (Next->Flow == DecodedInstruction::ConditionalJump)
      return true;
  return false;
}

/// Names the functions that were called but that llvm-bolt could not analyse.
static Error noteUncounted(const Binary &File, const RawProfile &Counts,
                           std::vector<std::string> &Notes) {
  Expected<std::unique_ptr<Disassembler>> Decoder = Disassembler::create(File);
  if (!Decoder)
    return Decoder.takeError();
  std::map<StringRef, uint64_t> Calls;
  Counts.forEachBranch(
      [&](const BranchRecord &Edge) { Calls[Edge.To.Name] += Edge.Count; });
  Counts.forEachBranch(
      [&](const BranchRecord &Edge) { Calls.erase(Edge.From.Name); });
  std::vector<std::pair<uint64_t, StringRef>> Uncounted;
  for (auto [Name, Count] : Calls)
    if (const FunctionSymbol *Callee = File.findByProfileName(Name);
        Callee && Callee->Size > CacheLine && hasBranches(**Decoder, *Callee))
      Uncounted.emplace_back(Count, Callee->Name);
  if (!Uncounted.empty())
    Notes.push_back(
        formatv("llvm-bolt could not count branches in {0} of the functions "
                "that ran, such as '{1}'; --mode trace sees them",
                Uncounted.size(), max_element(Uncounted)->second));
  return Error::success();
}

static void warnOfSplits(const Binary &File,
                         std::vector<std::string> &Warnings) {
  size_t Parts = count_if(File.symbols(), [](const FunctionSymbol &Function) {
    return Function.Name.ends_with(".cold");
  });
  if (Parts)
    Warnings.push_back(
        formatv("llvm-bolt may skip or miscount split functions, and '{0}' has "
                "{1}; use --mode trace, or link with the output of 'hotweave "
                "flags --emit-relocs'",
                File.path(), Parts));
}

Error checkInstrumenting() {
  return Subprocess::run({HOTWEAVE_BOLT, "--version"}).takeError();
}

Expected<Recording> recordExact(Workload &Work, BinaryList Files) {
  ScratchFolder Scratch;
  if (Error Cause = Scratch.create("hotweave", fs::owner_all | fs::all_exe))
    return Cause;
  std::vector<InstrumentedCopy> Copies(Files.size());
  for (auto [File, Copy] : zip(Files, Copies))
    if (Error Cause = instrument(*File, Scratch.path(), Copy))
      return Cause;
  if (Error Cause = spawnWithCopies(Work, Copies))
    return Cause;
  if (Error Cause = Work.release())
    return Cause;
  Work.awaitEnd();
  // An instrumented process aborts if it finds nowhere to write its counts.
  if (Work.isAbandoned())
    waitpid(Work.id(), nullptr, 0);

  Recording Result;
  for (auto [File, Copy] : zip(Files, Copies)) {
    warnOfSplits(*File, Result.Warnings);
    Expected<RecordedBinary> Sum = sumProcesses(Copy, Result.Warnings);
    Error Cause =
        Sum ? noteUncounted(*File, Sum->Counts, Result.Notes) : Sum.takeError();
    if (Cause)
      Result.Binaries.emplace_back(std::move(Cause));
    else
      Result.Binaries.emplace_back(std::move(*Sum));
  }
  return Result;
}

} // namespace hotweave
