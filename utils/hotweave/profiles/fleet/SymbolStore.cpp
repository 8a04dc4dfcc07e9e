#include "utils/hotweave/profiles/fleet/SymbolStore.h"
#include "profile/binary/RecordedFiles.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

StoredBuild::StoredBuild(StringRef Store, StringRef BuildId)
    : Code((Store + "/.build-id/" + BuildId.take_front(2) + "/" +
            BuildId.substr(2))
               .str()),
      Symbols(Code + ".debug"), LabelFile(Code + ".program") {}

std::string StoredBuild::label() const {
  auto Text = MemoryBuffer::getFile(LabelFile);
  return Text ? (*Text)->getBuffer().rtrim("\r\n").str() : "";
}

static uint64_t codeHashOf(const Binary &File) {
  return hashCode(File.segments(),
                  [&](Segment Part) { return File.codeAt(Part.Address); });
}

/// Whether the store has \p File already. A copy that is damaged, or that lacks
/// the code or the symbols, does not count.
static Expected<bool> isStored(const StoredBuild &Place, const Binary &File,
                               StringRef Label) {
  auto Earlier = expectedToStdOptional(Binary::open(Place.Symbols));
  if (!Earlier || (*Earlier)->isStripped() ||
      (*Earlier)->buildId() != File.buildId())
    return false;
  if (codeHashOf(**Earlier) == codeHashOf(File))
    return true;
  return failure(Place.Symbols + " holds other code with the build ID of " +
                 sys::path::filename(Label) +
                 ", so their recordings could not be told apart; let the "
                 "linker compute the ID");
}

Error keepInStore(const std::string &Store, const std::string &Path,
                  StringRef Label) {
  auto File = Binary::open(Path);
  if (!File)
    return File.takeError();
  // The layout takes one byte of the ID for a folder, and the rest for a name.
  if ((*File)->buildId().size() < 4) {
    reportWarning(sys::path::filename(Label) + " has no build ID, so " + Store +
                  " cannot keep it; do not link with --build-id=none");
    return Error::success();
  }
  StoredBuild Place(Store, (*File)->buildId());
  Expected<bool> IsStored = isStored(Place, **File, Label);
  if (!IsStored)
    return IsStored.takeError();
  if (Error Cause = makeFolder(sys::path::parent_path(Place.Code).str()))
    return Cause;
  if (!*IsStored)
    if (Error Cause = copyToOutput(Path, Place.Symbols))
      return Cause;
  if (Place.label().empty())
    if (Error Cause = writeFile(Place.LabelFile, (Label + "\n").str()))
      return Cause;
  std::error_code Cause =
      sys::fs::create_link(sys::path::filename(Place.Symbols), Place.Code);
  return Cause == std::errc::file_exists ? Error::success()
                                         : errorAt(Place.Code, Cause);
}

} // namespace hotweave
