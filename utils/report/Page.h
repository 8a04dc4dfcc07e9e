// Writes the report: a fixed page, and the data that its scripts draw.

#ifndef HOTWEAVE_UTILS_REPORT_PAGE_H
#define HOTWEAVE_UTILS_REPORT_PAGE_H

#include "utils/report/Arrangement.h"

namespace hotweave {

struct Comparison {
  std::string ProfilePath;
  std::vector<Subject> Subjects;
  /// One for each subject; empty without an optimised binary.
  std::vector<Verdict> Verdicts;
  Arrangement Before, After;
};

void writePage(const Comparison &Facts, llvm::raw_ostream &Out);

} // namespace hotweave

#endif
