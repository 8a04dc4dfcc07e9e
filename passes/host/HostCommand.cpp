#include "passes/host/HostCommand.h"
#include "passes/host/LinkedFiles.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/LinkerArguments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"
#include <link.h>

using namespace llvm;

namespace hotweave {

Expected<Words> hostCommand() {
  constexpr StringLiteral Path = "/proc/self/cmdline";
  auto Bytes = MemoryBuffer::getFileAsStream(Path);
  if (!Bytes)
    return createFileError(Path, Bytes.getError());
  Words Command;
  for (StringRef Word : split((*Bytes)->getBuffer().drop_back(), '\0'))
    Command.push_back(Word.str());
  return expandResponseFiles(Command);
}

/// The plugin's option that \p Word passes on, if it does.
static StringRef pluginOptionIn(StringRef Word) {
  return optionName(Word) == "plugin-opt" ? optionName(Word.split('=').second)
                                          : "";
}

/// These options differ between a link with a profile and one without. They
/// need not be in the cache's key, since they act after code generation, or
/// affect it only through a Decision. Nor does it matter where jobs are run,
/// or whether the link counts, since it then uses only the optimised bitcode.
static bool isHarmless(StringRef Word) {
  return Word == "-z" || Word == "keep-text-section-prefix" ||
         is_contained({"emit-relocs", "symbol-ordering-file",
                       "no-warn-symbol-ordering", "discard-locals",
                       "thinlto-cache-dir", "dependency-file",
                       "thinlto-distributor", "thinlto-distributor-arg"},
                      optionName(Word)) ||
         is_contained({"hotweave-profile", "hotweave-digest",
                       "hotweave-ordered", "hotweave-split",
                       "hotweave-align-loops", "hotweave-module-cache",
                       "hotweave-staging", "hotweave-count"},
                      pluginOptionIn(Word));
}

/// What `--tune` adds to a link (utils/hotweave/tune/TunedLink.cpp). These
/// options choose native libraries and place segments. Where a library changes
/// how a module's symbols are resolved, LLVM's own key changes too.
static bool isForRemedy(StringRef Word) {
  return Word.ends_with("/hotweave-remedies.ld") || Word == "separate-code" ||
         Word.starts_with("max-page-size=") ||
         is_contained({"push-state", "pop-state", "no-as-needed", "Bdynamic"},
                      optionName(Word));
}

static bool isForLto(StringRef Word) {
  StringRef Name = optionName(Word);
  return Name.contains("lto") ||
         is_contained({"mllvm", "plugin-opt", "load-pass-plugin"}, Name);
}

/// Adds a hash of each file that \p Word may name. The whole word may be a
/// path, and so may what follows any `=` in it.
static void addNamedFiles(StringRef Word, raw_ostream &Out) {
  for (; !Word.empty(); Word = Word.split('=').second)
    if (sys::fs::is_regular_file(Word))
      if (auto Bytes = MemoryBuffer::getFile(Word))
        writeBlob(contentHash((*Bytes)->getBuffer()), Out);
}

/// Adds the names that lld gives an archive's members, or else \p Path.
static void addModuleNames(const std::string &Path, Words &Names) {
  auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  auto Archive = Bytes ? expectedToOptional(object::Archive::create(**Bytes))
                       : std::nullopt;
  if (!Archive)
    return Names.push_back(Path);
  // lld reports a damaged archive itself.
  Error Damage = Error::success();
  for (const object::Archive::Child &Member : (*Archive)->children(Damage))
    Names.push_back(memberName(Path, Member));
  consumeError(std::move(Damage));
}

/// LLVM imports from modules in the order of their names, which its key leaves
/// out. The names themselves may be temporary, so only that order counts.
static void addOrderOfNames(const Words &Inputs, raw_ostream &Out) {
  Words Names;
  for (const std::string &Path : Inputs)
    addModuleNames(Path, Names);
  Words Sorted = Names;
  sort(Sorted);
  for (const std::string &Name : Names)
    Out << lower_bound(Sorted, Name) - Sorted.begin() << ' ';
}

static void addLoadedCode(raw_ostream &Out) {
  auto AddOne = [](dl_phdr_info *Loaded, size_t, void *Stream) {
    StringRef Path = Loaded->dlpi_name;
    sys::fs::file_status File;
    // The plugin's passes are loaded from a file under /proc. They are covered
    // by the hash of the file that `-load` names.
    if (!Path.starts_with("/proc/") &&
        !sys::fs::status(Path.empty() ? "/proc/self/exe" : Path, File))
      *static_cast<raw_ostream *>(Stream)
          << Path << ' ' << File.getSize() << ' '
          << File.getLastModificationTime().time_since_epoch().count() << '\n';
    return 0;
  };
  dl_iterate_phdr(AddOne, &Out);
}

std::string hashHostSettings(const Words &Command) {
  std::string Text;
  raw_string_ostream Out(Text);
  Words Inputs = possibleArchives(Command);
  erase_if(Inputs, std::not_fn(isObjectOrArchive));
  for (size_t I = 1; I < Command.size(); ++I) {
    StringRef Word = Command[I], Before = Command[I - 1];
    if (isHarmless(Word) || isForRemedy(Word))
      continue;
    if (isObjectOrArchive(Word)) {
      Inputs.push_back(Word.str());
      continue;
    }
    // A guide implies probes. The rest of its effect is checked for each
    // module.
    if (is_contained({"hotweave-guide", "hotweave-probes"},
                     pluginOptionIn(Word))) {
      writeBlob("probes", Out);
      continue;
    }
    writeBlob(Word, Out);
    if (isForLto(Word) || (isForLto(Before) && !Before.contains('=')))
      addNamedFiles(Word, Out);
  }
  addOrderOfNames(Inputs, Out);
  addLoadedCode(Out);
  // For debug information, and for `-mcpu=native`.
  SmallString<128> Directory;
  if (!sys::fs::current_path(Directory))
    writeBlob(Directory, Out);
  writeBlob(sys::getHostCPUName(), Out);
  return contentHash(Text);
}

Words describeClashes(const Words &Command) {
  Words Clashes;
  Words Orders = optionValues(Command, "symbol-ordering-file");
  for (const std::string &Path : Orders)
    if (Path != Orders.back())
      Clashes.push_back(
          "lld follows only the last --symbol-ordering-file, so " + Path +
          " is ignored; 'hotweave optimize' joins them");

  if (lastOption(Command, {"build-id"}) == "--build-id")
    for (const std::string &Word : Command)
      if (Word != "--build-id" && optionName(Word) == "build-id")
        Clashes.push_back(Word +
                          " is overridden; give it after Hotweave's flags");

  StringRef Discards = lastOption(Command, {"x", "discard-all"});
  if (!Discards.empty())
    Clashes.push_back(Discards.str() +
                      " drops the symbols that recording and verifying static "
                      "functions need, and is overridden when a profile is "
                      "given; run 'strip -x' afterwards instead");
  return Clashes;
}

} // namespace hotweave
