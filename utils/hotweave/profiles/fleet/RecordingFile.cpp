#include "utils/hotweave/profiles/fleet/RecordingFile.h"
#include "profile/formats/ForeignFile.h"
#include "profile/formats/perf/Perf.h"
#include "profile/formats/unbound/Unbound.h"
#include "profile/merge/Decompress.h"
#include "profile/support/OutputFile.h"
#include "profile/support/ScratchFolder.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace hotweave {

static Error copyRest(InputStream &In, raw_ostream &Out) {
  for (;;) {
    Out << In.buffered();
    In.consume(In.buffered().size());
    Expected<bool> HasMore = In.fill();
    if (!HasMore || !*HasMore)
      return HasMore.takeError();
  }
}

/// perf seeks in its input, so a compressed file is expanded on disk first.
static Expected<UnboundProfile>
readPerfFile(const std::string &Path, InputStream &In, DamageLog &Damage) {
  if (sys::fs::is_regular_file(Path))
    if (auto Start = MemoryBuffer::getFileSlice(Path, /*MapSize=*/8, 0);
        Start && looksLikePerfData((*Start)->getBuffer()))
      return readPerfDataUnbound(Path, Damage);
  ScratchFolder Scratch;
  if (Error Cause = Scratch.create("hotweave-perf", sys::fs::owner_all))
    return createFileError(Path, std::move(Cause));
  std::string Expanded = Scratch.path() + "/perf.data";
  if (Error Cause = writeOutput(
          Expanded, [&](raw_ostream &Out) { return copyRest(In, Out); }))
    return Cause;
  if (In.isCutOff())
    return failure(Damage.describe(0, "the file is cut off"));
  return readPerfDataUnbound(Expanded, Damage);
}

Expected<UnboundProfile> readRecordingFile(const std::string &Path,
                                           DamageLog &Damage) {
  Expected<std::unique_ptr<InputStream>> In = openDecompressed(Path);
  if (!In)
    return In.takeError();
  constexpr size_t HeadSize = 4096;
  Expected<StringRef> Head = (*In)->peek(HeadSize);
  if (!Head)
    return Head.takeError();
  if (looksLikePerfData(*Head))
    return readPerfFile(Path, **In, Damage);
  if (looksLikeUnbound(*Head)) {
    LineReader Lines(**In, Damage);
    return readUnbound(Lines);
  }
  StringRef Why =
      Head->empty() ? "the file is empty" : explainForeignFile(*Head);
  return failure(Damage.describe(
      0, Why.empty() ? "this is neither an unbound recording nor perf.data; "
                       "'hotweave merge --binary' reads the other formats"
                     : Why));
}

} // namespace hotweave
