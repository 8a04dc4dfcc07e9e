#include "utils/relink/GuideOptions.h"
#include "layout/guide/Imports.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

std::vector<std::string> optimizerOptionsForGuide() {
  return {
      // What a recording missed may still run, and must not be made small and
      // slow.
      "-pgso=false",
      // It weighs each hot call's savings against the callee's size, and turns
      // down many that pay.
      "-inline-enable-cost-benefit-analysis=false",
      "-profile-summary-cutoff-hot=" + std::to_string(HotShare),
  };
}

std::string importsFor(const Profile &Bound) {
  std::string Text;
  raw_string_ostream Out(Text);
  if (any_of(Bound.Functions, [](auto &Each) { return !Each.Origins.empty(); }))
    writeImports(Bound, cantFail(Guide::from(Bound)), Out);
  return Text;
}

} // namespace hotweave
