// `hotweave evaluate`: judges a profile by the layout that it gives.

#include "layout/planning/Evaluation.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string>);
static Subcommand Command("evaluate",
                          "Judge a profile's layout under exact counts", run);

static cl::opt<std::string> ProfilePath("profile", cl::Required,
                                        cl::sub(Command),
                                        cl::value_desc("file"),
                                        cl::desc("The .hwp profile to judge"));
static cl::opt<std::string>
    ReferencePath("reference", cl::Required, cl::sub(Command),
                  cl::value_desc("file"),
                  cl::desc("An exact .hwp profile of the same build"));
static cl::opt<bool> AsJson("json", cl::sub(Command), cl::desc("Print JSON"));

static Error evaluate() {
  Expected<Profile> Judged = readBoundProfile(ProfilePath);
  if (!Judged)
    return Judged.takeError();
  Expected<Profile> Reference = readBoundProfile(ReferencePath);
  if (!Reference)
    return Reference.takeError();
  LayoutCost Before = evaluateLayout({}, *Reference);
  if (Before.TakenBranches == 0)
    return failure(ReferencePath.getValue() + ": it has no taken branches");

  const std::pair<StringRef, LayoutCost> Rows[] = {
      {"baseline", Before},
      {"profile", evaluateLayout(*Judged, *Reference)},
      {"reference", evaluateLayout(*Reference, *Reference)}};
  json::Object Root;
  if (!AsJson)
    outs() << "layout      taken  damped  hot bytes  cache lines  pages\n";
  for (const auto &[Name, Cost] : Rows) {
    double Taken = Cost.TakenBranches / Before.TakenBranches;
    double Damped = Cost.DampedTakenBranches / Before.DampedTakenBranches;
    Root[Name] = json::Object{{"taken_branches", Taken},
                              {"damped_taken_branches", Damped},
                              {"hot_bytes", Cost.HotBytes},
                              {"cache_lines", Cost.CacheLines},
                              {"pages", Cost.Pages}};
    if (!AsJson)
      outs() << formatv("{0,-10}{1,7:f3}{2,8:f3}{3,11}{4,13}{5,7}\n", Name,
                        Taken, Damped, Cost.HotBytes, Cost.CacheLines,
                        Cost.Pages);
  }
  if (AsJson)
    outs() << formatv("{0:2}\n", json::Value(std::move(Root)));
  return Error::success();
}

static int run(ArrayRef<std::string>) { return exitWith(evaluate()); }
