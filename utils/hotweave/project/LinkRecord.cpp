#include "utils/hotweave/project/LinkRecord.h"
#include "profile/support/CacheFiles.h"
#include "utils/hotweave/project/Fields.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

static void addTo(Fields &Record, const Compilation &Each) {
  Record["compiled-source"].push_back(Each.Source);
  Record["compiled-object"].push_back(Each.Object);
  Record["compiled-in"].push_back(Each.Directory);
  Record["compiled-follows"].push_back(Each.Follows);
}

static std::vector<Compilation> compilationsIn(Fields &Record) {
  std::vector<Compilation> All;
  for (auto [Source, Object, Directory, Follows] :
       zip(Record["compiled-source"], Record["compiled-object"],
           Record["compiled-in"], Record["compiled-follows"]))
    All.push_back({Source, Object, Directory, Follows});
  return All;
}

std::optional<Compilation> Compilation::find(const BuildState &State,
                                             StringRef ObjectDigest) {
  Fields Record =
      Fields::read(State.compilationsFolder() + "/" + ObjectDigest.str());
  std::vector<Compilation> Found = compilationsIn(Record);
  if (Found.empty())
    return std::nullopt;
  return Found.front();
}

Error Compilation::save(const BuildState &State, StringRef ObjectDigest) const {
  Fields Record;
  addTo(Record, *this);
  return Record.write(State.compilationsFolder() + "/" + ObjectDigest.str());
}

static constexpr std::pair<const char *, std::string LinkRecord::*> Texts[] = {
    {"output", &LinkRecord::Output},    {"directory", &LinkRecord::Directory},
    {"command", &LinkRecord::Command},  {"round", &LinkRecord::Round},
    {"time", &LinkRecord::Time},        {"follows", &LinkRecord::Follows},
    {"obstacle", &LinkRecord::Obstacle}};

/// Its Output is empty if \p Folder holds no record.
static LinkRecord readFrom(const std::string &Folder) {
  Fields Record = Fields::read(Folder + "/link");
  LinkRecord Link{Folder};
  for (auto [Name, Member] : Texts)
    Link.*Member = Record.one(Name);
  Link.WasMoved = Record.one("moved") == "1";
  Link.Sources = Record["source"];
  Link.Objects = Record["object"];
  Link.Compilations = compilationsIn(Record);
  return Link;
}

Error LinkRecord::save() const {
  Fields Record;
  for (auto [Name, Member] : Texts)
    Record[Name] = {this->*Member};
  Record["moved"] = {WasMoved ? "1" : "0"};
  Record["source"] = Sources;
  Record["object"] = Objects;
  for (const Compilation &Each : Compilations)
    addTo(Record, Each);
  if (Error Cause = makeFolder(Folder))
    return Cause;
  return Record.write(Folder + "/link");
}

/// One round may link a path several times, as libtool does when it installs.
/// Each such link has a slot of its own. The limit is for the feature tests of
/// a hand-written configure script, which then share the last slot.
static constexpr unsigned MostSlots = 4;

static std::string folderFor(const BuildState &State, StringRef Output,
                             unsigned Slot) {
  constexpr size_t LongestName = 64, DigestLength = 12;
  return formatv("{0}/{1}-{2}-{3}", State.linksFolder(),
                 sys::path::filename(Output).take_front(LongestName),
                 contentHash(Output).substr(0, DigestLength), Slot);
}

LinkRecord LinkRecord::begin(const BuildState &State,
                             const std::string &Output) {
  auto IsTaken = [&](unsigned Slot) {
    return !State.Round.empty() &&
           readFrom(folderFor(State, Output, Slot)).Round == State.Round;
  };
  unsigned Slot = 0;
  while (Slot + 1 < MostSlots && IsTaken(Slot))
    ++Slot;
  LinkRecord Link{folderFor(State, Output, Slot), Output};
  LinkRecord Earlier = readFrom(folderFor(State, Output, 0));
  Link.Command = Earlier.Command;
  Link.WasMoved = Earlier.WasMoved;
  Link.Round = State.Round;
  Link.Time = timeAsText();
  return Link;
}

std::vector<LinkRecord> LinkRecord::readAll(const BuildState &State) {
  std::vector<LinkRecord> Links;
  for (const std::string &Folder :
       expectedToStdOptional(listFolder(State.linksFolder())).value_or(Words()))
    if (LinkRecord Link = readFrom(Folder); !Link.Output.empty())
      Links.push_back(std::move(Link));
  // A slot that the output's latest round did not use holds a superseded link.
  std::map<std::string, std::string> LatestRounds;
  sort(Links, [](auto &A, auto &B) { return A.Time < B.Time; });
  for (const LinkRecord &Link : Links)
    LatestRounds[Link.Output] = Link.Round;
  erase_if(Links, [&](const LinkRecord &Link) {
    return Link.Round != LatestRounds[Link.Output];
  });
  return Links;
}

void LinkRecord::withdraw() const {
  std::ignore = sys::fs::remove(Folder + "/link");
}

void LinkRecord::forget() const {
  std::ignore = sys::fs::remove_directories(Folder);
}

std::string LinkRecord::binary() const {
  return Folder + "/" + sys::path::filename(Output).str() + ".linked";
}

} // namespace hotweave
