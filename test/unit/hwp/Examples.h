// Profiles for the `.hwp` tests, and ways to store and compare them.

#ifndef HOTWEAVE_TEST_UNIT_HWP_EXAMPLES_H
#define HOTWEAVE_TEST_UNIT_HWP_EXAMPLES_H

#include "profile/formats/hwp/Hwp.h"

namespace hotweave::test {

/// What golden.hwp holds: canonical, with a value of its own in each field.
Profile goldenProfile();

/// Every field as text, without help from the writer.
std::string describe(const Profile &Bound);

std::string toBytes(const Profile &Bound);
llvm::Expected<std::unique_ptr<HwpReader>>
openBytes(llvm::StringRef Bytes, const HwpLimits &Limits = {});
/// The description of the profile in \p Bytes, or the error, which starts with
/// `p.hwp: `.
std::string readBack(llvm::StringRef Bytes, const HwpLimits &Limits = {});

} // namespace hotweave::test

#endif
