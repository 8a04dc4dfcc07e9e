#include "utils/hotweave/project/ProfileChoice.h"
#include "profile/Probes.h"
#include "profile/ProfileSum.h"
#include "profile/support/CacheFiles.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/profiles/FolderSettings.h"
#include "utils/hotweave/project/ProfileFolder.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

/// A profile fits only a build that has probes if the recorded one had.
static bool wasRecordedWithProbes(const Profile &Bound) {
  return any_of(Bound.Functions,
                [](const auto &Each) { return hasProbes(Each.Blocks); });
}

static Expected<std::string> digestOfFiles(const Words &Paths) {
  std::string Text;
  for (const std::string &Path : Paths) {
    if (Error Cause = checkNotDangling(Path))
      return Cause;
    Expected<std::string> Digest = Path.empty() ? "" : digestOfFile(Path);
    if (!Digest)
      return Digest.takeError();
    Text += *Digest + ".";
  }
  return contentHash(Text);
}

static Error writeSum(const Words &Parts, const std::string &Path) {
  ProfileMerger Merger;
  for (const std::string &Part : Parts) {
    Expected<Profile> Bound = readBoundProfile(Part);
    if (!Bound)
      return Bound.takeError();
    Merger.add(std::move(*Bound));
  }
  return writeBoundProfile(Path, Merger.finish().Sum);
}

Error ProfileChoice::makeSum(const Words &Parts, Sum &Result) {
  if (Parts.empty())
    return Error::success();
  if (Error Cause = digestOfFiles(Parts).moveInto(Result.Digest))
    return Cause;
  Result.Path = Parts.size() == 1
                    ? Parts.front()
                    : State->sumsFolder() + "/" + Result.Digest + ".hwp";
  if (!sys::fs::exists(Result.Path))
    if (Error Cause = writeSum(Parts, Result.Path))
      return Cause;
  Expected<Profile> Bound = readBoundProfile(Result.Path);
  if (!Bound)
    return Bound.takeError();
  for (const FunctionProfile &Function : Bound->Functions)
    if (Function.ran())
      Result.Sources.insert(Function.File);
  SourcesHaveProbes |= wasRecordedWithProbes(*Bound);
  return Error::success();
}

Expected<ProfileChoice> ProfileChoice::open(const BuildState &State) {
  ProfileChoice Choice(State);
  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();
  if (Error Cause = digestOfFile(*Plugin).moveInto(Choice.PluginDigest))
    return Cause;
  if (State.UsesLto || State.Doing == Phase::BuildingPlain)
    return Choice;

  Choice.SourcesHaveProbes = State.Probes;
  Words Profiles, Guides;
  for (const std::string &Path : profilesIn(State.Followed))
    (isGuide(Path) ? Guides : Profiles).push_back(Path);
  if (Error Cause = Choice.makeSum(Profiles, Choice.Profiles))
    return Cause;
  if (Error Cause = Choice.makeSum(Guides, Choice.Guides))
    return Cause;
  return Choice;
}

static Expected<Remedies> remediesOf(const BuildState &State,
                                     const std::string &ProgramPath) {
  bool HasNew =
      State.Doing != Phase::Idle &&
      sys::fs::exists(FolderSettings::fileIn(State.newSettingsFolder()));
  auto Settings =
      FolderSettings::read(HasNew ? State.newSettingsFolder() : State.Profiles);
  if (!Settings)
    return Settings.takeError();
  return remediesFor(*Settings, findProfileName(State.Followed, ProgramPath));
}

Expected<Following>
ProfileChoice::forLink(const std::string &ProgramPath) const {
  Following Result{findProfiles(State->Followed, ProgramPath)};
  ProfileFiles &Files = Result.Files;
  Result.Counts = State->Counts;
  Result.Probes = Files.empty() && State->Probes;
  if (State->Doing == Phase::BuildingPlain)
    Files = {};
  Expected<std::string> Digest = digestOfFiles({Files.Profile, Files.Guide});
  if (!Digest)
    return Digest.takeError();

  if (!State->UsesLto) {
    Result.Probes = SourcesHaveProbes;
  } else if (!Files.Guide.empty()) {
    Result.Probes = true;
  } else if (!Files.Profile.empty()) {
    Expected<Profile> Bound = readBoundProfile(Files.Profile);
    if (!Bound)
      return Bound.takeError();
    Result.Probes = wasRecordedWithProbes(*Bound);
  }
  if (!Files.Profile.empty())
    if (Error Cause = remediesOf(*State, ProgramPath).moveInto(Result.Chosen))
      return Cause;
  *Digest += namesOf(Result.Chosen);
  // The link may compile sources too, so without LTO the sums count.
  Result.Digest = join_items(
      " ", PluginDigest, *Digest, utostr(Result.Probes), utostr(Result.Counts),
      Files.empty() ? "" : Profiles.Digest + Guides.Digest);
  return Result;
}

Following ProfileChoice::forSources(ArrayRef<std::string> Sources) const {
  Following Result{{}, SourcesHaveProbes, PluginDigest};
  Result.Counts = State->Counts;
  Result.Digest += " " + utostr(SourcesHaveProbes) + utostr(Result.Counts);
  for (auto [Each, Path] : {std::pair(&Profiles, &Result.Files.Profile),
                            std::pair(&Guides, &Result.Files.Guide)}) {
    const StringSet<> &Ran = Each->Sources;
    if (none_of(Sources, [&](StringRef Source) {
          return Ran.contains(sys::path::filename(Source));
        }))
      continue;
    *Path = Each->Path;
    Result.Digest += " " + Each->Digest;
  }
  return Result;
}

Expected<Words> compileFlagsFor(const Following &Followed) {
  FlagRequest Request;
  Request.For = Host::Compile;
  Request.Profile = Followed.Files.Profile;
  Request.Guide = Followed.Files.Guide;
  Request.Probes = Followed.Probes;
  Request.Counts = Followed.Counts;
  // hotweave-cc gives the link an order file.
  if (!Request.Profile.empty())
    Request.PluginOptions = {"-hotweave-ordered"};
  return prepareFlags(Request);
}

} // namespace hotweave
