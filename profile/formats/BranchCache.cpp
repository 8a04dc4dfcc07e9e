// A hash table with linear probing, which holds the counts beside their keys.

#include "profile/formats/BranchCache.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {

/// Beyond this the table would cost more memory than it is worth.
static constexpr size_t MaxEntries = size_t(1) << 19;

/// Takes a space and a number too short to overflow off the end of \p Text.
static bool takeLastNumber(StringRef &Text, uint64_t &Value) {
  constexpr size_t MaxDigits = 19;
  size_t End = Text.size(), Start = End;
  uint64_t Total = 0;
  for (uint64_t Scale = 1; Start != 0 && isDigit(Text[Start - 1]); Scale *= 10)
    Total += Scale * (Text[--Start] - '0');
  Value = Total;
  if (Start == 0 || Start == End || End - Start > MaxDigits ||
      Text[Start - 1] != ' ')
    return false;
  Text = Text.take_front(Start - 1);
  return true;
}

size_t BranchCache::find(XXH128_hash_t Places) const {
  size_t Mask = Slots.size() - 1, I = Places.low64 & Mask;
  while (!(Slots[I].Places == Places) && !Slots[I].isFree())
    I = (I + 1) & Mask;
  return I;
}

bool BranchCache::split(StringRef Line, Slot &Parts) {
  if (!takeLastNumber(Line, Parts.Count) ||
      !takeLastNumber(Line, Parts.Mispredictions))
    return false;
  Parts.Places = xxh3_128bits(arrayRefFromStringRef(Line));
  return true;
}

bool BranchCache::addIfKnown(const Slot &Parts) {
  Slot &Known = Slots[find(Parts.Places)];
  if (Known.isFree())
    return false;
  addCount(Known.Mispredictions, Parts.Mispredictions);
  addCount(Known.Count, Parts.Count);
  return true;
}

bool BranchCache::tryAdd(StringRef Line) {
  Missed.reset();
  Slot Parts;
  if (!split(Line, Parts))
    return false;
  if (addIfKnown(Parts))
    return true;
  Missed = Parts.Places;
  return false;
}

LineSpan BranchCache::addKnownLines(StringRef Text) {
  // A miss wastes the rest of its batch, so batches start small and double.
  constexpr size_t LargestBatch = 32;
  Slot Batch[LargestBatch];
  size_t Ends[LargestBatch];
  LineSpan Done;
  for (size_t Wanted = 2;; Wanted = std::min(2 * Wanted, LargestBatch)) {
    size_t Size = 0;
    for (size_t Start = Done.Bytes; Size < Wanted; Start = Ends[Size++]) {
      size_t End = Text.find('\n', Start);
      if (End == StringRef::npos || !split(Text.slice(Start, End), Batch[Size]))
        break;
      __builtin_prefetch(&Slots[Batch[Size].Places.low64 & (Slots.size() - 1)]);
      Ends[Size] = End + 1;
    }
    size_t Added = 0;
    for (; Added < Size && addIfKnown(Batch[Added]); ++Added)
      Done = {Ends[Added], Done.Lines + 1};
    if (Added < Wanted)
      return Done;
  }
}

void BranchCache::add(const BranchRecord &Record) {
  RawProfile::BranchId Id = Sum.add(Record);
  if (!Missed || Used == MaxEntries)
    return;
  if (++Used * 2 > Slots.size())
    grow();
  size_t I = find(*Missed);
  Slots[I].Places = *Missed;
  Records[I] = Id;
}

void BranchCache::grow() {
  size_t Size = std::max<size_t>(256, Slots.size() * 2);
  auto OldSlots = std::exchange(Slots, std::vector<Slot>(Size));
  auto OldRecords = std::exchange(Records, decltype(Records)(Size));
  for (size_t Old = 0; Old < OldSlots.size(); ++Old) {
    if (OldSlots[Old].isFree())
      continue;
    size_t New = find(OldSlots[Old].Places);
    Slots[New] = OldSlots[Old];
    Records[New] = OldRecords[Old];
  }
}

void BranchCache::flush() {
  for (size_t I = 0; I < Slots.size(); ++I)
    if ((Slots[I].Mispredictions | Slots[I].Count) != 0)
      Sum.addTo(Records[I], Slots[I].Mispredictions, Slots[I].Count);
  Slots = std::vector<Slot>(1);
  Records = decltype(Records)();
  Used = 0;
}

} // namespace hotweave
