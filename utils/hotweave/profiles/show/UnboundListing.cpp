#include "utils/hotweave/profiles/show/UnboundListing.h"
#include "profile/formats/unbound/Unbound.h"
#include "profile/merge/Decompress.h"
#include "profile/merge/Detect.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace hotweave {

Expected<std::optional<UnboundProfile>> readIfUnbound(StringRef Path) {
  if (!sys::fs::is_regular_file(Path))
    return std::nullopt;
  Expected<std::unique_ptr<InputStream>> In = openDecompressed(Path);
  if (!In)
    return In.takeError();
  Expected<StringRef> Start = (*In)->peek(DetectionSize);
  if (!Start)
    return Start.takeError();
  if (!looksLikeUnbound(*Start))
    return std::nullopt;
  DamageLog Damage(Path);
  LineReader Lines(**In, Damage);
  return readUnbound(Lines);
}

void listUnbound(const UnboundProfile &Recorded, bool AsJson) {
  std::vector<const RecordedFile *> Files;
  for (const RecordedFile &Ran : Recorded.Files)
    if (Ran.Time != 0 || !Ran.Counts.empty())
      Files.push_back(&Ran);
  stable_sort(Files, [](const RecordedFile *A, const RecordedFile *B) {
    return A->Time > B->Time;
  });
  double Total = std::max(Recorded.totalTime(), 1.0);

  if (AsJson) {
    json::Array Listed;
    for (const RecordedFile *Ran : Files)
      Listed.push_back(json::Object{{"path", jsonText(Ran->Path)},
                                    {"build_id", Ran->BuildId},
                                    {"share", Ran->Time / Total},
                                    {"bursts", Ran->Summary.Bursts}});
    json::Value Root = json::Object{{"files", std::move(Listed)}};
    outs() << formatv("{0:2}\n", Root);
    return;
  }
  outs() << formatv("{0,7} {1,8}  {2,-40}  {3}\n", "Time", "Bursts", "Build ID",
                    "File");
  for (const RecordedFile *Ran : Files)
    outs() << formatv("{0,7:P1} {1,8}  {2,-40}  {3}\n", Ran->Time / Total,
                      Ran->Summary.Bursts,
                      Ran->BuildId.empty() ? "-" : Ran->BuildId, Ran->Path);
}

} // namespace hotweave
