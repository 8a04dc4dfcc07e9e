#include "utils/hotweave/project/WrappedLink.h"
#include "profile/binding/BlockMap.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/Messages.h"
#include "profile/support/ScratchFolder.h"
#include "utils/hotweave/profiles/fleet/SymbolStore.h"
#include "utils/hotweave/project/ArchiveOrder.h"
#include "utils/hotweave/project/FatObjects.h"
#include "utils/hotweave/project/LinkInterface.h"
#include "utils/hotweave/project/LinkRecord.h"
#include "utils/hotweave/project/ProfileChoice.h"
#include "utils/hotweave/project/ProfileFolder.h"
#include "utils/hotweave/support/Files.h"
#include "utils/hotweave/tune/TunedLink.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral NothingOptimized =
    "hotweave-cc compiled none of its code with -O2 or the like; clean the "
    "build, and see to CC and its flags";

namespace {

class WrappedLink {
public:
  WrappedLink(const Invocation &Run, const ProfileChoice &Choice,
              Following Followed, LinkRecord &Record)
      : Run(Run), State(Run.State), Choice(Choice),
        Followed(std::move(Followed)), Record(Record) {}

  /// Finds out what the link's objects and archives hold.
  Error readInputs();
  /// Replaces the output. An error is the reason why that cannot be done.
  Error linkWithPlugin();
  /// Keeps the result with its symbols, and strips it if the command asks.
  Error finish() const;

  bool hasPlainLink() const { return !HasPureBitcode; }
  bool hasTouchedOutput() const { return HasTouchedOutput; }

private:
  Expected<LinkCommand> inspect(const Words &Arguments) const;
  Error readInput(const std::string &Path);
  Error replaceUnsealedInputs(Words &Arguments) const;
  Expected<Words> arguments(const std::optional<LinkInterface> &Plain) const;
  Error runLinker(LinkCommand Command);
  std::string extractions() const { return Record.Folder + "/extractions"; }

  const Invocation &Run;
  const BuildState &State;
  const ProfileChoice &Choice;
  Following Followed;
  LinkRecord &Record;
  bool HasPureBitcode = false, HasSealedBitcode = false, IsLibrary = false;
  bool HasTouchedOutput = false;
  /// The inputs that hold bitcode which must not be used.
  std::set<std::string> Unsealed;
};

} // namespace

Expected<LinkCommand> WrappedLink::inspect(const Words &Arguments) const {
  // The build may have used a response file because it had to.
  std::string ResponseFile = Record.Folder + "/arguments", Text;
  raw_string_ostream Out(Text);
  for (StringRef Word : Arguments) {
    sys::printArg(Out, Word, /*Quote=*/true);
    Out << '\n';
  }
  if (Error Cause = writeFile(ResponseFile, Text))
    return Cause;
  Words Whole = Run.Driver;
  Whole.push_back("@" + ResponseFile);
  return LinkCommand::inspect(Whole);
}

Error WrappedLink::readInput(const std::string &Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  return forEachObject(**File, [&](MemoryBufferRef Object) {
    ObjectKind Kind = kindOfObject(Object);
    HasPureBitcode |= Kind == ObjectKind::Bitcode;
    HasSealedBitcode |= Kind == ObjectKind::Sealed;
    if (Kind == ObjectKind::Unsealed)
      Unsealed.insert(Path);
    if (State.IsWritable && (Kind != ObjectKind::Native || !State.UsesLto))
      if (auto Made = Compilation::find(State, contentHash(Object.getBuffer())))
        Record.Compilations.push_back(*Made);
    return Error::success();
  });
}

Error WrappedLink::readInputs() {
  Expected<LinkCommand> Command = inspect(Run.Command.Arguments);
  if (!Command)
    return Command.takeError();
  const Words &Job = Command->LinkerJob;
  IsLibrary = linksSharedLibrary(Job);
  StringSet<> Seen;
  for (const std::string &Path : objectsAndArchivesIn(Job))
    if (Seen.insert(Path).second)
      if (Error Cause = readInput(Path))
        return Cause;
  return Error::success();
}

Error WrappedLink::replaceUnsealedInputs(Words &Arguments) const {
  std::string Copies = Record.Folder + "/native";
  if (Error Cause = emptyFolder(Copies))
    return Cause;
  for (auto [Number, Path] : enumerate(Unsealed)) {
    // A copy keeps its name, which `-l` or a linker script may select by.
    std::string Folder = Copies + "/" + utostr(Number);
    std::string Copy = Folder + "/" + sys::path::filename(Path).str();
    if (Error Cause = makeFolder(Folder))
      return Cause;
    if (Error Cause = copyWithoutUnsealedBitcode(Path, Copy))
      return Cause;
    std::replace(Arguments.begin(), Arguments.end(), Path, Copy);
    Arguments.insert(Arguments.begin(), "-L" + Folder);
  }
  return Error::success();
}

Expected<Words>
WrappedLink::arguments(const std::optional<LinkInterface> &Plain) const {
  // Ours come first, so that the build's own options win.
  Words Arguments;
  if (!State.UsesLto) {
    if (Error Cause = compileFlagsFor(Choice.forSources(Run.Command.Sources))
                          .moveInto(Arguments))
      return Cause;
  } else if (!Run.Command.DecidesOnLto) {
    Arguments = {"-flto=thin"};
  }
  passToLinker(Arguments, {"--undefined-version"});
  if (State.UsesLto)
    passToLinker(Arguments, {"--fat-lto-objects"});
  if (Plain) {
    Expected<Words> Options = Plain->linkerOptions(IsLibrary, Record.Folder);
    if (!Options)
      return Options.takeError();
    passToLinker(Arguments, *Options);
  }

  append_range(Arguments, Run.Command.Arguments);
  if (!State.UsesLto)
    Arguments.push_back("-fno-lto");
  // The plain link has judged the command already.
  if (Plain) {
    append_values(Arguments, "-w", "-Qunused-arguments");
    passToLinker(Arguments, {"--no-fatal-warnings", "--allow-shlib-undefined"});
    passToLinker(Arguments, optionsToReportExtractions(extractions()));
  }
  if (State.UsesLto)
    if (Error Cause = replaceUnsealedInputs(Arguments))
      return Cause;
  return Arguments;
}

Error WrappedLink::runLinker(LinkCommand Command) {
  if (!Followed.Files.empty())
    warnOfLosses(Command);
  RelinkSettings Settings;
  Settings.Folder = Record.Folder;
  Settings.For = State.UsesLto ? Host::Lto : Host::Link;
  Settings.UsesCache = State.IsWritable;
  if (State.UsesLto && IsLibrary && hasPlainLink())
    Settings.PluginOptions = {"-hotweave-keep-preemption",
                              "-enable-import-metadata"};
  Settings.Log = Record.Folder + "/log";
  // A program of one source file, such as a test of `configure`, is one job.
  if (Run.Command.Sources.size() != 1 || !Run.Command.OtherInputs.empty())
    Settings.Launch = Launching::fromEnvironment();
  auto Linker = Relink::open(std::move(Command), Settings);
  if (!Linker)
    return Linker.takeError();
  HasTouchedOutput = true;
  (*Linker)->setCounts(Followed.Counts);
  bool IsUntunedInPlace = hasPlainLink() && !Run.Command.Strips;
  if (Error Cause = linkWithRemedies(**Linker, Followed.Files, Followed.Probes,
                                     Followed.Chosen,
                                     IsUntunedInPlace ? Record.Output : ""))
    return Cause;
  // After a plain link, only the plugin's messages are news.
  if (auto Log = MemoryBuffer::getFile(Settings.Log))
    for (StringRef Line : split((*Log)->getBuffer(), '\n'))
      if (!Line.empty() && (!hasPlainLink() || Line.contains("hotweave: ")))
        errs() << Line << '\n';
  return Error::success();
}

static Error requireMappedFunctions(const std::string &Output) {
  auto File = Binary::open(Output);
  if (!File)
    return File.takeError();
  return hasMappedCode(**File) ? Error::success() : failure(NothingOptimized);
}

Error WrappedLink::linkWithPlugin() {
  bool HasCode = State.UsesLto ? HasPureBitcode || HasSealedBitcode
                               : !Run.Command.OtherInputs.empty();
  if (!HasCode && !(Run.Command.Optimizes && !Run.Command.Sources.empty()))
    return failure(NothingOptimized);
  std::optional<LinkInterface> Plain;
  if (hasPlainLink())
    if (Error Cause = LinkInterface::read(Record.Output).moveInto(Plain))
      return Cause;
  Expected<Words> Arguments = arguments(Plain);
  if (!Arguments)
    return Arguments.takeError();
  Expected<LinkCommand> Command = inspect(*Arguments);
  if (!Command)
    return Command.takeError();
  if (Error Cause = runLinker(*Command))
    return Cause;
  if (!Plain)
    return Error::success();

  if (Error Cause = requireMappedFunctions(Record.Output))
    return Cause;
  if (Error Cause =
          requireSameDefinitions(Command->LinkerJob, extractions(), *Plain))
    return Cause;
  if (!IsLibrary)
    return Error::success();
  Expected<LinkInterface> Ours = LinkInterface::read(Record.Output);
  return Ours ? Plain->requireSameExports(*Ours) : Ours.takeError();
}

Error WrappedLink::finish() const {
  // Not a hard link, since GNU strip would write through it.
  if (Error Cause = copyProgram(Record.Output, Record.binary()))
    return Cause;
  if (Followed.Files.Profile.empty() && !Followed.Counts &&
      State.Doing != Phase::BuildingPlain) {
    std::string Recorded = Record.recordedBinary();
    if (Error Cause = removeFile(Recorded))
      return Cause;
    if (sys::fs::create_hard_link(Record.binary(), Recorded))
      if (Error Cause = copyProgram(Record.binary(), Recorded))
        return Cause;
  }
  if (!Run.Command.Strips)
    return Error::success();
  Expected<std::string> Objcopy = State.findTool("llvm-objcopy");
  if (!Objcopy)
    return Objcopy.takeError();
  return outputOf({*Objcopy, "--strip-all-gnu", Record.Output}).takeError();
}

/// The linker's first error is enough for a line of the summary.
static std::string obstacleIn(const std::string &Message) {
  StringRef Cause = StringRef(Message).split("error: ").second;
  if (Cause.empty())
    return StringRef(Message).split('\n').first.str();
  return ("Hotweave's link failed (" + Cause.split('\n').first +
          "); if LTO is the cause, clean the build and try --no-lto")
      .str();
}

/// \p Problem is whatever went wrong in reading the inputs.
static Expected<int> linkBothWays(const Invocation &Run, WrappedLink &Link,
                                  Error Problem, std::string &Obstacle) {
  if (Link.hasPlainLink()) {
    Expected<int> Status = statusOf(Run.between());
    if (!Status || *Status != 0) {
      consumeError(std::move(Problem));
      return Status;
    }
  }
  if (!Problem)
    Problem = Link.linkWithPlugin();
  if (Problem && Link.hasPlainLink()) {
    Obstacle = obstacleIn(toString(std::move(Problem)));
    Problem = Link.hasTouchedOutput() ? outputOf(Run.between()).takeError()
                                      : Error::success();
  } else if (!Problem) {
    Problem = Link.finish();
  }
  if (Problem)
    return Problem;
  return EXIT_SUCCESS;
}

static void describeCommand(const Invocation &Run, LinkRecord &Record) {
  Record.Directory = Run.Directory;
  for (const std::string &Path : Run.Command.Sources)
    Record.Sources.push_back(resolvePath(Run.Directory, Path));
  for (const std::string &Path : Run.Command.OtherInputs)
    if (isObjectOrArchive(Path))
      Record.Objects.push_back(resolvePath(Run.Directory, Path));
  if (Run.State.Doing == Phase::Building ||
      Run.State.Doing == Phase::BuildingPlain)
    Record.Command = Run.State.Command;
}

Expected<int> linkProgram(const Invocation &Run) {
  const BuildState &State = Run.State;
  LinkRecord Record =
      LinkRecord::begin(State, resolvePath(Run.Directory, Run.Command.Output));
  describeCommand(Run, Record);
  // A program that only the training command links is never recorded, so
  // Hotweave's link would be wasted on it.
  bool IsStray = State.Doing == Phase::Running && Record.Command.empty();
  ScratchFolder Scratch;
  if (!State.IsWritable || IsStray) {
    if (Error Cause = Scratch.create("hotweave-link", sys::fs::owner_all))
      return Cause;
    Record.Folder = Scratch.path();
  }
  if (IsStray)
    if (Error Cause = writeFile(State.strayLinkFile(), Record.Output))
      return Cause;
  if (State.Folder.empty() && !State.ForeignFolder.empty() &&
      Run.Command.Sources.empty())
    reportWarning(State.ForeignFolder + " belongs to another user, so " +
                  Run.Command.Output + " follows no profile");

  Expected<ProfileChoice> Choice = ProfileChoice::open(State);
  if (!Choice)
    return Choice.takeError();
  Expected<Following> Followed =
      Choice->forLink(programPathOf(State.Root, Record.Output));
  if (!Followed)
    return Followed.takeError();
  // If the link is killed, this record says that it must be done again.
  if (Error Cause = Record.save())
    return Cause;
  WrappedLink Link(Run, *Choice, *Followed, Record);
  Error Problem = Link.readInputs();
  if (IsStray && Link.hasPlainLink()) {
    consumeError(std::move(Problem));
    return statusOf(Run.between());
  }

  Expected<int> Status =
      linkBothWays(Run, Link, std::move(Problem), Record.Obstacle);
  if (!Status || *Status != 0) {
    Record.withdraw();
    return Status;
  }
  if (!Record.Obstacle.empty() && !Followed->Files.empty())
    reportWarning(Run.Command.Output +
                  " does not follow its profile: " + Record.Obstacle);
  // What a later `make install` links again is the build that is shipped.
  if (State.Doing == Phase::Idle && !State.Symbols.empty() &&
      Record.Obstacle.empty())
    if (Error Cause = keepInStore(State.Symbols, Record.binary(),
                                  programPathOf(State.Root, Record.Output)))
      reportWarning("the symbols are not kept: " + toString(std::move(Cause)));
  Record.Follows = Followed->Digest;
  if (Error Cause = Record.save())
    return Cause;
  return Status;
}

} // namespace hotweave
