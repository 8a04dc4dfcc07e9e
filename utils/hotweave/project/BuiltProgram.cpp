#include "utils/hotweave/project/BuiltProgram.h"
#include "utils/hotweave/project/ProfileFolder.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace hotweave {

static bool exists(const std::string &Path) { return sys::fs::exists(Path); }

bool BuiltProgram::wasLinkedSince(const std::string &Time) const {
  return any_of(Records, [&](auto &Link) { return Link.Time >= Time; });
}

bool BuiltProgram::hasOutput() const {
  return any_of(Records, [](auto &Link) { return exists(Link.Output); });
}

bool BuiltProgram::hasLeftNoTrace() const {
  return none_of(Records, [](const LinkRecord &Link) {
    return exists(Link.Output) || any_of(Link.Sources, exists) ||
           any_of(Link.Objects, exists) ||
           any_of(Link.Compilations,
                  [](const Compilation &Each) { return exists(Each.Source); });
  });
}

std::string buildIdOf(const std::string &Path) {
  auto File = expectedToStdOptional(object::ObjectFile::createObjectFile(Path));
  return File ? toHex(object::getBuildID(File->getBinary())) : "";
}

static void addLink(BuiltProgram &Program, LinkRecord Link) {
  if (Program.Obstacle.empty())
    Program.Obstacle = Link.Obstacle;
  // A recorder could not tell two equal files apart.
  bool IsRepeated = any_of(Program.Links, [&](const LinkedFile &Earlier) {
    return buildIdOf(Earlier.Binary) == buildIdOf(Link.binary());
  });
  if (Link.Obstacle.empty() && !Link.Follows.empty() && !IsRepeated)
    Program.Links.push_back({Link.Output, Link.binary(), Link.Folder});
  if (Program.RecordedBinary.empty() && exists(Link.recordedBinary()))
    Program.RecordedBinary = Link.recordedBinary();
  Program.Records.push_back(std::move(Link));
}

void readPrograms(const BuildState &State, const TitleFinder &FindTitle,
                  BuiltPrograms &Programs) {
  for (BuiltProgram &Program : make_second_range(Programs)) {
    Program.Records.clear();
    Program.Links.clear();
    Program.Obstacle.clear();
    Program.RecordedBinary.clear();
  }
  for (LinkRecord &Link : LinkRecord::readAll(State)) {
    std::string Title = FindTitle(Link);
    if (Title.empty())
      continue;
    std::string Path = programPathOf(State.Root, Link.Output);
    BuiltProgram &Program = Programs[Path];
    Program.Path = Path;
    // Where a moved output has gone is unknown, so it goes by its profile's
    // name.
    if (Program.Records.empty())
      Program.Title = Link.WasMoved && isInside(State.Root, Title)
                          ? StringRef(Path).split('/').second
                          : relativeTo(State.Root, Title);
    addLink(Program, std::move(Link));
  }
  for (auto Each = Programs.begin(); Each != Programs.end();)
    Each =
        Each->second.Records.empty() ? Programs.erase(Each) : std::next(Each);
}

} // namespace hotweave
