#include "utils/hotweave/pipeline/SingleLink.h"
#include "profile/binding/BlockMap.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/link/OutputChecks.h"
#include "utils/hotweave/link/Transaction.h"
#include "utils/hotweave/pipeline/SummaryTable.h"
#include "utils/hotweave/support/Files.h"
#include "utils/hotweave/tune/TunedLink.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

SingleLink::SingleLink(Relink &Link, const PipelineRequest &Request,
                       SingleLinkSettings Given)
    : Link(Link), Settings(std::move(Given)), ReportPath(Request.ReportPath),
      JsonPath(Request.JsonPath), Tunes(Request.Tunes) {
  Settings.Probes |= Request.RecordsGuides;
  Only.Title = Link.output();
  Only.NameInSettings = "output";
  remember(Remembered, Only.NameInSettings, Settings.Chosen);
  Only.Links = {{Link.output(), Link.output(), Link.folder()}};
  Only.Files = Settings.Reused;
  if (!Request.trains())
    return;
  Only.Files.Profile = Link.folder() + "/recorded.hwp";
  Kept.Profile =
      Settings.SaveAs.empty() ? Link.output() + ".hwp" : Settings.SaveAs;
  if (Request.RecordsGuides) {
    StringRef Stem = Kept.Profile;
    Stem.consume_back(".hwp");
    Only.Files.Guide = Link.folder() + "/guide.hwp";
    Kept.Guide = (Stem + ".guide.hwp").str();
  }
}

Error SingleLink::guard(function_ref<Error()> Steps) {
  if (Error Cause = checkOutputs(Link.command(), Link.folder(),
                                 {{"the kept profile", Kept.Profile},
                                  {"the kept guide", Kept.Guide},
                                  {"the report", ReportPath},
                                  {"the summary", JsonPath}},
                                 {{"the profile", Settings.Reused.Profile},
                                  {"the guide", Settings.Reused.Guide}}))
    return Cause;
  setVariable("HOTWEAVE_BINARY", absolutePath(Link.output()));
  return Transaction::run({Link.output(), fileReplacedBy(Kept.Profile),
                           fileReplacedBy(Kept.Guide),
                           fileReplacedBy(ReportPath)},
                          [&](int Lifeline) {
                            Link.holdLifeline(Lifeline);
                            return Steps();
                          });
}

std::string SingleLink::copyOf(Variant Made) const {
  if (Made == Variant::Guided)
    return Link.folder() + "/guided";
  if (Made == Variant::Optimized)
    return Link.folder() + "/optimized";
  bool IsApart = Made == Variant::Plain && !recordableIsPlain();
  return Link.folder() + (IsApart ? "/plain" : "/baseline");
}

static Error requireBitcode(StringRef Output) {
  auto File = Binary::open(Output);
  if (!File)
    return File.takeError();
  if (!hasMappedCode(**File))
    return failure("the link's inputs hold no LLVM bitcode, so no block can "
                   "move; compile them with clang -flto=thin");
  return Error::success();
}

Error SingleLink::link(Variant Wanted, const FolderSettings &With) {
  ProfileFiles Followed;
  if (Wanted == Variant::Optimized)
    Followed = Only.Files;
  else if (Wanted == Variant::Guided || Wanted == Variant::GuidedCounting)
    Followed.Guide = Only.Files.Guide;
  Link.setCounts(isCounting(Wanted));
  return linkWithRemedies(Link, Followed,
                          Settings.Probes && Wanted != Variant::Plain,
                          remediesFor(With, Only.NameInSettings), Untuned);
}

Error SingleLink::make(Variant Wanted) {
  if (Error Cause = link(Wanted, Remembered))
    return Cause;
  if (Error Cause = requireBitcode(Link.output()))
    return Cause;
  if (isCounting(Wanted)) {
    // A copy from before the guide is not the code that is now recorded.
    if (Wanted == Variant::GuidedCounting &&
        Only.RecordedBinary != copyOf(Variant::Guided))
      Only.RecordedBinary.clear();
    return Error::success();
  }
  if (Wanted == Variant::Optimized) {
    if (!Tunes || !Untuned.empty() ||
        !remediesFor(Remembered, Only.NameInSettings).empty())
      return Error::success();
    Untuned = Link.folder() + "/untuned";
    return copyProgram(Link.output(), Untuned);
  }
  Untuned = copyOf(Wanted);
  if (Wanted != Variant::Plain)
    Only.RecordedBinary = copyOf(Wanted);
  return copyProgram(Link.output(), copyOf(Wanted));
}

Error SingleLink::whileTraining(function_ref<Error()> Training) {
  Error Failed = Training();
  // The training may have installed the output.
  waitBeforeReplacing({Link.output()});
  return Failed;
}

void SingleLink::showVerdicts(ArrayRef<Verdict> Verdicts) {
  printTotals(Verdicts, outs());
}

Error SingleLink::summarize() {
  printFigures(Only, outs());
  return Error::success();
}

Expected<Interval> SingleLink::compare(Measurement &Timing) {
  return alternate(Timing, copyOf(Variant::Plain));
}

Expected<Interval> SingleLink::compareWith(const FolderSettings &Other,
                                           Measurement &Timing) {
  std::string Tried = Link.folder() + "/tried", Baseline = Tried + "-against";
  FileRemover RemoveTried(Tried), RemoveBaseline(Baseline);
  if (Error Cause = copyProgram(Link.output(), Tried))
    return Cause;
  if (Error Cause = link(Variant::Optimized, Other))
    return Cause;
  if (Error Cause = copyProgram(Link.output(), Baseline))
    return Cause;
  if (Error Cause = copyProgram(Tried, Link.output()))
    return Cause;
  return alternate(Timing, Baseline);
}

Expected<Interval> SingleLink::alternate(Measurement &Timing,
                                         const std::string &Baseline) {
  std::string Optimized = copyOf(Variant::Optimized);
  FileRemover Remover(Optimized);
  auto PutInPlace = [&](Contender Build) {
    return copyProgram(Build == Contender::Baseline ? Baseline : Optimized,
                       Link.output());
  };
  if (Error Cause = copyProgram(Link.output(), Optimized))
    return Cause;
  if (Error Cause = Timing.warmUp())
    return Cause;
  Expected<Interval> Gain = Timing.compare(PutInPlace);
  if (!Gain)
    return Gain.takeError();
  if (Error Cause = PutInPlace(Contender::Optimized))
    return Cause;
  return Gain;
}

/// Shell text that gives another link the flags that the last one had.
std::string SingleLink::flagsToReuse() const {
  std::string Guide = Kept.Guide.empty() ? Only.Files.Guide : Kept.Guide;
  std::string Text = "hotweave flags --profile " + shellQuoted(Kept.Profile);
  if (!Guide.empty())
    Text += " --guide " + shellQuoted(Guide);
  else if (Settings.Probes)
    Text += " --probes";
  Words Printed = {ownExecutable(), absolutePath(Kept.Profile), Guide};
  for (const std::string &Option : Link.settings().PluginOptions) {
    Text += " " + shellQuoted("--plugin-option=" + Option);
    Printed.push_back(Option);
  }
  if (all_of(Printed, isPlainWord))
    return "$(" + Text + ")";
  // The shell would split such flags, so they have to go through a file.
  return "\"$(" + Text + " --response-file " +
         shellQuoted(Kept.Profile + ".flags") + ")\"";
}

Error SingleLink::keepProfiles() {
  if (Remedies Chosen = remediesFor(Remembered, Only.NameInSettings);
      Tunes && !Chosen.empty())
    outs() << "To link with the same remedies again, give optimize --remedies "
           << namesOf(Chosen) << '\n';
  if (Kept.Profile.empty())
    return Error::success();
  if (!Kept.Guide.empty())
    if (Error Cause = copyToOutput(Only.Files.Guide, Kept.Guide))
      return Cause;
  if (Error Cause = copyToOutput(Only.Files.Profile, Kept.Profile))
    return Cause;
  outs() << formatv("The profile is {0}. To use it again, add to the link:\n"
                    "  {1}\n"
                    "To see what changed:\n"
                    "  hotweave report -o report.html --profile {0}{2} "
                    "--optimized {3}\n",
                    shellQuoted(Kept.Profile), flagsToReuse(),
                    Only.RecordedBinary.empty()
                        ? ""
                        : " --binary " + shellQuoted(Only.RecordedBinary),
                    shellQuoted(Link.output()));
  return Error::success();
}

} // namespace hotweave
