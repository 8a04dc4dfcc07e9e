// Opens the profile that a user names, for the plugin and the command alike.

#ifndef HOTWEAVE_PROFILE_BINDING_OPENPROFILE_H
#define HOTWEAVE_PROFILE_BINDING_OPENPROFILE_H

#include "profile/binding/Binder.h"
#include "profile/formats/hwp/Hwp.h"

namespace hotweave {

/// Opens a `.hwp` file. Given \p BinaryPath it also takes fdata, which it binds
/// and hands to \p Complete, to add estimates and report any shortfall.
llvm::Expected<std::unique_ptr<HwpReader>>
openProfile(llvm::StringRef Path, llvm::StringRef BinaryPath = "",
            llvm::function_ref<void(Binding &)> Complete = nullptr);

/// The same, and reads every function.
llvm::Expected<Profile>
readProfile(llvm::StringRef Path, llvm::StringRef BinaryPath = "",
            llvm::function_ref<void(Binding &)> Complete = nullptr);

/// Tells the user how to turn the recording at \p Path into a `.hwp` file.
std::string bindingAdvice(llvm::StringRef Path, llvm::StringRef BinaryPath);

} // namespace hotweave

#endif
