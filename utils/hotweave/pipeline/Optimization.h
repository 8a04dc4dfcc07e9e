// What `hotweave optimize` does at each step, for its one link.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_OPTIMIZATION_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_OPTIMIZATION_H

#include "utils/hotweave/measure/Measure.h"
#include "utils/hotweave/pipeline/Relink.h"
#include "utils/hotweave/train/Training.h"

namespace hotweave {

struct OptimizationSettings {
  TrainingSettings Training;
  /// Existing files to follow, if any.
  std::string Profile, Guide;
  bool RecordsGuide = false;
  /// Where a recorded profile is kept; by default `OUTPUT.hwp`.
  std::string SaveAs;
  double MinShare = DefaultMinShare;
};

class Optimization {
public:
  Optimization(Relink &Link, OptimizationSettings Settings);

  /// Runs \p Work, which calls the steps below. The output, the kept profile
  /// and the kept guide are replaced together, and only if it succeeds.
  llvm::Error transact(llvm::function_ref<llvm::Error()> Work);

  llvm::Error linkBaseline() { return Link.linkBaseline(*Changes); }
  llvm::Error recordGuide() { return recordTo(Guide); }
  llvm::Error linkGuided() { return Link.linkGuided(*Changes, Guide); }
  llvm::Error recordProfile() { return recordTo(Applied); }
  llvm::Error relink() { return Link.link(*Changes, Applied, Guide); }
  llvm::Error verifyGuide();
  llvm::Error verifyProfile();
  llvm::Error measure(const MeasureSettings &Measuring);
  llvm::Error keepProfile();

private:
  llvm::Error recordTo(const std::string &Path);
  llvm::Error judge(llvm::Expected<std::vector<Verdict>> Verdicts) const;

  Relink &Link;
  OptimizationSettings Settings;
  Transaction *Changes = nullptr;
  /// What the links read, and where what was recorded is kept. Any may be
  /// empty.
  std::string Applied, Guide, KeptProfile, KeptGuide;
};

} // namespace hotweave

#endif
