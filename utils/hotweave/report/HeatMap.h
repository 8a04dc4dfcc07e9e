// Cuts a build's code into cells of equal size. For each cell it finds how
// often the processor fetches from it, and which function it belongs to.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_HEATMAP_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_HEATMAP_H

#include "layout/planning/Footprint.h"
#include "utils/hotweave/report/Arrangement.h"

namespace hotweave {

struct HeatCell {
  double Fetches = 0;
  /// The position of the subject that runs most in this cell. If the cell never
  /// ran, this is any subject that has a block in it.
  std::optional<size_t> Owner;
  /// If no subject has a block here, another function in the cell, if any.
  llvm::StringRef Symbol;
};

class HeatMap {
public:
  /// A size of cell, in whole cache lines, that suits both builds.
  static uint64_t cellBytesFor(const Arrangement &A, const Arrangement &B);

  HeatMap(const Arrangement &Code, uint64_t CellBytes);

  const Footprint &footprint() const { return Fetches; }
  llvm::ArrayRef<HeatCell> cells() const { return Cells; }
  /// The cells where \p Function has blocks that ran, ascending.
  std::vector<size_t> hotCellsOf(const ArrangedFunction &Function) const;

private:
  /// Calls \p Visit with each cell that \p Function has a block in.
  void forEachCell(
      const ArrangedFunction &Function,
      llvm::function_ref<void(size_t Cell, uint64_t Count)> Visit) const;
  void addFetches(const Arrangement &Code);
  void findOwners(const Arrangement &Code);

  uint64_t Begin, CellBytes;
  Footprint Fetches;
  std::vector<HeatCell> Cells;
};

} // namespace hotweave

#endif
