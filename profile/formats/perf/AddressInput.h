// What the readers of addresses share.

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

/// Allows for perf, which pads short build IDs with zeros and cuts long ones.
bool hasBuildId(const Binary &File, llvm::StringRef Recorded);

/// Adds \p Counts to \p Sum, unless they were recorded on other code.
llvm::Error translateChecked(const AddressProfile &Counts, const Binary &File,
                             DamageLog &Damage, RawProfile &Sum);

} // namespace hotweave

#endif
