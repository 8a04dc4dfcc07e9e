#include "utils/hotweave/train/Targets.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "utils/hotweave/profiles/AnyProfile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <filesystem>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {
namespace {

struct Source {
  std::string Path;
  BinaryOptions Options;
};

} // namespace

static Expected<Source> executableOf(StringRef Program) {
  ErrorOr<std::string> Path = sys::findProgramByName(Program);
  if (!Path || !fs::exists(*Path))
    return failure("cannot run '" + Program + "': no such program");
  SmallString<128> Real;
  if (fs::is_symlink_file(*Path) && !fs::real_path(*Path, Real))
    return Source{Real.str().str()};
  return Source{*Path};
}

/// /proc/PID/exe opens the very file that runs, even one in a container or one
/// since deleted. The path that it shows may name another file here.
static Expected<Source> executableOf(pid_t Process) {
  if (kill(Process, 0) != 0)
    return systemFailure("process " + Twine(Process));
  std::string Folder = "/proc/" + std::to_string(Process);
  Source Running{Folder + "/exe"};
  std::error_code Cause;
  std::string Shown = std::filesystem::read_symlink(Running.Path, Cause);
  if (Cause == std::errc::permission_denied)
    return failure("may not inspect process " + Twine(Process) +
                   ": it is another user's, is set-user-ID or has made itself "
                   "non-dumpable; that needs root");
  StringRef Name = Shown;
  Name.consume_back(" (deleted)");
  Running.Options.Name = Name.str();
  Running.Options.Root = Folder + "/root";
  return Running;
}

/// The executables of the command or the processes, without duplicates.
static Expected<std::vector<Source>>
findExecutables(const RecordRequest &Request) {
  std::vector<Source> Found;
  if (!Request.Command.empty())
    if (Error Cause =
            executableOf(Request.Command[0]).moveInto(Found.emplace_back()))
      return Cause;
  for (pid_t Process : Request.Processes) {
    Expected<Source> Next = executableOf(Process);
    if (!Next)
      return Next.takeError();
    if (none_of(Found, [&](const Source &Known) {
          return fs::equivalent(Known.Path, Next->Path);
        }))
      Found.push_back(std::move(*Next));
  }
  return Found;
}

static Error checkRecordable(const Binary &File, StringRef Output) {
  if (Error Cause = checkHasSymbols(File))
    return Cause;
  if (codeSegments(File.segments()).empty())
    return failure("'" + File.path() + "' holds no code");
  if (formatOfSuffix(Output) == Format::Hwp && !File.hasBlockMap())
    return failure("'" + File.path() +
                   "' has no block map, which .hwp needs: link it with the "
                   "output of 'hotweave flags', or record fdata");
  return Error::success();
}

static Expected<std::unique_ptr<Binary>>
openBinary(Source From, const RecordRequest &Request) {
  // A deployment may rewrite the file during the recording.
  From.Options.Copy = true;
  Expected<std::unique_ptr<Binary>> File =
      Binary::open(From.Path, From.Options);
  Error Cause =
      File ? checkRecordable(**File, Request.Output) : File.takeError();
  if (!Cause)
    return std::move(*File);
  std::string Message = toString(std::move(Cause));
  if (Request.BinaryPaths.empty())
    Message += "; --binary names the file to profile";
  if (File && (*File)->isStripped())
    Message += "; --debug-file gives its symbols; --unbound needs none";
  return failure(Message);
}

static Error checkWritable(StringRef Path, ArrayRef<Source> Inputs) {
  auto IsInput = [&](const Source &Input) {
    return fs::equivalent(Path, Input.Path) ||
           fs::equivalent(Path, Input.Options.DebugPath);
  };
  if (any_of(Inputs, IsInput) || fs::is_directory(Path))
    return failure("will not replace '" + Path + "' with a profile");
  if (Path == "-" || fs::exists(Path))
    return Error::success();
  StringRef Folder = sys::path::parent_path(Path);
  std::error_code Cause =
      fs::access(Folder.empty() ? "." : Folder, fs::AccessMode::Write);
  return Cause ? createFileError(Path, Cause) : Error::success();
}

/// With several binaries, `p.hwp` becomes `p.NAME.hwp` for each.
static Error nameOutputs(MutableArrayRef<RecordTarget> Targets,
                         StringRef Output) {
  if (Targets.size() == 1) {
    Targets.front().Output = Output.str();
    return Error::success();
  }
  if (Output == "-")
    return failure("several binaries cannot share standard output");
  StringRef Suffix = sys::path::extension(Output);
  StringSet<> Names;
  for (RecordTarget &Next : Targets) {
    StringRef Name = sys::path::filename(Next.File->path());
    if (!Names.insert(Name).second)
      return failure("the processes run two builds called '" + Name +
                     "'; choose one with --binary, or record --unbound");
    Next.Output = (Output.drop_back(Suffix.size()) + "." + Name + Suffix).str();
  }
  return Error::success();
}

static bool isCopyOf(const Binary &A, const Binary &B) {
  return !A.buildId().empty() && A.buildId() == B.buildId();
}

static Expected<std::vector<Source>>
chooseSources(const RecordRequest &Request, std::vector<Source> Running) {
  std::vector<Source> Sources;
  Sources.reserve(Request.BinaryPaths.size());
  for (const std::string &Path : Request.BinaryPaths)
    Sources.push_back({Path});
  if (Sources.empty())
    Sources = std::move(Running);
  if (Request.DebugPaths.empty())
    return Sources;
  if (Request.DebugPaths.size() != Sources.size())
    return failure("give one --debug-file for each binary, in the same order");
  for (auto [From, DebugPath] : zip(Sources, Request.DebugPaths))
    From.Options.DebugPath = DebugPath;
  return Sources;
}

Expected<std::vector<RecordTarget>> openTargets(const RecordRequest &Request) {
  std::vector<RecordTarget> Targets;
  Expected<std::vector<Source>> Running = findExecutables(Request);
  if (!Running)
    return Running.takeError();
  if (Request.Unbound) {
    if (Error Cause = checkWritable(Request.Output, *Running))
      return Cause;
    return Targets;
  }

  Expected<std::vector<Source>> Sources = chooseSources(Request, *Running);
  if (!Sources)
    return Sources.takeError();
  for (const Source &From : *Sources) {
    Expected<std::unique_ptr<Binary>> File = openBinary(From, Request);
    if (!File)
      return File.takeError();
    // Two containers of one image run the same build from different files, and
    // should share a profile.
    if (!Request.BinaryPaths.empty() ||
        none_of(Targets, [&](const RecordTarget &Known) {
          return isCopyOf(*Known.File, **File);
        }))
      Targets.push_back({std::move(*File)});
  }
  if (Error Cause = nameOutputs(Targets, Request.Output))
    return Cause;
  append_range(*Sources, *Running);
  for (const RecordTarget &Next : Targets)
    if (Error Cause = checkWritable(Next.Output, *Sources))
      return Cause;
  return Targets;
}

} // namespace hotweave
