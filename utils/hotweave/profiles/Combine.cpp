// Reads everything first, so that one run reports every bad input; then checks
// that the inputs agree, and finishes the sum in the format asked for.

#include "utils/hotweave/profiles/Combine.h"
#include "profile/binding/BoundToRaw.h"
#include "profile/formats/Fdata.h"
#include "profile/support/Counts.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/profiles/Reporter.h"
#include "utils/hotweave/profiles/Shares.h"
#include "llvm/ADT/ScopeExit.h"
#include <deque>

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

/// Inputs that are summed by themselves: all of them, or those of one share.
struct Group {
  size_t FirstInput = 0, InputCount = 0;
  LoadedProfiles Loaded;
};

class Combiner {
public:
  explicit Combiner(const CombineRequest &Request) : Request(Request) {}

  Expected<AnyProfile> run() {
    if (Error Failed = listGroups())
      return Failed;
    if (!Request.BinaryPath.empty())
      if (Error Failed = Binary::open(Request.BinaryPath, {Request.DebugPath})
                             .moveInto(File))
        return Failed;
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
    if (!Traits.isKnown(Trait::Format))
      return failure(File ? "no input holds a record of '" + File->path() + "'"
                          : Twine("no input holds a record"));

    Format Target = Request.Target.value_or(defaultTarget());
    if (Error Failed = checkFormats(Target))
      return Failed;
    if (Error Failed = checkTraits(Target))
      return Failed;
    if (Request.Shares.empty())
      return finish(Groups.front().Loaded, Target);
    return finishShares(Target);
  }

private:
  Error addGroup(ArrayRef<MergeInput> Named) {
    Expected<std::vector<MergeInput>> Files = listInputs(Named);
    if (!Files)
      return Files.takeError();
    Groups.push_back({Inputs.size(), Files->size()});
    if (Inputs.empty())
      Inputs = std::move(*Files);
    else
      append_range(Inputs, *Files);
    return Error::success();
  }

  Error listGroups() {
    for (const SharedInput &Input : Request.Shares)
      if (Error Failed = addGroup(MergeInput{Input.Path}))
        return Failed;
    return Groups.empty() ? addGroup(Request.Inputs) : Error::success();
  }

  ReadTally load() {
    LoadSettings Settings;
    Settings.File = File.get();
    Settings.ConvertYaml = File && Request.Target != Format::Yaml;
    Settings.Jobs = Request.Jobs;
    Reporter Messages(Inputs.size(),
                      Request.Strict ? Reporter::AsError : Reporter::AsWarning,
                      Request.Quiet);
    for (Group &Next : Groups) {
      Next.Loaded = loadInputs(
          ArrayRef(Inputs).slice(Next.FirstInput, Next.InputCount), Settings,
          [&](const InputReport &Report) { Messages.report(Report); });
      Traits.add(Next.Loaded.Traits, Next.FirstInput);
    }
    return Messages.tally();
  }

  std::optional<size_t> firstOf(Format Kind) const {
    return Traits.find(Trait::Format, formatName(Kind));
  }

  Format defaultTarget() const {
    if (File || firstOf(Format::Hwp))
      return Format::Hwp;
    return firstOf(Format::Yaml) ? Format::Yaml : Format::Fdata;
  }

  std::optional<std::string> conflict(Trait Which) const {
    return Traits.conflict(Which, Inputs);
  }

  Error checkFormats(Format Target) const {
    if (std::optional<std::string> Mix = conflict(Trait::Format); Mix && !File)
      return failure(
          *Mix +
          "; different formats merge only with 'hotweave merge --binary'");
    for (Format Kind : AllFormats) {
      std::optional<size_t> Input = firstOf(Kind);
      if (!Input || Kind == Target)
        continue;
      std::string Has =
          "'" + Inputs[*Input].Path + "' has " + formatName(Kind).str();
      if (Kind == Format::Hwp && (Target != Format::Fdata || !File))
        return failure(Has + ", which is bound and can only stay .hwp, or with "
                             "--binary become fdata");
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
         "only .hwp holds both: use 'hotweave merge --binary B -o OUT.hwp'"},
        {Trait::Collection, true, "their offsets mean different things"},
        {Trait::Events, !Request.AllowMixedEvents,
         "'hotweave merge --allow-mixed-events' sums them anyway"},
        {Trait::HashFunction, true, "their hashes cannot be compared"},
        {Trait::BlockOrder, true,
         "their block numbers are unrelated; 'hotweave merge --binary' merges "
         "them by offset"},
        {Trait::BuildId, Target == Format::Yaml && !Request.AllowMixedBuilds,
         "'hotweave merge --allow-mixed-builds' sums them anyway"}};
    for (const Rule &Check : Rules)
      if (std::optional<std::string> Mix = conflict(Check.Which);
          Mix && Check.Applies)
        return failure(*Mix + "; " + Check.Advice);

    if (std::optional<std::string> Mix = conflict(Trait::EventNaming))
      reportWarning(*Mix + "; they are taken to be the same");
    if (std::optional<std::string> Mix = conflict(Trait::BinaryName);
        Mix && !Traits.isKnown(Trait::BuildId))
      reportWarning(*Mix + "; they are taken to be the same");
    return Error::success();
  }

  Expected<AnyProfile> finish(LoadedProfiles &Loaded, Format Target) const {
    if (Target == Format::Hwp)
      return finishBound(Loaded);
    if (Target == Format::Yaml)
      return finishYaml(Loaded);
    if (Loaded.firstOf(Format::Hwp))
      if (Error Failed = addBoundAsRaw(Loaded))
        return Failed;
    if (Target == Format::Fdata && Loaded.Raw.countAbove(MaxFdataCount) != 0)
      warnOfSaturation("2^63 - 1, the most that llvm-bolt reads");
    return std::move(Loaded.Raw);
  }

  Error addBoundAsRaw(LoadedProfiles &Loaded) const {
    auto Converted = convertToRaw(Loaded.Bound.finish().Sum, *File);
    if (!Converted)
      return Converted.takeError();
    for (const std::string &Warning : Converted->Warnings)
      reportWarning(Warning);
    Loaded.Raw.add(Converted->Raw);
    return Error::success();
  }

  /// Each group is converted to the target format first, so that the groups'
  /// totals are comparable.
  Expected<AnyProfile> finishShares(Format Target) {
    std::vector<AnyProfile> Parts;
    for (auto [Next, Input] : zip(Groups, Request.Shares)) {
      if (!Next.Loaded.Traits.isKnown(Trait::Format))
        return failure("'" + Input.Path + "' holds no record to give a share");
      Expected<AnyProfile> Part = finish(Next.Loaded, Target);
      if (!Part)
        return Part.takeError();
      Parts.push_back(std::move(*Part));
    }
    Expected<LoadedProfiles> Mixed = mixByShare(Parts, Request.Shares);
    if (!Mixed)
      return Mixed.takeError();
    return finish(*Mixed, Target);
  }

  Expected<AnyProfile> finishYaml(LoadedProfiles &Loaded) const {
    MergedYaml Merged = std::move(Loaded.Yaml).finish();
    if (Merged.KeyConflict)
      return failure(*Merged.KeyConflict);
    if (Merged.BlockConflict && !Request.AllowMixedBuilds)
      return failure(
          *Merged.BlockConflict +
          "; 'hotweave merge --allow-mixed-builds' sums them anyway");
    warnOfVersions(Merged.Versions, "hashes");
    if (Merged.Saturated)
      warnOfSaturation("2^63 - 1, the most that llvm-bolt reads");
    return std::move(Merged.Sum);
  }

  Expected<AnyProfile> finishBound(LoadedProfiles &Loaded) const {
    bool Saturated = Loaded.Raw.countAbove(MaxCount - 1) != 0;
    bool HasOnlyRaw =
        Loaded.Traits.isKnown(Trait::Format) && !Loaded.firstOf(Format::Hwp);
    if (!Loaded.Raw.empty() || HasOnlyRaw) {
      Expected<Profile> Bound = bindAndReport(Loaded.Raw, *File);
      if (!Bound)
        return Bound.takeError();
      Loaded.Bound.add(std::move(*Bound));
    }
    MergedProfile Merged = Loaded.Bound.finish();
    std::vector<std::string> Names;
    Names.reserve(Merged.Conflicts.size());
    for (const FunctionName &Function : Merged.Conflicts)
      Names.push_back(displayName({Function.Name}));
    warnOfVersions(Names, "graphs");
    if (Saturated || Merged.Saturated)
      warnOfSaturation("2^64 - 1");
    return std::move(Merged.Sum);
  }

  const CombineRequest &Request;
  std::vector<MergeInput> Inputs;
  std::unique_ptr<Binary> File;
  std::deque<Group> Groups;
  /// The traits of every group's inputs.
  TraitTable Traits;
};

} // namespace

Expected<AnyProfile> combineInputs(const CombineRequest &Request) {
  return Combiner(Request).run();
}

} // namespace hotweave
