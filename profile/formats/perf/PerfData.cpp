// Reads perf.data by asking perf what it holds, then streaming `perf script`.

#include "profile/formats/perf/AddressInput.h"
#include "profile/formats/perf/Perf.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

bool looksLikePerfData(StringRef Head) { return Head.starts_with("PERFILE2"); }

static std::vector<std::string> perfCommand(StringRef Path,
                                            std::vector<std::string> Words) {
  Words.insert(Words.begin(), "perf");
  // Without --force, perf refuses a file that another user recorded.
  append_values(Words, "--force", "--input=" + Path.str());
  return Words;
}

/// The paths under which \p File's build ID was recorded.
static Expected<std::vector<std::string>> recordedPaths(StringRef Path,
                                                        const Binary &File) {
  Expected<std::string> List =
      Subprocess::run(perfCommand(Path, {"buildid-list"}));
  if (!List)
    return List.takeError();
  std::vector<std::string> Paths;
  StringRef NamesakeId;
  for (StringRef Line : split(*List, '\n')) {
    auto [Id, Name] = Line.split(' ');
    Name = Name.ltrim();
    if (hasBuildId(File, Id))
      Paths.push_back(Name.str());
    else if (sys::path::filename(Name) == sys::path::filename(File.path()))
      NamesakeId = Id;
  }
  if (Paths.empty() && !NamesakeId.empty() && !File.buildId().empty())
    return failure("recorded on the build with ID " + NamesakeId + ", but '" +
                   File.path() + "' has " + File.buildId());
  return Paths;
}

Expected<uint64_t> readPerfData(StringRef Path, DamageLog &Damage,
                                const Binary *File, RawProfile &Sum) {
  auto Named = [&](Error Cause) {
    return failure(Damage.describe(0, toString(std::move(Cause))));
  };
  if (!sys::fs::is_regular_file(Path))
    return Named(failure("perf.data must be a regular, uncompressed file"));
  Expected<std::string> Events =
      Subprocess::run(perfCommand(Path, {"evlist", "--verbose"}));
  if (!Events)
    return Named(Events.takeError());
  std::vector<std::string> Paths;
  if (File)
    if (Error Cause = recordedPaths(Path, *File).moveInto(Paths))
      return Named(std::move(Cause));

  bool HasStacks = StringRef(*Events).contains("BRANCH_STACK");
  Expected<std::unique_ptr<Subprocess>> Script = Subprocess::start(perfCommand(
      Path, {"script", "--fields", HasStacks ? "pid,brstack" : "pid,event,ip",
             "--hide-call-graph", "--show-mmap-events", "--show-task-events",
             "--show-lost-events"}));
  if (!Script)
    return Named(Script.takeError());
  LineReader Lines(**Script, Damage);
  Expected<uint64_t> Records = readPerfScript(Lines, File, Sum, Paths);
  if (!Records)
    return Records;
  if (Error Cause = (*Script)->wait())
    return Named(std::move(Cause));
  return Records;
}

} // namespace hotweave
