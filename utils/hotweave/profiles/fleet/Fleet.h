// The recordings of a fleet of servers, which may run several programs and
// several releases of each.
//
// Counts are summed by build ID and address while the files are read, a few at
// a time. Each build is then looked up, disassembled and bound once. So time is
// in proportion to the input, and memory to the code that ran. Of a recording
// itself, only its name and what became of it are kept.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_FLEET_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_FLEET_H

#include "profile/Profile.h"
#include "profile/binary/RecordedFiles.h"
#include "profile/merge/InputList.h"
#include "utils/hotweave/profiles/fleet/BuildFinder.h"
#include "utils/hotweave/profiles/fleet/SameProgram.h"
#include <set>

namespace hotweave {

/// All that was recorded of one executable or library.
struct RecordedBuild {
  /// Empty if it has none, and then it cannot be found.
  std::string Id;
  ProgramIdentity Identity;
  /// The sum of its shares of the recordings' time.
  double Time = 0;
  /// Set by Fleet::bind() if it succeeds.
  std::optional<Profile> Bound;

  // Whoever takes the profiles sets these. Fleet::bind() sets Problem too.
  /// The program that it is a build of, or is named like.
  std::string Program;
  /// Why its counts are not used. Empty if they are.
  std::string Problem;
};

struct FleetRecording {
  std::string Path;
  /// Why it could not be read, with its name. Empty if it could.
  std::string Fault;
  /// The builds that it has counts for, as positions in Fleet::Builds.
  const std::vector<size_t> *Builds = nullptr;
};

class Fleet {
public:
  /// Reads files, and the files under folders. Only a name that does not exist
  /// is an error. \p Jobs is the number of threads; zero is one for each core.
  llvm::Error read(llvm::ArrayRef<MergeInput> Named, unsigned Jobs = 0);
  void bind(BuildFinder &Finder);

  std::vector<RecordedBuild> Builds;
  std::vector<FleetRecording> Recordings;

private:
  /// A build's counts until they are bound.
  struct Sum {
    /// Holds two files, since perf and the tracer name places differently.
    UnboundProfile Counts;
    std::vector<RecordingSummary> Summaries;
  };

  size_t positionOf(const RecordedFile &Ran);
  llvm::Error add(const UnboundProfile &Recorded, uint64_t Weight,
                  FleetRecording &Entry);
  static llvm::Error bind(RecordedBuild &Build, const Sum &Recorded,
                          BuildFinder &Finder);

  /// One for each of Builds.
  std::deque<Sum> Sums;
  /// By build ID, or else by path.
  llvm::StringMap<size_t> Positions;
  /// Most recordings have the same builds, so they share one list.
  std::set<std::vector<size_t>> BuildLists;
};

/// The sum of the bound profiles of \p Builds.
Profile sumOf(llvm::ArrayRef<RecordedBuild *> Builds);

} // namespace hotweave

#endif
