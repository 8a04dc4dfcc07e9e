#include "utils/hotweave/project/Compilations.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/project/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace hotweave {

Words flagsToListHeaders(const std::string &File) {
  return {"-Xclang", "-header-include-file", "-Xclang", File};
}

/// Clang escapes quotes and backslashes in the list.
static Expected<Words> readHeaderList(const std::string &Path) {
  auto Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createFileError(Path, Text.getError());
  SmallVector<StringRef> Lines;
  SplitString((*Text)->getBuffer(), Lines, "\n");
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Headers;
  for (StringRef Line : Lines)
    cl::TokenizeGNUCommandLine(("\"" + Line + "\"").str(), Saver, Headers);
  return Words(Headers.begin(), Headers.end());
}

static Words argumentsFor(const ClangCommand::Input &Source,
                          const ClangCommand &Command) {
  Words Arguments;
  for (size_t I = 0; I < Command.Arguments.size(); ++I)
    if (I == Source.Position || none_of(Command.Inputs, [&](const auto &Other) {
          return Other.Position == I;
        }))
      Arguments.push_back(Command.Arguments[I]);
  return withoutDependencyFile(Arguments);
}

Error rememberCompilation(const BuildState &State, const Words &Driver,
                          const ClangCommand &Command,
                          const std::string &Directory,
                          const std::string &HeaderList) {
  Expected<Words> Headers = readHeaderList(HeaderList);
  if (!Headers)
    return Headers.takeError();
  for (const ClangCommand::Input &Source : Command.Inputs) {
    if (Source.Type != ClangCommand::Input::Source)
      continue;
    Fields Record;
    Record["directory"] = {Directory};
    Record["environment"] = compilerEnvironment();
    Record["driver"] = Driver;
    Record["argument"] = argumentsFor(Source, Command);
    Record["read"] = {Source.Path};
    append_range(Record["read"], *Headers);
    for (const std::string &Path : Record["read"])
      Record["stamp"].push_back(stampOf(Path));

    Expected<std::string> Digest = digestOfFile(
        Command.Output.empty() ? sys::path::stem(Source.Path).str() + ".o"
                               : Command.Output);
    if (!Digest)
      return Digest.takeError();
    if (Error Cause = Record.write(State.compilationsFolder() + "/" + *Digest))
      return Cause;
  }
  return Error::success();
}

namespace {

class Recompiler {
public:
  Recompiler(const BuildState &State, const Words &Flags, std::string Folder)
      : State(State), Flags(Flags), Folder(std::move(Folder)) {}

  Error addWhatRan(const std::string &ProfilePath);
  /// Points \p Input at the file that run() will make in its place, if any.
  Error plan(std::string &Input);
  Error run() const;

private:
  struct Job {
    Words Command;
    Surroundings Around;
  };

  static Error runInParallel(ArrayRef<Job> Jobs);
  bool hasCodeThatRan(MemoryBufferRef Object) const;
  std::optional<Fields> compilationOf(MemoryBufferRef Object) const;
  Expected<std::string> newPath(StringRef Name);
  Expected<std::string> planObject(Fields &Record, StringRef Name);
  Error planArchive(MemoryBufferRef Bytes, std::string &Input);

  const BuildState &State;
  const Words &Flags;
  std::string Folder;
  /// The functions that ran, and their source files, which outlast a rename.
  StringSet<> Ran;
  std::vector<Job> Compilations, Archives;
  size_t Paths = 0;
};

} // namespace

Error Recompiler::addWhatRan(const std::string &ProfilePath) {
  if (ProfilePath.empty())
    return Error::success();
  Expected<Profile> Bound = readBoundProfile(ProfilePath);
  if (!Bound)
    return Bound.takeError();
  for (const FunctionProfile &Function : Bound->Functions) {
    if (!Function.ran())
      continue;
    Ran.insert(Function.Name.Name);
    for (const FunctionName &Alias : Function.Aliases)
      Ran.insert(Alias.Name);
    if (!Function.File.empty())
      Ran.insert(Function.File);
  }
  return Error::success();
}

bool Recompiler::hasCodeThatRan(MemoryBufferRef Object) const {
  if (identify_magic(Object.getBuffer()) != file_magic::elf_relocatable)
    return false;
  auto File =
      expectedToStdOptional(object::ObjectFile::createELFObjectFile(Object));
  return File && any_of((*File)->symbols(), [&](object::SymbolRef Symbol) {
           auto Name = expectedToStdOptional(Symbol.getName());
           auto Traits = expectedToStdOptional(Symbol.getFlags());
           return Name && Traits &&
                  !(*Traits & object::SymbolRef::SF_Undefined) &&
                  Ran.contains(stableName(*Name));
         });
}

/// Gives none if the object can stay, or if compiling again would not give the
/// same program.
std::optional<Fields> Recompiler::compilationOf(MemoryBufferRef Object) const {
  if (!hasCodeThatRan(Object))
    return std::nullopt;
  std::optional<Fields> Record = expectedToStdOptional(Fields::read(
      State.compilationsFolder() + "/" + digestOf(Object.getBuffer())));
  if (!Record)
    return std::nullopt;
  for (auto [Path, Stamp] : zip((*Record)["read"], (*Record)["stamp"])) {
    if (stampOf(resolvePath(Record->one("directory"), Path)) == Stamp)
      continue;
    reportWarning(Record->one("read") + " keeps its layout: " + Path +
                  " was changed or removed after it was compiled");
    return std::nullopt;
  }
  return Record;
}

/// Files keep their names, which a linker script may select by.
Expected<std::string> Recompiler::newPath(StringRef Name) {
  std::string Own = Folder + "/" + utostr(Paths++);
  if (Error Cause = makeFolder(Own))
    return Cause;
  return Own + "/" + sys::path::filename(Name).str();
}

Expected<std::string> Recompiler::planObject(Fields &Record, StringRef Name) {
  Expected<std::string> Path = newPath(Name);
  if (!Path)
    return Path.takeError();
  Words Command = Record["driver"];
  append_range(Command, Flags);
  append_range(Command, Record["argument"]);
  // The build has shown the warnings already.
  append_values(Command, "-fno-lto", "-w", "-o", *Path);
  Compilations.push_back({Command, surroundingsOf(Record.one("directory"),
                                                  Record["environment"])});
  return Path;
}

Error Recompiler::planArchive(MemoryBufferRef Bytes, std::string &Input) {
  auto Archive = object::Archive::create(Bytes);
  if (!Archive)
    return Archive.takeError();
  std::vector<std::pair<MemoryBufferRef, std::optional<Fields>>> Members;
  Error Damage = Error::success();
  for (const object::Archive::Child &Member : (*Archive)->children(Damage)) {
    Expected<MemoryBufferRef> Object = Member.getMemoryBufferRef();
    if (!Object)
      return joinErrors(Object.takeError(), std::move(Damage));
    Members.emplace_back(*Object, compilationOf(*Object));
  }
  if (Damage || none_of(Members, [](auto &Each) { return !!Each.second; }))
    return Damage;

  Expected<std::string> Archiver = State.findTool("llvm-ar");
  if (!Archiver)
    return Archiver.takeError();
  if (Error Cause = newPath(Input).moveInto(Input))
    return Cause;
  Words Command = {*Archiver, "qcD", Input};
  for (auto &[Object, Record] : Members) {
    StringRef Name = Object.getBufferIdentifier(), Kept = Object.getBuffer();
    Expected<std::string> Path =
        Record ? planObject(*Record, Name) : newPath(Name);
    if (!Path)
      return Path.takeError();
    if (!Record)
      if (Error Cause = writeOutput(*Path, [&](raw_ostream &Out) {
            Out << Kept;
            return Error::success();
          }))
        return Cause;
    Command.push_back(*Path);
  }
  Archives.push_back({Command});
  return Error::success();
}

Error Recompiler::plan(std::string &Input) {
  auto Bytes = MemoryBuffer::getFile(Input);
  if (!Bytes)
    return createFileError(Input, Bytes.getError());
  if (identify_magic((*Bytes)->getBuffer()) == file_magic::archive)
    return planArchive(**Bytes, Input);
  std::optional<Fields> Record = compilationOf(**Bytes);
  return Record ? planObject(*Record, Input).moveInto(Input) : Error::success();
}

Error Recompiler::runInParallel(ArrayRef<Job> Jobs) {
  // Running a program flushes this, which is safe only if it is empty.
  outs().flush();
  // A pool of its own leaves no threads behind for the recorder's fork to lose.
  DefaultThreadPool Pool;
  std::mutex Guard;
  Error Failures = Error::success();
  for (const Job &Each : Jobs)
    Pool.async([&] {
      Error Cause = outputOf(Each.Command, Each.Around).takeError();
      std::lock_guard Held(Guard);
      Failures = joinErrors(std::move(Failures), std::move(Cause));
    });
  Pool.wait();
  return Failures;
}

Error Recompiler::run() const {
  if (Error Cause = runInParallel(Compilations))
    return Cause;
  return runInParallel(Archives);
}

Error compileAgain(const BuildState &State, const ProfileFiles &Followed,
                   const Words &Flags, const std::string &Folder,
                   MutableArrayRef<std::string> Inputs) {
  if (Error Cause = emptyFolder(Folder))
    return Cause;
  Recompiler Work(State, Flags, Folder);
  for (const std::string &Path : {Followed.Profile, Followed.Guide})
    if (Error Cause = Work.addWhatRan(Path))
      return Cause;
  // A link may name an archive twice.
  std::map<std::string, std::string> Planned;
  for (std::string &Input : Inputs) {
    auto [Entry, IsNew] = Planned.try_emplace(Input, Input);
    if (IsNew)
      if (Error Cause = Work.plan(Entry->second))
        return Cause;
    Input = Entry->second;
  }
  return Work.run();
}

} // namespace hotweave
