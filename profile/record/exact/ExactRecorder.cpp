// Records counting builds, whose counters the plugin has put in. The recorder
// only names a folder for the counts, and reads them when the command has
// ended.

#include "profile/counting/CountFiles.h"
#include "profile/record/Recording.h"
#include "profile/record/exact/CountFolder.h"
#include "profile/support/Failure.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {
namespace {

struct CountingBuild {
  CountLayout Layout;
  BlockMap Map;
};

} // namespace

static Expected<CountingBuild> openBuild(const Binary &File) {
  Expected<CountLayout> Layout = CountLayout::of(File);
  if (!Layout)
    return Layout.takeError();
  Expected<BlockMap> Map = BlockMap::read(File);
  if (!Map)
    return Map.takeError();
  if (none_of(Map->functions(),
              [](const PlacedFunction &Each) { return Each.Counting; }))
    return failure("'" + File.path() +
                   "' has lost the tables that explain its counters; give the "
                   "file from before stripping to --binary or --debug-file");
  return CountingBuild{std::move(*Layout), std::move(*Map)};
}

static Expected<RecordedBinary> collect(const CountFolder &Folder,
                                        const Binary &File,
                                        const CountingBuild &Build,
                                        std::vector<std::string> &Notes) {
  Expected<RunCounts> Counts = Folder.read(Build.Layout);
  if (!Counts)
    return Counts.takeError();
  if (Counts->Counters.empty())
    return failure("no process of '" + File.path() +
                   "' left counts: it did not run, or it did not get the "
                   "variable " HOTWEAVE_COUNTS_VARIABLE
                   " and the folder that this names");
  Expected<CountBinding> Bound = bindCounts(*Counts, File, Build.Map);
  if (!Bound)
    return Bound.takeError();
  if (Bound->Bound.Functions.empty())
    return failure("'" + File.path() +
                   "' was loaded, but none of its counted functions ran");
  if (Bound->ShowsRaces)
    Notes.push_back(formatv("threads of '{0}' raced for their counters, so its "
                            "counts are approximate",
                            File.path()));
  RecordedBinary Result;
  Result.Counted = std::move(Bound->Bound);
  return Result;
}

Expected<Recording> recordExact(Workload &Work, BinaryList Files) {
  std::vector<CountingBuild> Builds(Files.size());
  for (auto [File, Build] : zip_equal(Files, Builds))
    if (Error Cause = openBuild(*File).moveInto(Build))
      return Cause;
  CountFolder Folder;
  if (Error Cause = Folder.create())
    return Cause;
  if (Error Cause = Work.spawn([&] {
        return setenv(HOTWEAVE_COUNTS_VARIABLE, Folder.path().c_str(), 1) == 0;
      }))
    return Cause;
  if (Error Cause = Work.release())
    return Cause;
  Work.awaitEnd();

  Recording Result;
  for (auto [File, Build] : zip_equal(Files, Builds))
    Result.Binaries.push_back(collect(Folder, *File, Build, Result.Notes));
  return Result;
}

} // namespace hotweave
