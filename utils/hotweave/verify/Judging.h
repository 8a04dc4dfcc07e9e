// What the checks of a layout and of a guide have in common.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_VERIFY_JUDGING_H
#define HOTWEAVE_UTILS_HOTWEAVE_VERIFY_JUDGING_H

#include "layout/guide/GuideMatcher.h"
#include "utils/hotweave/verify/Verification.h"

namespace hotweave {

/// The values of Verdict::LikelyCause.
constexpr llvm::StringLiteral
    NoLto = "no LTO: the plugin never saw this code. Compile it with "
            "-flto=thin and link with 'hotweave flags --profile', or compile "
            "it with 'hotweave flags --compile --profile'",
    NoProfile = "the build was not given the profile: use 'hotweave flags "
                "--profile'",
    WrongProfile =
        "the wrong profile: it is from another program, or the build "
        "used another one, or none",
    OtherFlags = "other compiler flags, or very different source, than the "
                 "profiled build had",
    NoGuide =
        "the build was not given this guide: use 'hotweave flags --guide'",
    OwnProfile = "the code is compiled with a PGO profile of LLVM's, and so "
                 "ignores a guide: remove -fprofile-use, -fprofile-sample-use "
                 "or -fpseudo-probe-for-profiling",
    Unmovable = "the hot functions cannot be moved safely";

inline Verdict skipped(const llvm::Twine &Reason, llvm::StringRef Cause) {
  return {Verdict::Skipped, Reason.str(), Cause};
}

/// The functions that \p Notes hold code of, as far as their probes show them.
std::map<uint64_t, FunctionOutline>
outlinesIn(llvm::ArrayRef<const PackedNote *> Notes);

/// Judges each function with counts, and puts the largest share first.
std::vector<Verdict>
judgeAll(const Profile &Bound,
         llvm::function_ref<Verdict(const FunctionProfile &)> Judge);

} // namespace hotweave

#endif
