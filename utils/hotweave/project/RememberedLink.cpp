#include "utils/hotweave/project/RememberedLink.h"
#include "profile/Probes.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/link/LinkFlags.h"
#include "utils/hotweave/measure/Measure.h"
#include "utils/hotweave/pipeline/Relink.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/project/Compilations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

std::string RememberedLink::folderFor(const BuildState &State,
                                      StringRef Output) {
  constexpr size_t LongestName = 64, DigestLength = 12;
  return formatv("{0}/{1}-{2}", State.linksFolder(),
                 sys::path::filename(Output).take_front(LongestName),
                 digestOf(Output).substr(0, DigestLength));
}

Error RememberedLink::keepInput(const ClangCommand::Input &File) {
  std::string Own = Folder + "/inputs/" + utostr(File.Position);
  std::string Kept = Own + "/" + sys::path::filename(File.Path).str();
  bool IsObject = File.Type == ClangCommand::Input::Object;
  if (Error Cause = makeFolder(Own))
    return Cause;
  // Compilers replace their outputs, but a shell's `>` writes into a script. A
  // source is not kept, since it would find other headers from another folder.
  if (File.Type != ClangCommand::Input::Source)
    if (Error Cause = keepFile(File.Path, Kept, /*MayShare=*/IsObject))
      return Cause;
  Record["input-position"].push_back(utostr(File.Position));
  Record["input-prefix"].push_back(File.Prefix);
  Record["input-original"].push_back(resolvePath(directory(), File.Path));
  Record["input-kept"].push_back(Kept);
  Record["input-stamp"].push_back(stampOf(File.Path));
  return Error::success();
}

std::vector<RememberedLink::Input> RememberedLink::inputs() const {
  std::vector<Input> Inputs;
  for (auto [Position, Prefix, Original, Kept, Stamp] :
       zip(Record.all("input-position"), Record.all("input-prefix"),
           Record.all("input-original"), Record.all("input-kept"),
           Record.all("input-stamp")))
    Inputs.push_back({strtoul(Position.c_str(), nullptr, 10), Prefix, Original,
                      Kept, Stamp});
  return Inputs;
}

Expected<RememberedLink> RememberedLink::begin(const BuildState &State,
                                               const Words &Driver,
                                               const ClangCommand &Command,
                                               const std::string &Directory,
                                               const std::string &Folder) {
  RememberedLink Link(State, Folder);
  if (Error Cause = emptyFolder(Folder + "/inputs"))
    return Cause;
  auto Now = std::chrono::system_clock::now().time_since_epoch();
  Link.Record["time"] = {formatv("{0:x-16}", uint64_t(Now.count())).str()};
  Link.Record["build"] = {stampOf(State.settingsFile())};
  Link.Record["directory"] = {Directory};
  Link.Record["environment"] = compilerEnvironment();
  Link.Record["driver"] = Driver;
  Link.Record["argument"] = Command.Arguments;
  Link.Record["output-argument"] = {Command.Output};
  Link.Record["output"] = {resolvePath(Directory, Command.Output)};
  for (const std::string &Path : Link.ownFiles())
    if (Error Cause = removeFile(Path))
      return Cause;
  for (const ClangCommand::Input &File : Command.Inputs)
    if (Error Cause = Link.keepInput(File))
      return Cause;
  return Link;
}

std::vector<RememberedLink> RememberedLink::readAll(const BuildState &State) {
  std::vector<RememberedLink> Links;
  std::error_code Cause;
  for (fs::directory_iterator Entry(State.linksFolder(), Cause), End;
       !Cause && Entry != End; Entry.increment(Cause)) {
    RememberedLink Link(State, Entry->path());
    // A link that failed, or was killed, has left no record.
    if (!errorToBool(Fields::read(Link.recordFile()).moveInto(Link.Record)))
      Links.push_back(std::move(Link));
  }
  sort(Links, [](const RememberedLink &A, const RememberedLink &B) {
    return A.Record.one("time") < B.Record.one("time");
  });
  return Links;
}

std::string RememberedLink::replacedInput() const {
  for (const Input &File : inputs())
    if (fs::exists(File.Original) && stampOf(File.Original) != File.Stamp)
      return File.Original;
  return "";
}

std::string RememberedLink::lostInput() const {
  for (const Input &File : inputs())
    if (stampOf(File.Original) != File.Stamp &&
        stampOf(File.Kept) != File.Stamp)
      return File.Original;
  return "";
}

bool RememberedLink::isNew() const {
  return Record.one("build") == stampOf(State->settingsFile());
}

std::string RememberedLink::binary() const {
  return Folder + "/" + sys::path::filename(output()).str() + ".linked";
}

std::string RememberedLink::programPath() const {
  return programPathOf(State->Root, output());
}

double RememberedLink::seconds() const {
  return strtod(Record.one("seconds").c_str(), nullptr);
}

/// A profile fits only a build that has probes if the recorded one had.
Expected<bool> RememberedLink::needsProbes(const ProfileFiles &Followed) const {
  if (!Followed.Guide.empty())
    return true;
  if (Followed.Profile.empty())
    return State->Probes;
  Expected<Profile> Bound = readBoundProfile(Followed.Profile);
  if (!Bound)
    return Bound.takeError();
  return any_of(Bound->Functions,
                [](const auto &Each) { return hasProbes(Each.Blocks); });
}

Expected<std::string>
RememberedLink::digestFor(const ProfileFiles &Followed) const {
  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();
  Words Parts = {utostr(Followed.empty() && State->Probes)};
  for (const std::string &Path : {*Plugin, Followed.Profile, Followed.Guide}) {
    Expected<std::string> Digest = Path.empty() ? "" : digestOfFile(Path);
    if (!Digest)
      return Digest.takeError();
    Parts.push_back(*Digest);
  }
  return join(Parts, ".");
}

Expected<bool> RememberedLink::follows(const ProfileFiles &Followed) const {
  Expected<std::string> Digest = digestFor(Followed);
  if (!Digest)
    return Digest.takeError();
  return *Digest == Record.one("follows");
}

Expected<Words> RememberedLink::argumentsFor(const ProfileFiles &Followed,
                                             bool Probes) const {
  FlagRequest Request;
  Request.For = Host::Compile;
  Request.Profile = Followed.Profile;
  Request.Guide = Followed.Guide;
  Request.Probes = Probes;
  // Relink gives the link an order file.
  Request.PluginOptions = {"-hotweave-ordered"};
  // The link may compile sources too.
  Expected<Words> Flags =
      State->UsesLto ? State->compileFlags() : prepareFlags(Request);
  if (!Flags)
    return Flags.takeError();

  std::vector<Input> Inputs = inputs();
  Words Paths;
  for (const Input &File : Inputs)
    Paths.push_back(stampOf(File.Original) == File.Stamp ? File.Original
                                                         : File.Kept);
  if (!State->UsesLto && !Followed.empty())
    if (Error Cause =
            compileAgain(*State, Followed, *Flags, Folder + "/objects", Paths))
      return Cause;

  Words Arguments = Record.all("argument");
  for (auto [File, Path] : zip_equal(Inputs, Paths))
    if (Path != File.Original && File.Position < Arguments.size())
      Arguments[File.Position] = File.Prefix + Path;
  append_range(*Flags, Arguments);
  if (!State->UsesLto)
    Flags->push_back("-fno-lto");
  return Flags;
}

Error RememberedLink::runLinker(Transaction &Changes,
                                const ProfileFiles &Followed,
                                const std::string &Output) const {
  RelinkSettings Settings;
  Settings.Folder = Folder;
  Settings.For = State->UsesLto ? Host::Lto : Host::Link;
  Settings.NeedsBitcode = false;
  Settings.UsesCache = State->IsWritable;
  if (Error Cause = needsProbes(Followed).moveInto(Settings.Probes))
    return Cause;
  Expected<Words> Arguments = argumentsFor(Followed, Settings.Probes);
  if (!Arguments)
    return Arguments.takeError();

  // The build may have used a response file because it had to.
  std::string ResponseFile = Folder + "/arguments";
  if (Error Cause = writeOutput(ResponseFile, [&](raw_ostream &Out) {
        for (StringRef Word : *Arguments) {
          sys::printArg(Out, Word, /*Quote=*/true);
          Out << '\n';
        }
        return Error::success();
      }))
    return Cause;
  Words Whole = Record.all("driver");
  append_values(Whole, "@" + ResponseFile, "-o", Output);
  Expected<LinkCommand> Command = LinkCommand::inspect(
      Whole, surroundingsOf(directory(), Record.all("environment")));
  if (!Command)
    return Command.takeError();
  auto Linker = Relink::open(std::move(*Command), std::move(Settings));
  if (!Linker)
    return Linker.takeError();
  return (*Linker)->link(Changes, Followed.Profile, Followed.Guide);
}

Error RememberedLink::link(Transaction &Changes, const ProfileFiles &Followed,
                           bool InPlace) {
  Expected<std::string> Digest = digestFor(Followed);
  if (!Digest)
    return Digest.takeError();
  std::string Output = Record.one("output-argument");
  if (!InPlace) {
    if (Error Cause = makeFolder(Folder + "/output"))
      return Cause;
    Output = Folder + "/output/" + sys::path::filename(output()).str();
  }

  auto Start = std::chrono::steady_clock::now();
  if (Error Cause = runLinker(Changes, Followed, Output))
    return Cause;
  std::chrono::duration<double> Time = std::chrono::steady_clock::now() - Start;
  // Not a hard link: GNU strip would write through it.
  if (Error Cause = copyProgram(InPlace ? output() : Output, binary()))
    return Cause;
  if (Followed.empty()) {
    if (Error Cause = removeFile(baseline()))
      return Cause;
    if (Error Cause = keepFile(binary(), baseline(), /*MayShare=*/true))
      return Cause;
  }
  Record["follows"] = {*Digest};
  if (Record["seconds"].empty())
    Record["seconds"] = {formatv("{0:F3}", Time.count()).str()};
  return Record.write(recordFile());
}

} // namespace hotweave
