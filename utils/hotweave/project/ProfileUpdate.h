// Decides whether the recordings of one program replace its kept profile, and
// whether they are its guide too.
//
// A program may have been idle on every server that was recorded. A profile
// made of so little would mark most of its working code as cold, so it must not
// take the place of a good one.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROFILEUPDATE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROFILEUPDATE_H

#include "utils/hotweave/link/Relink.h"
#include "utils/hotweave/profiles/fleet/Fleet.h"

namespace hotweave {

struct ProfileUpdate {
  /// \p Kept are the files that the program follows now, and may be empty.
  static ProfileUpdate decide(llvm::ArrayRef<RecordedBuild *> Builds,
                              const ProfileFiles &Kept, bool WantsGuide);

  /// Writes the new profile, and the same as the guide if it is one. \p Label
  /// is explained in ProgramLabel.h.
  llvm::Error write(const ProfileFiles &To, llvm::StringRef Label) const;

  /// Nothing if the kept files stay.
  std::optional<Profile> New;
  bool IsGuide = false;
  /// For each of the builds: why it is not in New. Empty if it is.
  Words Problems;
  /// Without New: a few words for the table.
  std::string WhyNot;
  /// With New: how it falls short of what was kept or wanted.
  Words Warnings;
};

} // namespace hotweave

#endif
