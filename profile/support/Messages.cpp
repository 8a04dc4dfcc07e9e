#include "profile/support/Messages.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral Tool = "hotweave";

void reportNote(const Twine &Message) {
  errs() << Tool << ": " << Message << '\n';
}

void reportWarning(const Twine &Message) {
  WithColor::warning(errs(), Tool) << Message << '\n';
}

void reportFailure(const Twine &Message) {
  WithColor::error(errs(), Tool) << Message << '\n';
}

} // namespace hotweave
