#include "utils/hotweave/pipeline/Gates.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/pipeline/SummaryTable.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace hotweave {

/// A library may be named with all of its version, the start of it, or none.
static bool isCalled(const Program &Each, StringRef Name) {
  Regex Ending("(^|/)" +
               Regex::escape(sys::path::remove_leading_dotslash(Name)) +
               (Name.contains(".so") ? "(\\.[0-9]+)*$" : "$"));
  return Ending.match(Each.Title);
}

static void checkRequired(StringRef Name, ArrayRef<const Program *> Programs,
                          Words &Misses) {
  // A whole path names only that program, though others may end the same way.
  StringRef Path = sys::path::remove_leading_dotslash(Name);
  bool IsWhole =
      any_of(Programs, [&](auto *Each) { return Each->Title == Path; });
  bool IsFound = false;
  for (const Program *Each : Programs) {
    if (IsWhole ? Each->Title != Path : !isCalled(*Each, Name))
      continue;
    IsFound = true;
    if (!Each->isOptimized())
      Misses.push_back(formatv("--require {0}: {1} is {2}", Name, Each->Title,
                               describeResult(*Each)));
  }
  if (!IsFound)
    Misses.push_back(
        formatv("--require {0}: no program of that name was linked", Name));
}

Error Gates::check(ArrayRef<const Program *> Programs,
                   const std::optional<Interval> &Speed) const {
  Words Misses;
  for (const std::string &Name : Required)
    checkRequired(Name, Programs, Misses);
  for (const Program *Each : Programs) {
    if (!Each->isOptimized())
      continue;
    if (MaxEdited && Each->EditedShare > MaxEdited)
      Misses.push_back(
          formatv("--max-edited {0:p1}: {1:p1} of the profile of {2} lies in "
                  "functions that were edited since it was recorded",
                  *MaxEdited, *Each->EditedShare, Each->Title));
    if (MaxGrowth && !Each->growth())
      Misses.push_back("--max-growth: the size of a plain " + Each->Title +
                       " is not known");
    else if (MaxGrowth && Each->growth() > MaxGrowth)
      Misses.push_back(
          formatv("--max-growth {0:f3}: stripped, {1} has {2:f3} times the "
                  "plain build's size ({3} bytes against {4})",
                  *MaxGrowth, Each->Title, *Each->growth(),
                  Each->Size->Stripped, Each->PlainSize->Stripped));
  }
  if (MinSpeedUp && Speed->Median < *MinSpeedUp)
    Misses.push_back(formatv("--min-speedup {0:f3}: the speed is {1:f3} times "
                             "the baseline's (95% interval {2:f3} to {3:f3})",
                             *MinSpeedUp, Speed->Median, Speed->Low,
                             Speed->High));
  Error All = Error::success();
  for (const std::string &Miss : Misses)
    All = joinErrors(std::move(All), failure(Miss));
  return All;
}

} // namespace hotweave
