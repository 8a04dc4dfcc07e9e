// Reads everything first, so that one run reports every bad input; then checks
// that the inputs agree, and finishes the sum in the format asked for.

#include "utils/profiles/Combine.h"
#include "profile/formats/Fdata.h"
#include "profile/support/Counts.h"
#include "profile/support/Messages.h"
#include "utils/profiles/BoundProfiles.h"
#include "utils/profiles/Reporter.h"
#include "llvm/ADT/ScopeExit.h"

using namespace llvm;

namespace hotweave {
namespace {

void warnOfSaturation(StringRef Limit) {
  reportWarning("counts saturated at " + Limit);
}

void warnOfVersions(ArrayRef<std::string> Names, StringRef Difference) {
  constexpr size_t Shown = 20;
  for (const std::string &Name : Names.take_front(Shown))
    reportWarning("function '" + Name + "' has different " + Difference +
                  " in different inputs; each version keeps its own counts");
  if (Names.size() > Shown)
    reportWarning("and so for " +
                  countOf(Names.size() - Shown, "more function"));
}

class Combiner {
public:
  Combiner(const CombineRequest &Request, ArrayRef<MergeInput> Inputs,
           const Binary *File)
      : Request(Request), Inputs(Inputs), File(File) {}

  Expected<AnyProfile> run() {
    ReadTally Tally = load();
    if (Tally.FailedInputs != 0)
      return failure(countOf(Tally.FailedInputs, "input") +
                     " could not be read");
    if (Tally.DamagedInputs != 0 && Request.Strict)
      return failure("--strict refuses " +
                     countOf(Tally.DamagedInputs, "damaged input"));
    scope_exit Summary([&] {
      if (Tally.DamagedInputs != 0)
        reportWarning("dropped " + countOf(Tally.SkippedRecords, "record") +
                      " from " + countOf(Tally.DamagedInputs, "damaged file") +
                      " of " + Twine(Tally.Inputs));
    });
    if (!Loaded.Traits.isKnown(Trait::Format))
      return failure("no input holds a record");

    Format Target = Request.Target.value_or(defaultTarget());
    if (Error Failed = checkFormats(Target))
      return Failed;
    if (Error Failed = checkTraits(Target))
      return Failed;
    if (Target == Format::Hwp)
      return finishBound();
    if (Target == Format::Yaml)
      return finishYaml();
    if (Target == Format::Fdata && Loaded.Raw.countAbove(MaxFdataCount) != 0)
      warnOfSaturation("2^63 - 1, the most that llvm-bolt reads");
    return std::move(Loaded.Raw);
  }

private:
  ReadTally load() {
    LoadSettings Settings;
    Settings.File = File;
    Settings.ConvertYaml = File && Request.Target != Format::Yaml;
    Settings.Jobs = Request.Jobs;
    Reporter Messages(Inputs.size(),
                      Request.Strict ? Reporter::AsError : Reporter::AsWarning,
                      Request.Quiet);
    Loaded = loadInputs(Inputs, Settings, [&](const InputReport &Report) {
      Messages.report(Report);
    });
    return Messages.tally();
  }

  Format defaultTarget() const {
    if (File || Loaded.firstOf(Format::Hwp))
      return Format::Hwp;
    return Loaded.firstOf(Format::Yaml) ? Format::Yaml : Format::Fdata;
  }

  std::optional<std::string> conflict(Trait Which) const {
    return Loaded.Traits.conflict(Which, Inputs);
  }

  Error checkFormats(Format Target) const {
    if (std::optional<std::string> Mix = conflict(Trait::Format); Mix && !File)
      return failure(*Mix + "; different formats merge only with --binary");
    for (Format Kind : AllFormats) {
      std::optional<size_t> Input = Loaded.firstOf(Kind);
      if (!Input || Kind == Target)
        continue;
      std::string Has =
          "'" + Inputs[*Input].Path + "' has " + formatName(Kind).str();
      if (Kind == Format::Hwp)
        return failure(Has + ", which is bound and can only stay .hwp");
      if (Target == Format::Yaml)
        return failure(Has + ", which only 'llvm-bolt -w' can turn into YAML");
      if (!File)
        return failure(Has + ", which needs --binary to become " +
                       formatName(Target));
    }
    return Error::success();
  }

  Error checkTraits(Format Target) const {
    struct Rule {
      Trait Which;
      bool Applies;
      StringRef Advice;
    };
    const Rule Rules[] = {
        {Trait::Kind, Target == Format::Fdata || Target == Format::Yaml,
         "only .hwp holds both: use --binary B -o OUT.hwp"},
        {Trait::Collection, true, "their offsets mean different things"},
        {Trait::Events, !Request.AllowMixedEvents,
         "--allow-mixed-events sums them anyway"},
        {Trait::HashFunction, true, "their hashes cannot be compared"},
        {Trait::BlockOrder, true,
         "their block numbers are unrelated; --binary merges them by offset"},
        {Trait::BuildId, Target == Format::Yaml && !Request.AllowMixedBuilds,
         "--allow-mixed-builds sums them anyway"}};
    for (const Rule &Check : Rules)
      if (std::optional<std::string> Mix = conflict(Check.Which);
          Mix && Check.Applies)
        return failure(*Mix + "; " + Check.Advice);

    if (std::optional<std::string> Mix = conflict(Trait::EventNaming))
      reportWarning(*Mix + "; they are taken to be the same");
    if (std::optional<std::string> Mix = conflict(Trait::BinaryName);
        Mix && !Loaded.Traits.isKnown(Trait::BuildId))
      reportWarning(*Mix + "; they are taken to be the same");
    return Error::success();
  }

  Expected<AnyProfile> finishYaml() {
    MergedYaml Merged = std::move(Loaded.Yaml).finish();
    if (Merged.KeyConflict)
      return failure(*Merged.KeyConflict);
    if (Merged.BlockConflict && !Request.AllowMixedBuilds)
      return failure(*Merged.BlockConflict +
                     "; --allow-mixed-builds sums them anyway");
    warnOfVersions(Merged.Versions, "hashes");
    if (Merged.Saturated)
      warnOfSaturation("2^63 - 1, the most that llvm-bolt reads");
    return std::move(Merged.Sum);
  }

  Expected<AnyProfile> finishBound() {
    bool Saturated = Loaded.Raw.countAbove(MaxCount - 1) != 0;
    if (!Loaded.Raw.empty() || !Loaded.firstOf(Format::Hwp)) {
      Expected<Profile> Bound = bindAndReport(Loaded.Raw, *File);
      if (!Bound)
        return Bound.takeError();
      Loaded.Bound.add(std::move(*Bound));
    }
    MergedProfile Merged = Loaded.Bound.finish();
    std::vector<std::string> Names;
    Names.reserve(Merged.Conflicts.size());
    for (const FunctionName &Function : Merged.Conflicts)
      Names.push_back(Function.Name);
    warnOfVersions(Names, "graphs");
    if (Saturated || Merged.Saturated)
      warnOfSaturation("2^64 - 1");
    return std::move(Merged.Sum);
  }

  const CombineRequest &Request;
  ArrayRef<MergeInput> Inputs;
  const Binary *File;
  LoadedProfiles Loaded;
};

} // namespace

Expected<AnyProfile> combineInputs(const CombineRequest &Request) {
  Expected<std::vector<MergeInput>> Inputs = listInputs(Request.Inputs);
  if (!Inputs)
    return Inputs.takeError();
  std::unique_ptr<Binary> File;
  if (!Request.BinaryPath.empty())
    if (Error Failed = Binary::open(Request.BinaryPath).moveInto(File))
      return Failed;
  return Combiner(Request, *Inputs, File.get()).run();
}

} // namespace hotweave
