// What the user's link command chooses, and Hotweave's flags would override.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_OWNCHOICES_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_OWNCHOICES_H

#include "utils/hotweave/link/LinkCommand.h"

namespace hotweave {

struct OwnChoices {
  static OwnChoices of(const LinkCommand &Link);

  /// The command's own order file, whose symbols come before Hotweave's.
  std::string OrderFile;
  /// lld refuses an order file if the command orders by a call graph.
  bool OrdersByCallGraph = false;
  bool ChoosesBuildId = false;
  /// Whether `.text.*` must stay one section, which the command's own order
  /// needs in order to span all code.
  bool JoinsText = false;
  bool KeepsLabels = false;
  /// Hotweave overrides this choice, since it finds a static function by its
  /// symbol.
  bool DropsLocals = false;
  /// The names of the options that the command passes to LLVM.
  Words LlvmOptions;
};

/// Warns of each option that is overridden, or that keeps part of the profile
/// from taking effect.
void warnOfLosses(const LinkCommand &Link);

} // namespace hotweave

#endif
