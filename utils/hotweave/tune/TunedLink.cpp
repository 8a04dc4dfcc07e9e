#include "utils/hotweave/tune/TunedLink.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/support/Files.h"
#include "utils/hotweave/tune/Obstacles.h"
#include "utils/hotweave/tune/RuntimeArchive.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace hotweave {

static std::string folderIn(const std::string &LinkFolder) {
  return absolutePath(LinkFolder + "/remedies");
}

static Words readList(const std::string &Path) {
  SmallVector<StringRef> Items;
  auto Text = MemoryBuffer::getFile(Path);
  if (Text)
    SplitString((*Text)->getBuffer(), Items, "\n");
  return {Items.begin(), Items.end()};
}

TunedLinkRecord TunedLinkRecord::read(const std::string &LinkFolder) {
  std::string Folder = folderIn(LinkFolder);
  return {expectedToStdOptional(
              parseRemedies(join(readList(Folder + "/applied"), ",")))
              .value_or(Remedies()),
          readList(Folder + "/added"), readList(Folder + "/dropped"),
          readList(Folder + "/folders")};
}

static Error save(const TunedLinkRecord &Record, const std::string &Folder) {
  for (const auto &[Name, Items] :
       {std::pair("/applied", Words{namesOf(Record.Applied)}),
        std::pair("/added", Record.AddedLibraries),
        std::pair("/dropped", Record.DroppedLibraries),
        std::pair("/folders", Record.Folders)})
    if (Error Cause = writeFile(Folder + Name, join(Items, "\n")))
      return Cause;
  return Error::success();
}

std::string TunedLinkRecord::describe() const {
  return join(map_range(Applied, nameOf), ", ") + "; it needs " +
         (AddedLibraries.empty() ? "no further library"
                                 : join(AddedLibraries, ", ") + " as well") +
         (DroppedLibraries.empty()
              ? ""
              : ", and no longer " + join(DroppedLibraries, ", "));
}

static Words libraryFoldersOf(const LinkCommand &Command) {
  Words Given = libraryFoldersIn(Command.LinkerJob), Folders;
  for (StringRef Word : Command.LinkerJob)
    if (!Word.starts_with("-") && sys::path::filename(Word).contains(".so"))
      Given.push_back(sys::path::parent_path(absolutePath(Word)).str());
  for (StringRef Option : {"rpath", "rpath-link"})
    for (StringRef List : optionValues(Command.LinkerJob, Option))
      for (StringRef Folder : split(List, ':'))
        Given.push_back(Folder.str());
  // The loader's cache has this folder, though clang does not name it.
  Given.emplace_back("/usr/local/lib");
  for (const std::string &Folder : Given) {
    // A linker script has no way to write a quotation mark.
    std::string Whole = absolutePath(Folder);
    if (!is_contained(Folders, Whole) && !is_contained(Whole, '"'))
      Folders.push_back(Whole);
  }
  return Folders;
}

/// A linker script that adds the allocator, and the members of the runtime
/// archive that define the symbols which it names.
static std::string scriptFor(const Remedies &Chosen,
                             const LoadedFiles &Untuned) {
  std::string Script;
  raw_string_ostream Out(Script);
  std::optional<Remedy> Which = allocatorIn(Chosen);
  if (Chosen.count(Remedy::HugeCode))
    Out << "EXTERN(hotweave_huge_code)\n";
  if (Chosen.count(Remedy::HugeHeap))
    Out << "EXTERN(hotweave_huge_heap_" << (Which ? nameOf(*Which) : "glibc")
        << ")\n";
  if (Which)
    Out << "EXTERN(hotweave_allocator_start)\n";
  Out << "INPUT(libhotweave-runtime.a)\n";

  std::optional<LoadedFile> Allocator =
      Which ? findAllocator(*Which, Untuned) : std::nullopt;
  if (!Allocator)
    return Script;
  // The first definition of `operator new` wins, at the link as in the loader.
  const LoadedFile *WithNew = Untuned.exporterOf("_Znwm");
  if (WithNew && hasNewThatCannotThrow(*Allocator)) {
    if (Chosen.count(Remedy::StaticCxx))
      Out << "EXTERN(" << join(formsOfOperatorNew(), " ")
          << ")\nINPUT(-l:" << archiveFor(*WithNew) << ")\n";
    else
      Out << "INPUT(\"" << WithNew->Path << "\")\n";
  }
  Out << "INPUT(\"" << Allocator->Path << "\")\n";
  return Script;
}

/// Writes the files that \p Chosen need, among them a response file with their
/// flags, which is returned as a word for clang.
static Expected<std::string> prepare(const Remedies &Chosen,
                                     const LoadedFiles &Untuned,
                                     const std::string &Folder) {
  std::string Script = Folder + "/hotweave-remedies.ld";
  // The allocator must be loaded even if only libraries call it.
  Words ForLinker = {"--push-state", "--no-as-needed", "-Bdynamic", Script,
                     "--pop-state"};
  // A huge page of a file must start at a multiple of its size, in the file and
  // in memory.
  if (Chosen.count(Remedy::HugeCode))
    append_values(ForLinker, "-z", "max-page-size=" + utostr(HugePageBytes),
                  "-z", "separate-code");

  std::string Flags;
  raw_string_ostream Out(Flags);
  if (Chosen.count(Remedy::StaticCxx)) {
    Out << "--start-no-unused-arguments -static-libstdc++ "
           "--end-no-unused-arguments\n";
    // A program that exports all its symbols must not export the library's too.
    ForLinker.emplace_back("--exclude-libs=libstdc++.a,libc++.a,libc++abi.a");
  }
  for (StringRef Word : ForLinker) {
    sys::printArg(Out << "-Xlinker ", Word, /*Quote=*/true);
    Out << '\n';
  }
  if (Error Cause = joinErrors(
          joinErrors(writeFile(Script, scriptFor(Chosen, Untuned)),
                     writeFile(Folder + "/flags", Flags)),
          writeFile(Folder + "/libhotweave-runtime.a", runtimeArchive())))
    return Cause;
  return "@" + Folder + "/flags";
}

/// The names of the libraries of \p These that \p Those do not have.
static Words librariesOnlyIn(const LoadedFiles &These,
                             const LoadedFiles &Those) {
  Words Names;
  for (const LoadedFile &Library : These.libraries())
    if (!is_contained(map_range(Those.Files, std::mem_fn(&LoadedFile::Name)),
                      Library.Name))
      Names.push_back(Library.Name);
  return Names;
}

static Error linkAndCheck(Relink &Link, const ProfileFiles &Followed,
                          bool Probes, const Remedies &Chosen,
                          const LoadedFiles &Untuned, TunedLinkRecord &Record) {
  Expected<std::string> Flags =
      prepare(Chosen, Untuned, folderIn(Link.folder()));
  if (!Flags)
    return Flags.takeError();
  Expected<Words> Given = expandResponseFiles(Link.command().Given);
  if (!Given)
    return Given.takeError();
  // After the command's own inputs, ours cannot change how those resolve. But
  // the allocator has to come before the C library, which rustc names itself.
  Additions More{{*Flags}, allocatorIn(Chosen) && is_contained(*Given, "-lc")};
  // LTO learns that the C++ library's functions are in the executable, which
  // changes every module that calls one.
  More.HasStaticCxx = Chosen.count(Remedy::StaticCxx);
  if (Error Cause = Link.link(Followed, Probes, More))
    return Cause;

  Expected<LoadedFiles> Tuned =
      LoadedFiles::read(Link.output(), Record.Folders);
  if (!Tuned)
    return Tuned.takeError();
  if (std::string Fault = faultIn(*Tuned, Chosen); !Fault.empty())
    return failure(Fault);
  Record.Applied = Chosen;
  Record.AddedLibraries = librariesOnlyIn(*Tuned, Untuned);
  Record.DroppedLibraries = librariesOnlyIn(Untuned, *Tuned);
  return Error::success();
}

static void warnOfOmission(const Relink &Link, const Remedies &Omitted,
                           StringRef Reason) {
  reportWarning(formatv("{0} is linked without {1}: {2}", Link.output(),
                        namesOf(Omitted), Reason));
}

static Error applyRemedies(Relink &Link, const ProfileFiles &Followed,
                           bool Probes, const Remedies &Wanted,
                           const std::string &UntunedPath,
                           TunedLinkRecord &Record) {
  if (Wanted.empty() || UntunedPath.empty())
    if (Error Cause = Link.link(Followed, Probes))
      return Cause;
  if (Wanted.empty())
    return Error::success();
  // The sources may have changed since the remedies were chosen.
  Expected<LoadedFiles> Untuned = LoadedFiles::read(
      UntunedPath.empty() ? Link.output() : UntunedPath, Record.Folders);
  if (!Untuned)
    return Untuned.takeError();
  Remedies Safe;
  for (Remedy Each : Wanted) {
    if (std::string Why = obstacleTo(Each, Safe, *Untuned); !Why.empty())
      warnOfOmission(Link, {Each}, Why);
    else
      Safe.insert(Each);
  }

  if (!Safe.empty()) {
    Error Failed = linkAndCheck(Link, Followed, Probes, Safe, *Untuned, Record);
    if (!Failed)
      return Error::success();
    warnOfOmission(Link, Safe, toString(std::move(Failed)));
  }
  return Link.link(Followed, Probes);
}

Error linkWithRemedies(Relink &Link, const ProfileFiles &Followed, bool Probes,
                       const Remedies &Wanted, const std::string &Untuned) {
  if (Followed.Profile.empty())
    return Link.link(Followed, Probes);
  std::string Folder = folderIn(Link.folder());
  if (Error Cause = emptyFolder(Folder))
    return Cause;
  TunedLinkRecord Record;
  Record.Folders = libraryFoldersOf(Link.command());
  if (Error Cause =
          applyRemedies(Link, Followed, Probes, Wanted, Untuned, Record))
    return Cause;
  return save(Record, Folder);
}

} // namespace hotweave
