// `hotweave report`: one HTML page on what a profile changes.

#include "profile/support/Failure.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/report/Page.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string>);
static Subcommand Command("report", "Write an HTML page on a layout", run);

static cl::opt<std::string> OutputPath("o", cl::Required, cl::sub(Command),
                                       cl::value_desc("file"),
                                       cl::desc("The page"));
static cl::opt<std::string> ProfilePath("profile", cl::Required,
                                        cl::sub(Command),
                                        cl::value_desc("file"),
                                        cl::desc("The .hwp profile"));
static cl::opt<std::string>
    BaselinePath("binary", cl::sub(Command), cl::value_desc("file"),
                 cl::desc("The baseline; without it, a model stands in"));
static cl::opt<std::string>
    OptimizedPath("optimized", cl::sub(Command), cl::value_desc("file"),
                  cl::desc("The relinked binary; without it, the plan"));

static Error report() {
  for (const auto *Input : {&ProfilePath, &BaselinePath, &OptimizedPath})
    if (sys::fs::equivalent(*Input, OutputPath))
      return failure("will not replace '" + OutputPath + "' with a report");
  ReportedProgram Only{/*Name=*/OptimizedPath,
                       {ProfilePath, BaselinePath, OptimizedPath},
                       /*PlainPath=*/BaselinePath};
  return writePage(OutputPath, Only, /*Speed=*/std::nullopt);
}

static int run(ArrayRef<std::string>) { return exitWith(report()); }
