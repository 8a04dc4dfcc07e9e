// The one way the libraries report bad input.

#ifndef HOTWEAVE_PROFILE_SUPPORT_FAILURE_H
#define HOTWEAVE_PROFILE_SUPPORT_FAILURE_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace hotweave {

inline llvm::Error failure(const llvm::Twine &Message) {
  return llvm::createStringError(Message);
}

} // namespace hotweave

#endif
