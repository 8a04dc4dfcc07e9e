#include "passes/host/LinkedFiles.h"
#include "profile/support/LinkerArguments.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace hotweave {

std::string memberName(StringRef Path, const object::Archive::Child &Member) {
  return formatv(
      "{0}({1} at {2})", Path,
      sys::path::filename(expectedToOptional(Member.getName()).value_or("")),
      Member.getChildOffset());
}

std::string lastLtoValue(const Words &Command, StringRef Name) {
  for (StringRef Word : reverse(Command)) {
    if (optionName(Word) == "plugin-opt")
      Word = Word.split('=').second;
    if (auto [Option, Value] = Word.ltrim('-').split('='); Option == Name)
      return Value.str();
  }
  return "";
}

void LinkedFiles::add(const std::string &Name, MemoryBufferRef Bytes) {
  if (identify_magic(Bytes.getBuffer()) != file_magic::archive)
    return Files.push_back({Name, Bytes});
  auto Archive = expectedToOptional(object::Archive::create(Bytes));
  if (!Archive)
    return;
  Error Damage = Error::success();
  for (const object::Archive::Child &Member : (*Archive)->children(Damage))
    if (auto Inner = expectedToOptional(Member.getMemoryBufferRef()))
      add(memberName(Name, Member), *Inner);
  consumeError(std::move(Damage));
  Archives.push_back(std::move(*Archive));
}

LinkedFiles::LinkedFiles(const Words &Command) {
  // A thin link may be given summaries in place of the objects. The objects say
  // more, so they are read if they are there.
  std::string Suffixes = lastLtoValue(Command, "thinlto-object-suffix-replace");
  auto [SummarySuffix, ObjectSuffix] = StringRef(Suffixes).split(';');
  std::set<sys::fs::UniqueID> Seen;
  for (const std::string &Path : objectsAndArchivesIn(Command)) {
    sys::fs::file_status Status;
    if (sys::fs::status(Path, Status) ||
        !Seen.insert(Status.getUniqueID()).second)
      continue;
    std::string Name = Path;
    if (StringRef Stem = Path; Stem.consume_back(SummarySuffix))
      Name = (Stem + ObjectSuffix).str();
    if (auto Bytes = MemoryBuffer::getFile(sys::fs::exists(Name) ? Name : Path,
                                           /*IsText=*/false,
                                           /*RequiresNullTerminator=*/false))
      add(Name, *Buffers.emplace_back(std::move(*Bytes)));
  }
}

} // namespace hotweave
