// The weighted branches of a recording's bursts, and where its time went.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_TALLY_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_TALLY_H

#include "profile/record/trace/CodeMap.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>

namespace hotweave {

class Tally {
public:
  enum Kind { Jump, Return, Run, Kinds };

  /// Odd and even bursts are kept apart, to judge the result by.
  struct Entry {
    size_t File = 0;
    std::array<double, 2> Weights = {};
    uint64_t Sightings = 0;
    uint64_t LastBurst = 0;
  };

  /// The addresses are as AddressProfile takes them. The entry never moves.
  Entry &at(size_t File, Kind What, uint64_t From, uint64_t To) {
    Entry *&Found = of(File).Entries[What][{From + KeyShift, To + KeyShift}];
    if (!Found)
      Found = &Storage.emplace_back(Entry{File});
    return *Found;
  }

  /// Once for each file that a burst reached.
  void noteBurst(size_t File, double Weight) { of(File).Bursts.add(Weight); }
  /// Notes that a thread was found at \p Address. Zero, for a thread that was
  /// not stopped, stands for its executable.
  void noteTime(const CodeMap &Map, uint64_t Address, double Weight);
  /// Notes why a thread could not be traced.
  void noteRefusal(int Errno) { Refusal = Errno; }

  /// Counts are scaled so that a sighting of average weight is 1.
  Recording finish(const CodeMapReader &Maps) const;

private:
  /// Keeps AddressProfile's markers clear of DenseMap's.
  static constexpr uint64_t KeyShift = 2;

  struct FileTally {
    llvm::DenseMap<std::pair<uint64_t, uint64_t>, Entry *> Entries[Kinds];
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
  llvm::Expected<RecordedBinary> finishNamed(const UnboundProfile &Recorded,
                                             const FileCatalog &Catalog,
                                             size_t File) const;

  std::vector<FileTally> Files;
  std::deque<Entry> Storage;
  double TimeInNoFile = 0;
  int Refusal = 0;
};

} // namespace hotweave

#endif
