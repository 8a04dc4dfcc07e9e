#include "layout/planning/Footprint.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

using namespace llvm;

namespace hotweave {

static constexpr double CoveredShare = 0.99;

void Footprint::add(uint64_t Address, uint64_t Size, uint64_t Count) {
  if (Count == 0 || Size == 0)
    return;
  uint64_t Last = (Address + std::min(Size, LargestBlock) - 1) / LineBytes;
  for (uint64_t Line = Address / LineBytes; Line <= Last; ++Line)
    Fetches[Line] = std::max(Fetches[Line], double(Count));
}

uint64_t Footprint::unitsToCover(uint64_t UnitBytes) const {
  std::map<uint64_t, double> ByUnit;
  double Total = 0;
  for (auto [Line, Count] : Fetches) {
    ByUnit[Line * LineBytes / UnitBytes] += Count;
    Total += Count;
  }
  auto Counts = to_vector(make_second_range(ByUnit));
  sort(Counts, std::greater<>());
  uint64_t Units = 0;
  for (double Covered = 0; Covered < CoveredShare * Total; ++Units)
    Covered += Counts[Units];
  return Units;
}

} // namespace hotweave
