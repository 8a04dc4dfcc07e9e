#include "utils/hotweave/link/GuideOptions.h"
#include "layout/guide/GuideCounts.h"

namespace hotweave {

Words optionsForGuide(const std::string &Path, bool RunsThinLink) {
  Words Options = {
      Path.empty() ? "-hotweave-probes" : "-hotweave-guide=" + Path,
      // This makes ThinLTO say which file an imported function came from.
      "-enable-import-metadata",
      // In a large program, LLVM would also make small much of what did run.
      "-pgso-cold-code-only=true",
      // The plugin inlines by the counts, and LLVM's inliner only by size.
      "-inline-enable-cost-benefit-analysis=false",
      "-profile-summary-cutoff-hot=" + std::to_string(HotShare),
      // A callee-saved register costs a save on every entry, which LLVM counts
      // as 2^14. Spilling around a rare call is cheaper.
      "-regalloc-csr-first-time-cost=16000",
      // These passes turn conditional moves in loops into branches. Inlining
      // would expose constant-time code to them that they did not reach before.
      "-x86-cmov-converter=false",
      "-aarch64-select-opt=false",
  };
  // ThinLTO hides a read-only variable, trusting every user to import a copy.
  // A module with a list of imports does not, and the link would fail.
  if (RunsThinLink)
    Options.push_back("-propagate-attrs=false");
  return Options;
}

} // namespace hotweave
