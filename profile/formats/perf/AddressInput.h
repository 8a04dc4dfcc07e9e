// Helpers for the readers of formats that name places by address.

#ifndef HOTWEAVE_PROFILE_FORMATS_PERF_ADDRESSINPUT_H
#define HOTWEAVE_PROFILE_FORMATS_PERF_ADDRESSINPUT_H

#include "profile/binary/AddressProfile.h"
#include "profile/formats/DamageLog.h"

namespace hotweave {

using LineWords = llvm::SmallVector<llvm::StringRef, 48>;

LineWords splitWords(llvm::StringRef Line);
/// The first lines of \p Head that are neither blank nor comments.
llvm::SmallVector<llvm::StringRef> leadingLines(llvm::StringRef Head);
/// With or without `0x`.
std::optional<uint64_t> parseHex(llvm::StringRef Text);
std::optional<uint64_t> parseDecimal(llvm::StringRef Text);

/// Hybrid processors have each event once for each kind of core. This turns
/// `cpu_core/cycles/u:` and `cpu_atom/cycles:u/:` into `cycles:u:`.
std::string withoutCoreKind(llvm::StringRef Event);

/// Fails, or warns, if the counts seem to be of other code than \p File's.
llvm::Error checkFit(const CodeFit &Fit, const Binary &File, DamageLog &Damage);

} // namespace hotweave

#endif
