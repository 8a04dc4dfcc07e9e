#include "utils/hotweave/project/Summary.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/verify/Verification.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// A project may have hundreds of test programs.
static constexpr size_t MostIdleRows = 10;

static Error verifyWith(decltype(verifyLayout) &Verify, const std::string &Path,
                        const Binary &File, double MinShare, SummaryRow &Row) {
  if (Path.empty())
    return Error::success();
  Expected<Profile> Bound = readBoundProfile(Path);
  if (!Bound)
    return Bound.takeError();
  Expected<std::vector<Verdict>> Verdicts = Verify(*Bound, File);
  if (!Verdicts)
    return Verdicts.takeError();
  Row.Applied = totalsOf(*Verdicts)[Verdict::Applied].Share;
  Row.Stale = totalsOf(*Verdicts)[Verdict::Stale].Share;
  return requireShare(*Verdicts, MinShare, Row.Program);
}

Error verifyInto(SummaryRow &Row, const BuiltProgram &Program,
                 const ProfileFiles &Followed, double MinShare) {
  if (Followed.empty())
    return Error::success();
  for (const BuiltLink &Built : Program.Links) {
    auto File = Binary::open(Built.Link.binary());
    if (!File)
      return File.takeError();
    Error Cause =
        verifyWith(verifyGuide, Followed.Guide, **File, MinShare, Row);
    if (!Cause)
      Cause = verifyWith(verifyLayout, Followed.Profile, **File, MinShare, Row);
    if (Cause) {
      Row.Result = "failed to verify";
      return Cause;
    }
  }
  if (!Followed.Guide.empty())
    Row.Result += ", with a guide";
  return Error::success();
}

static std::string percent(std::optional<double> Share) {
  return Share ? formatv("{0:p1}", *Share).str() : "-";
}

void printSummary(std::vector<SummaryRow> Rows, raw_ostream &Out) {
  stable_sort(Rows, [](const SummaryRow &A, const SummaryRow &B) {
    return std::tuple(!A.IsIdle, A.Recorded) >
           std::tuple(!B.IsIdle, B.Recorded);
  });
  size_t Idle = count_if(Rows, [](auto &Row) { return Row.IsIdle; });
  size_t Omitted = Idle > MostIdleRows ? Idle - MostIdleRows : 0;
  Rows.resize(Rows.size() - Omitted);

  size_t Width = strlen("program");
  for (const SummaryRow &Row : Rows)
    Width = std::max(Width, Row.Program.size());
  auto Print = [&](StringRef Program, StringRef Recorded, StringRef Applied,
                   StringRef Stale, StringRef Result) {
    Out << left_justify(Program, Width)
        << formatv("  {0,8}  {1,7}  {2,6}  {3}\n", Recorded, Applied, Stale,
                   Result);
  };
  Print("program", "recorded", "applied", "stale", "result");
  for (const SummaryRow &Row : Rows)
    Print(Row.Program, percent(Row.Recorded), percent(Row.Applied),
          percent(Row.Stale), Row.Result);
  if (Omitted)
    Out << "and " << Omitted << " more that were left alone in the same way\n";
}

} // namespace hotweave
