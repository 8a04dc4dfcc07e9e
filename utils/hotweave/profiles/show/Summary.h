// A profile's totals, its quality and its hottest functions, as text or JSON.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_SUMMARY_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_SUMMARY_H

#include "profile/Profile.h"
#include "llvm/Support/JSON.h"

namespace hotweave {

/// Both list the \p Top hottest functions.
void printSummary(const Profile &Bound, size_t Top, llvm::raw_ostream &Out);
llvm::json::Value summaryJson(const Profile &Bound, size_t Top);

} // namespace hotweave

#endif
