// Times a piece of work and reports repeated measurements.

#ifndef HOTWEAVE_UTILS_DEV_BENCHMARKS_NATIVE_TIMING_H
#define HOTWEAVE_UTILS_DEV_BENCHMARKS_NATIVE_TIMING_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/JSON.h"
#include <vector>

namespace hotweave::bench {

/// The fewest measurements whose median has a 95% interval.
constexpr unsigned MinRounds = 6;

double secondsOf(llvm::function_ref<void()> Work);

/// Writes the median of \p Values and its 95% interval, from order statistics.
void writeMedian(llvm::json::OStream &Json, llvm::StringRef Key,
                 std::vector<double> Values);

/// Writes \p Value rounded to \p Digits significant digits.
void writeRounded(llvm::json::OStream &Json, llvm::StringRef Key, double Value,
                  int Digits = 4);

} // namespace hotweave::bench

#endif
