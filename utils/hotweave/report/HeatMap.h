// A build's code cut into equal cells: how often each is fetched, and whose
// code it holds.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_HEATMAP_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_HEATMAP_H

#include "layout/planning/Footprint.h"
#include "utils/hotweave/report/Arrangement.h"

namespace hotweave {

struct HeatCell {
  double Fetches = 0;
  /// The position of the subject that runs most here or, in a cell that never
  /// ran, of one that has a block here.
  std::optional<size_t> Owner;
  /// In a cell without an owner, the function in its middle, if any.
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
