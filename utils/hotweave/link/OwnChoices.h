// What the user's link command chooses, and Hotweave's flags would override.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_OWNCHOICES_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_OWNCHOICES_H

#include "utils/hotweave/link/LinkCommand.h"

namespace hotweave {

struct OwnChoices {
  static OwnChoices of(const LinkCommand &Link);

  /// Its symbols come before Hotweave's.
  std::string OrderFile;
  /// lld takes no order of symbols beside a call graph's.
  bool OrdersByCallGraph = false;
  bool ChoosesBuildId = false;
  /// Whether `.text.*` must stay one section, as an order of its own needs.
  bool JoinsText = false;
  bool KeepsLabels = false;
  /// This one is overridden, since a static function is known by its symbol.
  bool DropsLocals = false;
  /// The names of its options for LLVM.
  Words LlvmOptions;
};

/// Says what will not be kept, or will cost part of the profile.
void warnOfLosses(const LinkCommand &Link);

} // namespace hotweave

#endif
