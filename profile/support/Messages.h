// Messages for the user of a command, on standard error. The plugin reports
// through its host instead.

#ifndef HOTWEAVE_PROFILE_SUPPORT_MESSAGES_H
#define HOTWEAVE_PROFILE_SUPPORT_MESSAGES_H

#include "llvm/ADT/Twine.h"

namespace hotweave {

void reportNote(const llvm::Twine &Message);
void reportWarning(const llvm::Twine &Message);
void reportFailure(const llvm::Twine &Message);

} // namespace hotweave

#endif
