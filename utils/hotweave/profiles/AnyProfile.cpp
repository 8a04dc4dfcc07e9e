#include "utils/hotweave/profiles/AnyProfile.h"
#include "profile/formats/Fdata.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include <csignal>

using namespace llvm;

namespace hotweave {

std::optional<Format> formatOfSuffix(StringRef Path) {
  return StringSwitch<std::optional<Format>>(sys::path::extension(Path))
      .CaseLower(".fdata", Format::Fdata)
      .CaseLower(".yaml", Format::Yaml)
      .CaseLower(".yml", Format::Yaml)
      .CaseLower(".hwp", Format::Hwp)
      .Default(std::nullopt);
}

Error writeProfile(StringRef Path, AnyProfile Contents) {
  // A closed pipe or a size limit is a failed write, to report like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (auto *Bound = std::get_if<Profile>(&Contents)) {
    if (Path == "-" && outs().is_displayed())
      return failure("will not write .hwp to a terminal; use -o");
    return writeBoundProfile(Path, std::move(*Bound));
  }
  return writeOutput(Path, [&](raw_ostream &Out) -> Error {
    if (auto *Raw = std::get_if<RawProfile>(&Contents))
      return writeFdata(*Raw, Out);
    writeYaml(std::get<YamlProfile>(Contents), Out);
    return Error::success();
  });
}

static uint64_t branchesOf(const YamlFunction &Function) {
  uint64_t Branches = 0;
  for (const YamlBlock &Block : Function.Blocks)
    for (const YamlEdge &Edge : Block.Successors)
      addCount(Branches, Edge.Count);
  return Branches;
}

void printRanking(const YamlProfile &Sum, Ranking Order) {
  if (Order == Ranking::None)
    return;
  std::vector<std::pair<uint64_t, StringRef>> Totals;
  Totals.reserve(Sum.Functions.size());
  for (const YamlFunction &Function : Sum.Functions)
    Totals.emplace_back(Order == Ranking::Branches ? branchesOf(Function)
                                                   : Function.Executions,
                        Function.Name);
  sort(Totals, std::greater<>());
  buffer_ostream Out(errs());
  for (auto [Total, Name] : Totals)
    Out << Name << " : " << Total << '\n';
}

} // namespace hotweave
