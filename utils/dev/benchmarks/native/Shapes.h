// Generated graphs of any size that are hard on a layout search.

#ifndef HOTWEAVE_UTILS_DEV_BENCHMARKS_NATIVE_SHAPES_H
#define HOTWEAVE_UTILS_DEV_BENCHMARKS_NATIVE_SHAPES_H

#include "layout/Graph.h"
#include <string>

namespace hotweave::bench {

struct Shape {
  std::string Name;
  Graph Function;
};

/// The same graphs on every run. \p Blocks is at least 4.
std::vector<Shape> generateShapes(uint32_t Blocks);

} // namespace hotweave::bench

#endif
