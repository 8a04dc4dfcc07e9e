#include "profile/RecordingSummary.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral TimeLabels[] = {
    ",own=", ",allocator=", ",c++=", ",libraries=", ",faults="};

std::string RecordingSummary::toPlaceName() const {
  std::string Name =
      formatv("[recording:bursts={0},coverage={1},agreement={2},counts={3}",
              Bursts, Coverage, Agreement, Counts);
  if (showsTime())
    for (auto [Label, Share] : zip_equal(TimeLabels, Time))
      Name += (Label + Twine(Share)).str();
  return Name + "]";
}

std::optional<RecordingSummary>
RecordingSummary::fromPlaceName(StringRef Name) {
  auto Take = [&](StringRef Label, uint64_t &Value) {
    return Name.consume_front(Label) && !Name.consumeInteger(10, Value);
  };
  RecordingSummary Result;
  if (!Take("[recording:bursts=", Result.Bursts) ||
      !Take(",coverage=", Result.Coverage) ||
      !Take(",agreement=", Result.Agreement) ||
      !Take(",counts=", Result.Counts))
    return std::nullopt;
  if (Name == "]")
    return Result;
  for (auto [Label, Share] : zip_equal(TimeLabels, Result.Time))
    if (!Take(Label, Share))
      return std::nullopt;
  return Name == "]" ? std::optional(Result) : std::nullopt;
}

void addRecordings(std::vector<RecordingSummary> &Sum,
                   ArrayRef<RecordingSummary> More, uint64_t Weight) {
  for (RecordingSummary Next : More) {
    Next.Weight = SaturatingMultiply(Next.Weight, Weight);
    auto Place = partition_point(Sum, [&](const RecordingSummary &Known) {
      return Known.key() < Next.key();
    });
    if (Place != Sum.end() && Place->key() == Next.key())
      addCount(Place->Weight, Next.Weight);
    else
      Sum.insert(Place, Next);
  }
}

} // namespace hotweave
