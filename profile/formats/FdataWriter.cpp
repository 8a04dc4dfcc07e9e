// Writes fdata in the one spelling and order that llvm-bolt reads in full.

#include "profile/formats/Fdata.h"
#include "profile/formats/LineReader.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace hotweave {
namespace {

class RecordWriter {
public:
  explicit RecordWriter(raw_ostream &Out) : Out(Out) {}

  /// \p Outside is the digit that starts a place in no symbol.
  RecordWriter &place(char Outside, const Place &At) {
    Out << char(Outside + At.InSymbol) << ' ' << spell(At.Name) << ' ';
    Out.write_hex(At.Offset) << ' ';
    return *this;
  }

  RecordWriter &count(uint64_t Count, char Separator = '\n') {
    Out << std::min(Count, MaxFdataCount) << Separator;
    return *this;
  }

  Error finish() const {
    if (!BadName)
      return Error::success();
    return failure("fdata cannot hold the name " + quoteForMessage(*BadName));
  }

private:
  /// A profile keeps one copy of each name, so its address identifies it.
  StringRef spell(StringRef Name) {
    auto [Known, IsNew] = Spellings.try_emplace(Name.data(), Name);
    if (!IsNew)
      return Known->second;
    if (Name.empty() || any_of(Name, [](uint8_t C) { return C < ' '; }))
      BadName = Name;
    if (!Name.contains(' ') && !Name.contains('\\'))
      return Name;
    std::string Escaped;
    for (char C : Name) {
      if (C == ' ' || C == '\\')
        Escaped += '\\';
      Escaped += C;
    }
    return Known->second = StringRef(Escaped).copy(Storage);
  }

  raw_ostream &Out;
  DenseMap<const char *, StringRef> Spellings;
  BumpPtrAllocator Storage;
  std::optional<StringRef> BadName;
};

} // namespace

Error writeFdata(const RawProfile &Raw, raw_ostream &Out) {
  if (Raw.empty())
    return failure("the profile holds no records");
  if (Raw.hasBranches() && Raw.hasSamples())
    return failure("fdata cannot hold both branches and samples; .hwp can");

  if (Raw.hasSamples()) {
    if (auto Bad = find_if_not(Raw.Events, isEventName);
        Bad != Raw.Events.end())
      return failure("fdata cannot hold the event " + quoteForMessage(*Bad));
    Out << "no_lbr";
    for (const std::string &Event : Raw.Events)
      Out << ' ' << Event;
    Out << '\n';
  }
  if (Raw.Bolted)
    Out << "boltedcollection\n";

  RecordWriter Fields(Out);
  for (const RecordingSummary &Recording : Raw.Recordings) {
    Out << "0 " << Recording.toPlaceName() << " 0 ";
    if (!Raw.hasSamples())
      Fields.place('0', Place()).count(0, ' ');
    Fields.count(Recording.Weight);
  }
  Raw.forEachBranch([&](const BranchRecord &Branch) {
    Fields.place('0', Branch.From).place('0', Branch.To);
    Fields.count(Branch.Mispredictions, ' ').count(Branch.Count);
  });
  Raw.forEachSample([&](const SampleRecord &Sample) {
    Fields.place('0', Sample.At).count(Sample.Count);
  });
  Raw.forEachAccess([&](const MemoryRecord &Access) {
    Fields.place('3', Access.Instruction).place('3', Access.Data);
    Fields.count(Access.Count);
  });
  return Fields.finish();
}

} // namespace hotweave
