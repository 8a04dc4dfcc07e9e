// The command line of `hotweave record` and of `hotweave-record`.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_CLI_RECORDOPTIONS_H
#define HOTWEAVE_UTILS_HOTWEAVE_CLI_RECORDOPTIONS_H

#include "utils/hotweave/train/Session.h"
#include "llvm/Support/CommandLine.h"

namespace hotweave {

class RecordOptions {
public:
  /// Registers the options with \p Owner.
  explicit RecordOptions(llvm::cl::SubCommand &Owner);

  /// Sets --unbound unless an option asks for a profile of one binary.
  void preferUnbound();
  /// Records as the parsed options say, and returns the exit status.
  int run(llvm::ArrayRef<std::string> Command) const;

private:
  llvm::Error checkTargets(llvm::ArrayRef<std::string> Command) const;
  llvm::Error checkOutput() const;
  llvm::Error checkNumbers() const;
  RecordRequest request(llvm::ArrayRef<std::string> Command) const;

  llvm::cl::opt<std::string> Output;
  llvm::cl::opt<RecordingMode> Mode;
  llvm::cl::opt<bool> Unbound;
  llvm::cl::list<std::string> BinaryPaths, DebugPaths;
  llvm::cl::list<int> Pids;
  llvm::cl::opt<std::string> Cgroup;
  llvm::cl::opt<double> Duration;
  llvm::cl::opt<unsigned> Frequency;
  llvm::cl::opt<double> Overhead, MaxPause, Budget;
  llvm::cl::opt<uint64_t> Seed;
};

} // namespace hotweave

#endif
