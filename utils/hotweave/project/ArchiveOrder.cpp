#include "utils/hotweave/project/ArchiveOrder.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/Archive.h"

using namespace llvm;

namespace hotweave {

Words optionsToReportExtractions(const std::string &Report) {
  return {"--why-extract=" + Report, "--no-demangle"};
}

static bool archiveDefines(const std::string &Path, StringRef Symbol) {
  auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  auto Archive = Bytes ? expectedToStdOptional(object::Archive::create(**Bytes))
                       : std::nullopt;
  if (Archive)
    for (const object::Archive::Symbol &Each : (*Archive)->symbols())
      if (Each.getName() == Symbol)
        return true;
  return false;
}

Error requireSameDefinitions(const Words &Job, const std::string &Report,
                             const LinkInterface &Plain) {
  auto Text = MemoryBuffer::getFile(Report);
  if (!Text)
    return createFileError(Report, Text.getError());
  Words Inputs = objectsAndArchivesIn(Job);
  // lld calls a member `ARCHIVE(MEMBER)`.
  auto PositionOf = [&](StringRef Name) {
    return find(Inputs, Name.ends_with(")") ? Name.rsplit('(').first : Name);
  };
  // After the heading, each line has the user, the member and the symbol.
  for (StringRef Line : drop_begin(split((*Text)->getBuffer(), '\n'))) {
    auto User = PositionOf(Line.split('\t').first);
    auto Taken = PositionOf(Line.split('\t').second.split('\t').first);
    StringRef Symbol = Line.rsplit('\t').second;
    if (User == Inputs.end() || Taken >= User)
      continue;
    auto Later = std::find_if(User, Inputs.end(), [&](const std::string &Path) {
      return Path == *Taken || archiveDefines(Path, Symbol);
    });
    if (Plain.imports(Symbol) ||
        (Later != Inputs.end() && !sys::fs::equivalent(*Later, *Taken)))
      return failure("lld would take " + Symbol + " from " + *Taken +
                     ", and not from a later library");
  }
  return Error::success();
}

} // namespace hotweave
