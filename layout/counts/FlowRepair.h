// Fills the gaps in recorded edge counts.

#ifndef HOTWEAVE_LAYOUT_COUNTS_FLOWREPAIR_H
#define HOTWEAVE_LAYOUT_COUNTS_FLOWREPAIR_H

#include "layout/counts/FlowGraph.h"

namespace hotweave {

/// Branch records miss edges that are no branch in the binary, and a trace
/// starts and stops anywhere. This raises the counts that such gaps left too
/// low, in linear time, and lowers none. A balanced graph stays as it is.
void repairFlow(FlowGraph &Flow);

} // namespace hotweave

#endif
