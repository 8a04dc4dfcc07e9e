// One function's blocks, counts and planned layout, as text or JSON.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_FUNCTIONDETAIL_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_FUNCTIONDETAIL_H

#include "profile/Profile.h"
#include "llvm/Support/JSON.h"

namespace hotweave {

/// \p Wanted may be an alias, mangled or not, with or without its source.
std::vector<const FunctionProfile *> functionsNamed(const Profile &Bound,
                                                    llvm::StringRef Wanted);

void printFunction(const FunctionProfile &Function, llvm::raw_ostream &Out);
llvm::json::Value functionJson(const FunctionProfile &Function);
/// Only its name and totals.
llvm::json::Object identityJson(const FunctionProfile &Function);

} // namespace hotweave

#endif
