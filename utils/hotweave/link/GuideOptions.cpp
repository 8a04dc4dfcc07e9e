#include "utils/hotweave/link/GuideOptions.h"
#include "layout/guide/Imports.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

std::vector<std::string> optimizerOptionsForGuide() {
  return {
      // What a recording missed may still run, and must not be made small and
      // slow.
      "-pgso=false",
      // The inliner weighs a hot call's savings against the callee's size. By
      // default it turns down many calls that pay, and with as many hot calls
      // as ours it would also accept too many large ones outright.
      "-inline-savings-profitable-multiplier=16",
      "-inline-savings-multiplier=1",
      "-profile-summary-cutoff-hot=" + std::to_string(HotShare),
  };
}

std::string importsFor(const Profile &Bound, const Guide &Advice) {
  std::string Text;
  raw_string_ostream Out(Text);
  if (any_of(Bound.Functions, [](auto &Each) { return !Each.Origins.empty(); }))
    writeImports(Bound, Advice, Out);
  return Text;
}

} // namespace hotweave
