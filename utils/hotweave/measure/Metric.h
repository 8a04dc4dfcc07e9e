// A figure that a benchmark prints, such as a server's requests a second.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_MEASURE_METRIC_H
#define HOTWEAVE_UTILS_HOTWEAVE_MEASURE_METRIC_H

#include "llvm/Support/Error.h"
#include "llvm/Support/Regex.h"

namespace hotweave {

class Metric {
public:
  /// \p Pattern is a POSIX extended regular expression, which may also use
  /// `\d`, `\s` and `\w`.
  static llvm::Expected<Metric> compile(llvm::StringRef Pattern);

  /// The first number in the pattern's first group or, if it has none, in its
  /// whole match. The last line that matches counts, since earlier ones tend to
  /// show progress. Fails unless the number is positive.
  llvm::Expected<double> findIn(llvm::StringRef Output) const;

private:
  explicit Metric(llvm::Regex Pattern) : Pattern(std::move(Pattern)) {}

  llvm::Regex Pattern;
};

} // namespace hotweave

#endif
