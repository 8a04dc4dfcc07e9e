#include "utils/hotweave/pipeline/SummaryTable.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// A project may have hundreds of test programs.
static constexpr size_t MostIdleRows = 10;

/// These come from the benchmark of stale profiles. A guide lost 17% of its
/// gain when 40% of the hot functions were edited, so in proportion it loses a
/// tenth at 25%. Layout alone lost nothing at 66%, which is as far as was
/// tried.
static constexpr double MostEditedWithGuide = 0.25, MostEditedWithout = 0.66;

bool needsNewRecording(const Program &Each) {
  return Each.EditedShare >
         (Each.hasGuide() ? MostEditedWithGuide : MostEditedWithout);
}

/// Whether its row may give way to a count, among many of its kind.
static bool isIdle(const Program &Each) {
  return !Each.isOptimized() && Each.Obstacle.empty() &&
         Each.RecordedShare.value_or(0) == 0;
}

std::string describeResult(const Program &Each) {
  if (!Each.Obstacle.empty())
    return "left alone: " + Each.Obstacle;
  if (Each.FailedToVerify)
    return "failed to verify";
  std::string Guided = Each.hasGuide() ? ", with a guide" : "";
  if (Each.IsTrained || !Each.RecordedShare)
    return Each.isOptimized() ? "optimised" + Guided : "left alone: no profile";
  std::string Why = Each.WhyUntrained;
  if (Why.empty())
    Why = *Each.RecordedShare > 0 ? "hardly ran" : "not seen to run";
  return Each.isOptimized() ? "has its earlier profile: " + Why + Guided
                            : "left alone: " + Why;
}

static std::string percent(std::optional<double> Share) {
  return Share ? formatv("{0:p1}", *Share).str() : "-";
}

static std::string shareOf(const Program &Each, Verdict::Kind Status) {
  return Each.Totals ? percent((*Each.Totals)[Status].Share) : "-";
}

/// Such as "1.4 MB (1.08x plain)".
static std::string sizeOf(const Program &Each) {
  if (!Each.Size)
    return "-";
  double Kilobytes = Each.Size->Stripped / 1e3;
  std::string Text = Kilobytes < 1e3
                         ? formatv("{0:f1} kB", Kilobytes).str()
                         : formatv("{0:f2} MB", Kilobytes / 1e3).str();
  if (std::optional<double> Growth = Each.growth())
    Text += formatv(" ({0:f2}x plain)", *Growth);
  return Text;
}

static void printAdvice(const Program &Each, raw_ostream &Out) {
  if (needsNewRecording(Each))
    Out << formatv("Record {0} again: {1:p0} of its profile lies in functions "
                   "that were edited since.\n",
                   Each.Title, *Each.EditedShare);
}

void printFigures(const Program &Only, raw_ostream &Out) {
  Out << formatv("edited  {0,7} of the profile, since it was recorded\n"
                 "stripped size: {1}\n",
                 percent(Only.EditedShare), sizeOf(Only));
  printAdvice(Only, Out);
}

void printTable(std::vector<const Program *> Rows, raw_ostream &Out) {
  stable_sort(Rows, [](const Program *A, const Program *B) {
    return std::tuple(!isIdle(*A), A->RecordedShare) >
           std::tuple(!isIdle(*B), B->RecordedShare);
  });
  size_t Idle = count_if(Rows, [](const Program *Row) { return isIdle(*Row); });
  size_t Omitted = Idle > MostIdleRows ? Idle - MostIdleRows : 0;
  Rows.resize(Rows.size() - Omitted);

  size_t TitleWidth = strlen("program"), ResultWidth = strlen("result");
  for (const Program *Row : Rows) {
    TitleWidth = std::max(TitleWidth, Row->Title.size());
    if (Row->isOptimized())
      ResultWidth = std::max(ResultWidth, describeResult(*Row).size());
  }
  auto Begin = [&](StringRef Title, StringRef Recorded, StringRef Applied,
                   StringRef Stale) {
    Out << left_justify(Title, TitleWidth)
        << formatv("  {0,8}  {1,7}  {2,6}  ", Recorded, Applied, Stale);
  };
  auto End = [&](StringRef Result, StringRef Edited, StringRef Size) {
    Out << left_justify(Result, ResultWidth)
        << formatv("  {0,6}  {1}\n", Edited, Size);
  };
  Begin("program", "recorded", "applied", "stale");
  End("result", "edited", "stripped size");
  for (const Program *Row : Rows) {
    Begin(Row->Title, percent(Row->RecordedShare),
          shareOf(*Row, Verdict::Applied), shareOf(*Row, Verdict::Stale));
    if (Row->isOptimized())
      End(describeResult(*Row), percent(Row->EditedShare), sizeOf(*Row));
    else
      Out << describeResult(*Row) << '\n';
  }
  if (Omitted)
    Out << "and " << Omitted << " more that were left alone in the same way\n";
  for (const Program *Row : Rows)
    printAdvice(*Row, Out);
}

} // namespace hotweave
