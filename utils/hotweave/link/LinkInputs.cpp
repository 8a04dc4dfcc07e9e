#include "utils/hotweave/link/LinkInputs.h"
#include "profile/support/LinkerArguments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/IRObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

/// Undoes lld's quoting for make: `$$`, `\#` and `\ `.
static std::string unquoted(StringRef Name) {
  std::string Plain;
  for (size_t I = 0; I < Name.size(); ++I) {
    if (Name[I] == '$' || Name[I] == '\\')
      ++I;
    Plain += Name.substr(I, 1);
  }
  return Plain;
}

static bool holdsBitcode(MemoryBufferRef Bytes) {
  auto Archive = expectedToOptional(object::Archive::create(Bytes));
  if (!Archive)
    return !errorToBool(
        object::IRObjectFile::findBitcodeInMemBuffer(Bytes).takeError());
  // lld has just read the archive, so damage need not be reported here.
  Error Damage = Error::success();
  bool Found = false;
  for (const object::Archive::Child &Member : (*Archive)->children(Damage))
    if (auto Contents = expectedToOptional(Member.getMemoryBufferRef()))
      Found = Found || holdsBitcode(*Contents);
  consumeError(std::move(Damage));
  return Found;
}

/// The paths that the command gives, spelt as lld lists them.
static StringSet<> namedBy(const Words &Job) {
  Words Paths = possibleArchives(Job);
  append_range(Paths, Job);
  StringSet<> Named;
  for (StringRef Path : Paths) {
    SmallString<128> Plain;
    sys::path::native(Path, Plain);
    sys::path::remove_dots(Plain, /*remove_dot_dot=*/true);
    Named.insert(Plain);
  }
  return Named;
}

Expected<std::string> findUnnamedBitcode(const LinkCommand &Link,
                                         StringRef DependencyFile) {
  auto List = MemoryBuffer::getFile(DependencyFile);
  if (!List)
    return createFileError(DependencyFile, List.getError());
  StringSet<> Named = namedBy(Link.LinkerJob);
  // If clang compiles sources for this link, their objects have new temporary
  // names on each run and are gone by now. So that many inputs may be missing.
  auto Temporaries = count_if(Link.LinkerJob, [&](StringRef Word) {
    return !Word.starts_with("-") && Word.ends_with(".o") &&
           !sys::fs::exists(Word);
  });
  // The file has a Make rule for the output, and then an empty rule for each
  // input.
  for (StringRef Rule : drop_begin(split((*List)->getBuffer(), "\n\n"))) {
    std::string Path = unquoted(Rule.rsplit(':').first);
    if (Named.contains(Path))
      continue;
    auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                       /*RequiresNullTerminator=*/false);
    if (Bytes ? holdsBitcode(**Bytes) : Temporaries-- == 0)
      return Path;
  }
  return "";
}

} // namespace hotweave
