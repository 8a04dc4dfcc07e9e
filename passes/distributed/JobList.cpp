#include "passes/distributed/JobList.h"
#include "passes/distributed/JobCommand.h"
#include "passes/host/LinkedFiles.h"
#include "profile/support/Distribution.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/IRObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

using namespace llvm;

namespace hotweave {

/// lld calls a job's object `STEM.TASK.PID.native.o`, beside the link's output.
static std::string objectSuffix() {
  return "." + itostr(getpid()) + ".native.o";
}

Expected<Words> listJobIndexes(const Words &Command) {
  std::string Folder = sys::path::parent_path(linkerOutput(Command)).str();
  Expected<Words> Paths = listFolder(Folder.empty() ? "." : Folder);
  if (Paths)
    erase_if(*Paths, [Suffix = objectSuffix() + ".thinlto.bc"](StringRef Path) {
      return !Path.ends_with(Suffix);
    });
  return Paths;
}

static std::string hashOfModule(MemoryBufferRef Bytes) {
  auto File = expectedToOptional(object::readIRSymtab(Bytes));
  return File ? contentHash(File->Mods.front().getBuffer()) : "";
}

/// lld copies each archive member and fat object to a file of its own, and
/// names the module after that file. Returns, for each of \p Modules, the name
/// that it has in a link without jobs.
static StringMap<std::string>
originalNames(const StringMap<MemoryBufferRef> &Modules, const Words &Command) {
  LinkedFiles Inputs(Command);
  StringMap<std::string> Names;
  for (const LinkedFile &Each : Inputs.files())
    if (Modules.contains(Each.Name))
      Names[Each.Name] = Each.Name;
  if (Names.size() == Modules.size())
    return Names;

  StringMap<SmallVector<StringRef, 1>> ByHash;
  for (const LinkedFile &Each : Inputs.files())
    ByHash[hashOfModule(Each.Bytes)].push_back(Each.Name);
  for (const auto &Entry : Modules) {
    StringRef Path = Entry.first();
    if (Names.contains(Path))
      continue;
    // A module that only a linker script names keeps the name that lld gave it.
    SmallVector<StringRef, 1> Alike = ByHash.lookup(hashOfModule(Entry.second));
    auto *Namesake = find_if(Alike, [&](StringRef Name) {
      return sys::path::filename(Path).starts_with(sys::path::filename(Name));
    });
    Names[Path] = Namesake != Alike.end() ? *Namesake
                  : Alike.empty()         ? Path
                                          : Alike.front();
  }
  return Names;
}

static std::string absolute(StringRef Path) {
  SmallString<128> Whole(Path);
  std::ignore = sys::fs::make_absolute(Whole);
  return Whole.str().str();
}

/// Other machines do not see this one's temporary folder, where clang puts the
/// objects of the sources that a link command names.
static bool isTemporary(StringRef Path) {
  SmallString<128> Folder;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Folder);
  return sys::path::parent_path(absolute(Path)) == Folder.str().rtrim('/');
}

/// ThinLTO imports from modules in the order of their paths, and that order can
/// change the code. So if lld has renamed any module, each gets a path in
/// \p Folder that sorts as its original name does.
static Error placeModules(const StringMap<std::string> &Names,
                          const std::string &Folder,
                          StringMap<std::string> &NewPaths) {
  std::vector<std::pair<StringRef, StringRef>> Sorted;
  for (const auto &Entry : Names)
    Sorted.emplace_back(Entry.second, Entry.first());
  if (all_of(Sorted, [](const auto &Each) {
        return Each.first == Each.second && !isTemporary(Each.second);
      }))
    return Error::success();
  sort(Sorted);
  for (auto [Rank, Path] : enumerate(make_second_range(Sorted))) {
    std::string New = formatv("{0}/module-{1,0+8}.o", Folder, Rank);
    if (std::error_code Cause = isTemporary(Path)
                                    ? sys::fs::copy_file(Path, New)
                                    : sys::fs::create_link(absolute(Path), New))
      return createFileError(New, Cause);
    NewPaths[Path] = New;
  }
  return Error::success();
}

static Error completeCommonCommand(const Words &Command, Words &Arguments) {
  if (Arguments.front().empty())
    if (Error Cause = findJobCompiler().moveInto(Arguments.front()))
      return Cause;
  append_range(Arguments,
               flagsForJobs(Command, is_contained(Arguments, "-fpic")));
  return Error::success();
}

static Error completeJob(const Words &Command,
                         const StringMap<std::string> &NewPaths,
                         DistributedJob &Job) {
  for (std::string &Word : concat<std::string>(Job.Arguments, Job.Inputs))
    if (auto New = NewPaths.find(Word); New != NewPaths.end())
      Word = New->second;
  StringRef Stem = Job.Outputs.front();
  Stem.consume_back(objectSuffix());
  std::string Dwarf = splitDwarfFile(Command, Stem.rsplit('.').second);
  if (Dwarf.empty())
    return Error::success();
  for (const char *Option : {"-split-dwarf-file", "-split-dwarf-output"})
    append_values(Job.Arguments, "-Xclang", Option, "-Xclang", Dwarf);
  Job.Outputs.push_back(Dwarf);
  StringRef Parent = sys::path::parent_path(Dwarf);
  if (std::error_code Cause = sys::fs::create_directories(Parent))
    return createFileError(Parent, Cause);
  return Error::success();
}

/// A job's inputs are its module, its index, and the modules that it imports
/// from. \p Buffers comes to own the modules' bytes.
static Expected<ThinLinkFiles>
openFiles(const DistributedJobs &List, const Words &Command,
          std::vector<std::unique_ptr<MemoryBuffer>> &Buffers) {
  ThinLinkFiles Files;
  StringSet<> JobIndexes;
  for (const DistributedJob &Job : List.Jobs) {
    Files.Jobs.push_back({Job.Inputs[1], Job.Inputs[0]});
    JobIndexes.insert(sys::path::filename(Job.Inputs[1]));
    for (const std::string &Path : Job.Inputs) {
      if (Path == Job.Inputs[1] || Files.Modules.contains(Path))
        continue;
      auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false);
      if (!Bytes)
        return createFileError(Path, Bytes.getError());
      Files.Modules[Path] = *Buffers.emplace_back(std::move(*Bytes));
    }
  }
  if (Error Cause = listJobIndexes(Command).moveInto(Files.OtherIndexes))
    return Cause;
  erase_if(Files.OtherIndexes, [&](StringRef Path) {
    return JobIndexes.contains(sys::path::filename(Path));
  });
  return Files;
}

Expected<Words> prepareJobs(const LinkKnowledge &Link, const Words &Command,
                            const std::string &Path,
                            const std::string &Folder) {
  Expected<DistributedJobs> List = DistributedJobs::read(Path);
  if (!List)
    return List.takeError();
  std::vector<std::unique_ptr<MemoryBuffer>> Buffers;
  Expected<ThinLinkFiles> Files = openFiles(*List, Command, Buffers);
  if (!Files)
    return Files.takeError();
  StringMap<std::string> Names = originalNames(Files->Modules, Command);
  for (BriefedJob &Job : Files->Jobs)
    Job.ModuleName = Names.lookup(Job.ModulePath);
  if (Error Cause = placeModules(Names, Folder, Files->NewPaths))
    return Cause;
  if (Error Cause = briefJobs(Link, *Files))
    return Cause;

  if (Error Cause = completeCommonCommand(Command, List->CommonArguments))
    return Cause;
  Words Objects;
  for (auto [Job, Briefed] : zip_equal(List->Jobs, Files->Jobs)) {
    if (Error Cause = completeJob(Command, Files->NewPaths, Job))
      return Cause;
    Job.Name = Briefed.ModuleName;
    Job.Size = Briefed.Size;
    Objects.push_back(Job.Outputs.front());
  }
  stable_sort(List->Jobs,
              [](const auto &A, const auto &B) { return A.Size > B.Size; });
  if (Error Cause = List->write(Path))
    return Cause;
  return Objects;
}

} // namespace hotweave
