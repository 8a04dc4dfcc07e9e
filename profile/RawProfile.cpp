// Names are interned, so a record is a few integers in a hash table.

#include "profile/RawProfile.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace llvm;

namespace hotweave {
namespace {

/// Twice the name's number, plus one if the place lies inside a symbol.
using NameId = uint32_t;

/// A record of any kind. A sample's place is stored as both From and To.
struct Row {
  NameId From, To;
  uint64_t FromOffset, ToOffset;
  uint64_t Mispredictions, Count;

  auto key() const { return std::tie(From, FromOffset, To, ToOffset); }
  uint64_t hash() const {
    // Fibonacci hashing, with the high half folded into the low.
    auto Mix = [](uint64_t Word) {
      Word *= 0x9e3779b97f4a7c15;
      return Word ^ (Word >> 32);
    };
    return Mix(Mix(Mix(uint64_t(From) << 32 | To) + FromOffset) + ToOffset);
  }
};

/// An insertion-ordered hash table: a dense array of rows, and an index with
/// linear probing. The rows that most inputs share arrive first and so lie
/// together in the cache, where a DenseMap would scatter them.
class RowTable {
public:
  /// Returns the row's position.
  uint32_t add(const Row &New) {
    if (Rows.size() * 2 >= Slots.size())
      grow();
    uint32_t &Slot = slotFor(New);
    if (Slot == Free) {
      Slot = Rows.size();
      Rows.push_back(New);
    } else {
      addTo(Slot, New.Mispredictions, New.Count);
    }
    return Slot;
  }

  void addTo(uint32_t Position, uint64_t Mispredictions, uint64_t Count) {
    addCount(Rows[Position].Mispredictions, Mispredictions);
    addCount(Rows[Position].Count, Count);
  }

  ArrayRef<Row> rows() const { return Rows; }

private:
  static constexpr uint32_t Free = UINT32_MAX;

  uint32_t &slotFor(const Row &Wanted) {
    size_t Mask = Slots.size() - 1;
    size_t I = Wanted.hash() & Mask;
    while (Slots[I] != Free && Rows[Slots[I]].key() != Wanted.key())
      I = (I + 1) & Mask;
    return Slots[I];
  }

  void grow() {
    Slots.assign(std::max<size_t>(64, Slots.size() * 2), Free);
    for (size_t I = 0; I < Rows.size(); ++I)
      slotFor(Rows[I]) = I;
  }

  std::vector<Row> Rows;
  std::vector<uint32_t> Slots;
};

} // namespace

struct RawProfile::Tables {
  StringMap<uint32_t, BumpPtrAllocator> Numbers;
  std::vector<StringRef> Names;
  /// Caches the last look-up, since neighbouring records mostly lie in one
  /// function.
  uint32_t LastNumber = 0;
  RowTable Branches, Samples, Accesses;

  uint32_t number(StringRef Name) {
    if (!Names.empty() && Names[LastNumber] == Name)
      return LastNumber;
    auto [Entry, IsNew] = Numbers.try_emplace(Name, Names.size());
    if (IsNew)
      Names.push_back(Entry->getKey());
    return LastNumber = Entry->second;
  }

  NameId intern(const Place &At) { return number(At.Name) * 2 + At.InSymbol; }

  Row row(const Place &From, const Place &To, uint64_t Mispredictions,
          uint64_t Count) {
    return {intern(From), intern(To),     From.Offset,
            To.Offset,    Mispredictions, Count};
  }

  void forEachSorted(const RowTable &Table,
                     function_ref<void(Place, Place, const Row &)> Visit) const;
};

void RawProfile::Tables::forEachSorted(
    const RowTable &Table,
    function_ref<void(Place, Place, const Row &)> Visit) const {
  ArrayRef<Row> Rows = Table.rows();
  if (Rows.empty())
    return;

  // Ranking the names first leaves only integers to compare for each record.
  std::vector<uint32_t> Order(Names.size()), Ranks(Names.size());
  std::iota(Order.begin(), Order.end(), 0);
  sort(Order, [&](uint32_t A, uint32_t B) { return Names[A] < Names[B]; });
  for (size_t I = 0; I < Order.size(); ++I)
    Ranks[Order[I]] = I;
  auto Rank = [&](NameId Id) { return uint64_t(Id % 2) << 32 | Ranks[Id / 2]; };
  auto Key = [&](const Row &R) {
    return std::tuple(Rank(R.From), R.FromOffset, Rank(R.To), R.ToOffset);
  };

  Order.resize(Rows.size());
  std::iota(Order.begin(), Order.end(), 0);
  sort(Order,
       [&](uint32_t A, uint32_t B) { return Key(Rows[A]) < Key(Rows[B]); });
  for (uint32_t I : Order) {
    const Row &R = Rows[I];
    Visit({R.From % 2 != 0, Names[R.From / 2], R.FromOffset},
          {R.To % 2 != 0, Names[R.To / 2], R.ToOffset}, R);
  }
}

RawProfile::RawProfile() : Data(std::make_unique<Tables>()) {}
RawProfile::RawProfile(RawProfile &&) noexcept = default;
RawProfile &RawProfile::operator=(RawProfile &&) noexcept = default;
RawProfile::~RawProfile() = default;

RawProfile::BranchId RawProfile::add(const BranchRecord &Record) {
  return BranchId(Data->Branches.add(
      Data->row(Record.From, Record.To, Record.Mispredictions, Record.Count)));
}

void RawProfile::addTo(BranchId Id, uint64_t Mispredictions, uint64_t Count) {
  Data->Branches.addTo(Id, Mispredictions, Count);
}

void RawProfile::add(const SampleRecord &Record) {
  Data->Samples.add(Data->row(Record.At, Record.At, 0, Record.Count));
}

void RawProfile::add(const MemoryRecord &Record) {
  Data->Accesses.add(
      Data->row(Record.Instruction, Record.Data, 0, Record.Count));
}

void RawProfile::add(const RawProfile &Other, uint64_t Weight) {
  std::vector<uint32_t> Numbers;
  Numbers.reserve(Other.Data->Names.size());
  for (StringRef Name : Other.Data->Names)
    Numbers.push_back(Data->number(Name));
  auto Translate = [&](NameId Id) { return Numbers[Id / 2] * 2 + Id % 2; };

  for (auto Table : {&Tables::Branches, &Tables::Samples, &Tables::Accesses})
    for (const Row &R : (*Other.Data.*Table).rows())
      (*Data.*Table)
          .add({Translate(R.From), Translate(R.To), R.FromOffset, R.ToOffset,
                SaturatingMultiply(R.Mispredictions, Weight),
                SaturatingMultiply(R.Count, Weight)});
  for (const std::string &Event : Other.Events)
    addEvent(Event);
  Bolted |= Other.Bolted;
  addRecordings(Recordings, Other.Recordings, Weight);
}

void RawProfile::addEvent(StringRef Event) {
  if (is_contained(Events, Event))
    return;
  Events.emplace_back(Event);
  sort(Events);
}

void RawProfile::forEachBranch(
    function_ref<void(const BranchRecord &)> Visit) const {
  Data->forEachSorted(Data->Branches, [&](Place From, Place To, const Row &R) {
    Visit({From, To, R.Mispredictions, R.Count});
  });
}

void RawProfile::forEachSample(
    function_ref<void(const SampleRecord &)> Visit) const {
  Data->forEachSorted(Data->Samples, [&](Place At, Place, const Row &R) {
    Visit({At, R.Count});
  });
}

void RawProfile::forEachAccess(
    function_ref<void(const MemoryRecord &)> Visit) const {
  Data->forEachSorted(Data->Accesses, [&](Place From, Place To, const Row &R) {
    Visit({From, To, R.Count});
  });
}

std::vector<BranchRecord> RawProfile::branches() const {
  std::vector<BranchRecord> Records;
  Records.reserve(Data->Branches.rows().size());
  forEachBranch([&](const BranchRecord &Record) { Records.push_back(Record); });
  return Records;
}

std::vector<SampleRecord> RawProfile::samples() const {
  std::vector<SampleRecord> Records;
  Records.reserve(Data->Samples.rows().size());
  forEachSample([&](const SampleRecord &Record) { Records.push_back(Record); });
  return Records;
}

bool RawProfile::empty() const { return size() == 0; }
bool RawProfile::hasBranches() const { return !Data->Branches.rows().empty(); }
bool RawProfile::hasSamples() const { return !Data->Samples.rows().empty(); }

size_t RawProfile::size() const {
  return Data->Branches.rows().size() + Data->Samples.rows().size() +
         Data->Accesses.rows().size();
}

size_t RawProfile::countAbove(uint64_t Limit) const {
  size_t Total = 0;
  for (RowTable *Table : {&Data->Branches, &Data->Samples, &Data->Accesses})
    for (const Row &R : Table->rows())
      Total += std::max(R.Count, R.Mispredictions) > Limit;
  return Total;
}

} // namespace hotweave
