// The weighted branches of a recording's bursts, and where its time went.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_TALLY_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_TALLY_H

#include "profile/record/TimeTally.h"
#include "profile/record/trace/CodeMap.h"
#include "profile/record/trace/Edge.h"

namespace hotweave {

class Tally {
public:
  /// Call it before adding each burst's edges.
  void beginBurst() { ++Bursts; }
  void add(const TracedEdge &Which, double Weight, uint64_t Sightings) {
    Entry &Sum =
        Shards[Which.From / MemoryImage::PageSize % Shards.size()][Which];
    Sum.Weights[Bursts % 2] += Weight;
    Sum.Sightings += Sightings;
  }
  /// Call it once for each file that the burst reached.
  void noteBurstIn(size_t File, double Weight) { of(File).Bursts.add(Weight); }
  /// Notes that a thread was found at \p Address. Zero, for a thread that was
  /// not sampled, stands for its executable.
  void noteTime(const CodeMap &Map, uint64_t Address, double Weight);

  /// Counts are scaled so that a sighting of average weight is 1.
  Recording finish(const CodeMapReader &Maps);

private:
  struct Entry {
    /// Odd and even bursts are kept apart, to judge the result by.
    std::array<double, 2> Weights = {};
    uint64_t Sightings = 0;
  };
  using EdgeCounts = llvm::DenseMap<TracedEdge, Entry>;
  struct FileTally {
    /// Empty until finish(). It has branches and runs apart.
    EdgeCounts Entries;
    EffectiveCount Bursts;
    double Time = 0;

    void addTo(RecordedFile &Result) const;
    Quality judge() const;
  };

  FileTally &of(size_t File) {
    if (File >= Files.size())
      Files.resize(File + 1);
    return Files[File];
  }
  void separateRuns();
  llvm::Expected<RecordedBinary> finishNamed(const UnboundProfile &Recorded,
                                             const CodeMapReader &Maps,
                                             size_t File) const;

  /// One large table would take milliseconds to grow, while a thread is held.
  std::array<EdgeCounts, 256> Shards;
  std::vector<FileTally> Files;
  uint64_t Bursts = 0;
  double TimeInNoFile = 0;
  TimeTally Kinds;
};

} // namespace hotweave

#endif
