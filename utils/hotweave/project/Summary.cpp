#include "utils/hotweave/project/Summary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// A project may have hundreds of test programs.
static constexpr size_t MostIdleRows = 10;

bool isOptimized(const Program &Each) {
  return Each.Obstacle.empty() && (sys::fs::exists(Each.Files.Profile) ||
                                   sys::fs::exists(Each.Files.Guide));
}

/// Whether its row may give way to a count, among many of its kind.
static bool isIdle(const Program &Each) {
  return !isOptimized(Each) && Each.Obstacle.empty() &&
         Each.RecordedShare.value_or(0) == 0;
}

static std::string resultOf(const Program &Each) {
  if (!Each.Obstacle.empty())
    return "left alone: " + Each.Obstacle;
  if (Each.FailedToVerify)
    return "failed to verify";
  std::string Guided =
      sys::fs::exists(Each.Files.Guide) ? ", with a guide" : "";
  if (Each.IsTrained || !Each.RecordedShare)
    return isOptimized(Each) ? "optimised" + Guided : "left alone: no profile";
  std::string Why = *Each.RecordedShare > 0 ? "hardly ran" : "not seen to run";
  return isOptimized(Each) ? "has its earlier profile: " + Why + Guided
                           : "left alone: " + Why;
}

static std::string percent(double Share) { return formatv("{0:p1}", Share); }

static std::string shareOf(const Program &Each, Verdict::Kind Status) {
  return Each.Totals ? percent((*Each.Totals)[Status].Share) : "-";
}

void printSummary(const BuiltPrograms &Programs, raw_ostream &Out) {
  std::vector<const BuiltProgram *> Rows;
  for (const BuiltProgram &Each : make_second_range(Programs))
    if (isOptimized(Each) || Each.RecordedShare > 0 || !Each.hasLeftNoTrace())
      Rows.push_back(&Each);
  stable_sort(Rows, [](const Program *A, const Program *B) {
    return std::tuple(!isIdle(*A), A->RecordedShare) >
           std::tuple(!isIdle(*B), B->RecordedShare);
  });
  size_t Idle = count_if(Rows, [](const Program *Row) { return isIdle(*Row); });
  size_t Omitted = Idle > MostIdleRows ? Idle - MostIdleRows : 0;
  Rows.resize(Rows.size() - Omitted);

  size_t Width = strlen("program");
  for (const Program *Row : Rows)
    Width = std::max(Width, Row->Title.size());
  auto Print = [&](StringRef Title, StringRef Recorded, StringRef Applied,
                   StringRef Stale, StringRef Result) {
    Out << left_justify(Title, Width)
        << formatv("  {0,8}  {1,7}  {2,6}  {3}\n", Recorded, Applied, Stale,
                   Result);
  };
  Print("program", "recorded", "applied", "stale", "result");
  for (const Program *Row : Rows)
    Print(Row->Title, Row->RecordedShare ? percent(*Row->RecordedShare) : "-",
          shareOf(*Row, Verdict::Applied), shareOf(*Row, Verdict::Stale),
          resultOf(*Row));
  if (Omitted)
    Out << "and " << Omitted << " more that were left alone in the same way\n";
}

} // namespace hotweave
