// The options on training and measuring, which mean the same in every
// subcommand that has them.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_CLI_TRAININGOPTIONS_H
#define HOTWEAVE_UTILS_HOTWEAVE_CLI_TRAININGOPTIONS_H

#include "utils/hotweave/pipeline/Pipeline.h"
#include "llvm/Support/CommandLine.h"

namespace hotweave {

struct TrainingOptions {
  explicit TrainingOptions(llvm::cl::SubCommand &Owner);

  /// Fails for wrong usage.
  llvm::Error check() const;
  bool trains() const { return !Train.empty(); }
  bool measures() const { return !Measure.empty(); }
  Gates gates() const;
  PipelineRequest request(bool OnlyPrepares) const;

  llvm::cl::opt<std::string> Train, Mode;
  llvm::cl::opt<bool> Repeats, Guided;
  llvm::cl::opt<double, false, ShareParser> MinShare;
  llvm::cl::opt<std::string> Measure, Pattern;
  llvm::cl::opt<bool> LowerIsBetter;
  llvm::cl::opt<unsigned> Rounds;
  llvm::cl::opt<std::string> Against;
  llvm::cl::opt<bool> Tune;
  llvm::cl::opt<double> MaxMemoryGrowth;
  llvm::cl::opt<std::string> Report, Json;
  llvm::cl::list<std::string> Required;
  llvm::cl::opt<double, false, ShareParser> MaxEdited;
  llvm::cl::opt<double> MaxGrowth, MinSpeedUp;
};

} // namespace hotweave

#endif
