#include "profile/binary/RecordedFiles.h"
#include "profile/support/Counts.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

bool hasBuildId(const Binary &File, StringRef Recorded) {
  constexpr size_t LongestPerfBuildId = 40;
  StringRef Own = File.buildId();
  if (Recorded.size() == LongestPerfBuildId)
    Own = Own.take_front(LongestPerfBuildId);
  return !Own.empty() && Recorded.consume_front_insensitive(Own) &&
         Recorded.ltrim('0').empty();
}

std::vector<Segment> codeSegments(ArrayRef<Segment> All) {
  constexpr uint64_t HeaderSize = sizeof(ELF::Elf64_Ehdr);
  std::vector<Segment> Code;
  for (Segment Part : All) {
    uint64_t Skipped = Part.FileOffset == 0 ? HeaderSize : 0;
    if (Part.IsExecutable && Part.Size > Skipped)
      Code.push_back({Part.Address + Skipped, Part.FileOffset + Skipped,
                      Part.Size - Skipped, true});
  }
  return Code;
}

uint64_t hashCode(ArrayRef<Segment> All,
                  function_ref<ArrayRef<uint8_t>(Segment)> BytesOf) {
  StableHash Hash;
  for (Segment Part : codeSegments(All))
    Hash.add(Part.Address).add(toStringRef(BytesOf(Part)));
  return Hash.value();
}

static bool isNamesake(const RecordedFile &Ran, const Binary &File) {
  return sys::path::filename(Ran.Path) == sys::path::filename(File.path());
}

bool RecordedFile::is(const Binary &File) const {
  if (!BuildId.empty())
    return hasBuildId(File, BuildId);
  if (CodeHash == 0)
    return isNamesake(*this, File);
  return File.buildId().empty() &&
         CodeHash == hashCode(File.segments(), [&](Segment Part) {
           return File.codeAt(Part.Address);
         });
}

double UnboundProfile::totalTime() const {
  double Total = 0;
  for (const RecordedFile &Ran : Files)
    Total += Ran.Time;
  return Total;
}

double timeShare(const UnboundProfile &Recorded, const Binary &File) {
  double Time = 0;
  for (const RecordedFile &Ran : Recorded.Files)
    if (Ran.is(File))
      Time += Ran.Time;
  return Time == 0 ? 0 : Time / Recorded.totalTime();
}

std::vector<TimeShare> timeByPath(const UnboundProfile &Recorded,
                                  ArrayRef<const Binary *> Except) {
  MapVector<StringRef, double> Times;
  for (const RecordedFile &Ran : Recorded.Files)
    if (Ran.Time > 0 &&
        none_of(Except, [&](const Binary *File) { return Ran.is(*File); }))
      Times[Ran.Path] += Ran.Time;
  double Total = Recorded.totalTime();
  std::vector<TimeShare> Shares;
  for (auto [Path, Time] : Times)
    Shares.push_back({Path, Time / Total});
  stable_sort(Shares, [](const TimeShare &A, const TimeShare &B) {
    return A.Share > B.Share;
  });
  return Shares;
}

static std::string describeOtherBuild(const RecordedFile &Ran,
                                      const Binary &File) {
  if (Ran.BuildId.empty())
    return "recorded on '" + Ran.Path + "', whose code is not that of '" +
           File.path().str() + "'";
  return "recorded on the build with ID " + Ran.BuildId + ", but '" +
         File.path().str() + "' has " +
         (File.buildId().empty() ? "none" : File.buildId().str());
}

std::optional<std::string> whyNotRecorded(const UnboundProfile &Recorded,
                                          const Binary &File) {
  bool WasLoaded = false;
  const RecordedFile *OtherBuild = nullptr;
  for (const RecordedFile &Ran : Recorded.Files) {
    if (Ran.is(File)) {
      if (!Ran.Counts.empty())
        return std::nullopt;
      WasLoaded = true;
    } else if (isNamesake(Ran, File)) {
      OtherBuild = &Ran;
    }
  }
  if (WasLoaded)
    return "'" + File.path().str() + "' was loaded, but hardly ran";
  if (OtherBuild)
    return describeOtherBuild(*OtherBuild, File);
  if (Recorded.totalTime() == 0)
    return "no process was seen running; record for longer, or under load";
  return "no recorded process mapped '" + File.path().str() + "'";
}

/// Segments can share a page of the file, so only executable ones count.
static uint64_t addressAtOffset(const Binary &File, uint64_t Offset) {
  for (const Segment &Part : File.segments())
    if (Part.IsExecutable && Offset - Part.FileOffset < Part.Size)
      return Offset - Part.FileOffset + Part.Address;
  return AddressProfile::Outside;
}

Expected<CodeFit> symbolize(const UnboundProfile &Recorded, const Binary &File,
                            RawProfile &Sum) {
  AddressProfile Counts;
  for (const RecordedFile &Ran : Recorded.Files) {
    if (!Ran.is(File))
      continue;
    RecordingSummary Summary = Ran.Summary;
    for (AddressRecord Record : Ran.Counts.records()) {
      if (Ran.ByFileOffset) {
        Record.From = addressAtOffset(File, Record.From);
        Record.To = addressAtOffset(File, Record.To);
      }
      Counts.add(Record);
      addCount(Summary.Counts, Record.Count);
    }
    if (Summary.Bursts != 0)
      addRecordings(Sum.Recordings, Summary);
  }
  for (const std::string &Event : Recorded.Events)
    Sum.addEvent(Event);
  return Counts.translate(File, Sum);
}

} // namespace hotweave
