#include "utils/hotweave/tune/RestOfTime.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// The shares of fewer observations than this are mostly chance.
static constexpr double FewestBursts = 30;
static constexpr double LeastShareShown = 0.005;
/// A smaller share could give no gain that a measurement would find.
static constexpr double LeastShareWorthTrying = 0.02;
/// A processor's first TLB for code covers this much in small pages, or less.
static constexpr double LeastHotBytesForHugePages = 512 << 10;

RestOfTime::RestOfTime(const Profile &Bound) {
  for (const FunctionProfile &Function : Bound.Functions)
    if (Function.ran())
      for (const BlockProfile &Block : Function.Blocks)
        HotBytes += double(Block.Size);

  std::array<double, TimeKindCount> Sums = {};
  double Bursts = 0;
  for (const RecordingSummary &Each : Bound.Recordings) {
    if (!Each.showsTime())
      continue;
    Bursts += double(Each.Bursts);
    for (auto [Sum, Share] : zip_equal(Sums, Each.Time))
      Sum += double(Share) * double(Each.Counts) * double(Each.Weight);
  }
  double Total = sum_of(Sums);
  if (Bursts < FewestBursts || Total == 0)
    return;
  for (auto [Share, Sum] : zip_equal(Shares, Sums))
    Share = Sum / Total;
  if (Sums[PageFaultTime] == 0)
    Shares[PageFaultTime].reset();
}

bool RestOfTime::isNotable() const {
  return Shares[OwnTime].value_or(1) <= 1 - LeastShareWorthTrying;
}

std::string RestOfTime::describe() const {
  static constexpr const char *Forms[] = {
      "{0:P0} own code", "{0:P0} allocator", "{0:P0} C++ library",
      "{0:P0} other libraries", "about {0:P0} page faults"};
  std::vector<std::string> Parts;
  for (auto [Form, Share] : zip_equal(Forms, Shares))
    if (Share && *Share >= LeastShareShown)
      Parts.push_back(formatv(Form, *Share));
  return join(Parts, ", ");
}

json::Value RestOfTime::toJson() const {
  static constexpr StringLiteral Keys[] = {
      "own_code", "allocator", "cxx_library", "other_libraries", "page_faults"};
  if (!isKnown())
    return nullptr;
  json::Object Fields;
  for (auto [Key, Share] : zip_equal(Keys, Shares))
    Fields[Key] = Share;
  return Fields;
}

Remedies RestOfTime::remediesIf(bool IfUnknown) const {
  auto IsLarge = [&](TimeKind Kind) {
    const std::optional<double> &Share = Shares[Kind];
    return Share ? *Share >= LeastShareWorthTrying : IfUnknown;
  };
  Remedies Found;
  if (IsLarge(AllocatorTime))
    Found.insert(std::begin(Allocators), std::end(Allocators));
  if (IsLarge(CxxLibraryTime))
    Found.insert(Remedy::StaticCxx);
  if (IsLarge(PageFaultTime))
    Found.insert(Remedy::HugeHeap);
  if (HotBytes >= LeastHotBytesForHugePages)
    Found.insert(Remedy::HugeCode);
  return Found;
}

Remedies RestOfTime::suggested() const { return remediesIf(false); }
Remedies RestOfTime::notRuledOut() const { return remediesIf(true); }

std::string describeSuggestions(const Remedies &Suggested) {
  std::vector<std::string> Parts;
  auto Names = map_range(make_filter_range(Suggested, isAllocator), nameOf);
  if (!Names.empty())
    Parts.push_back("another allocator (" + join(Names, ", ") + ")");
  if (Suggested.count(Remedy::StaticCxx))
    Parts.emplace_back("a static C++ library");
  if (Suggested.count(Remedy::HugeHeap))
    Parts.emplace_back("huge pages for the heap");
  if (Suggested.count(Remedy::HugeCode))
    Parts.emplace_back("huge pages for the code");
  return join(Parts, ", ");
}

} // namespace hotweave
