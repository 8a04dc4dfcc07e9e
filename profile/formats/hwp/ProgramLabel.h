// The optional section of a `.hwp` file that says which program of a project it
// was recorded on. It keeps a training from overwriting a namesake's profile.

#ifndef HOTWEAVE_PROFILE_FORMATS_HWP_PROGRAMLABEL_H
#define HOTWEAVE_PROFILE_FORMATS_HWP_PROGRAMLABEL_H

#include "llvm/ADT/StringRef.h"

namespace hotweave {

/// The label in \p File, the bytes of a `.hwp` file. Empty if it has none.
llvm::StringRef programLabelIn(llvm::StringRef File);

/// A copy of the valid, unlabelled \p File with the label added.
std::string withProgramLabel(llvm::StringRef File, llvm::StringRef Label);

} // namespace hotweave

#endif
