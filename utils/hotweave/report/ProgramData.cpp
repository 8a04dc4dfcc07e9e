#include "utils/hotweave/report/ProgramData.h"
#include "layout/counts/Inference.h"
#include "profile/Probes.h"
#include "profile/record/Quality.h"
#include "profile/support/Counts.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/profiles/ReadableNames.h"
#include "utils/hotweave/report/HeatMap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// Indexed by ArrangedFunction::Basis.
static constexpr std::array<StringLiteral, 5> OriginNames = {
    "read", "rematched", "unmatched", "missing", "modelled"};

namespace {

/// A function's symbol, and its source file if it is private to that file.
using CalleeName = std::pair<StringRef, StringRef>;

/// The details refer to source paths and callees by number, and the overview
/// lists each of those once. So the overview must be made after the details.
class ProgramData {
public:
  explicit ProgramData(const Comparison &Facts)
      : Facts(Facts),
        CellBytes(HeatMap::cellBytesFor(Facts.Before, Facts.After)),
        HeatBefore(Facts.Before, CellBytes), HeatAfter(Facts.After, CellBytes) {
  }

  json::Value detailOf(size_t Position);
  json::Value overview() const;

private:
  json::Value orderOf(const ArrangedFunction &Function, const HeatMap &Heat);
  json::Value calleesOf(const FunctionProfile &Caller,
                        ArrayRef<GuideEffects::Callee> Callees);
  json::Value rowOf(size_t Position) const;
  json::Value calleeTable() const;

  const Comparison &Facts;
  uint64_t CellBytes;
  HeatMap HeatBefore, HeatAfter;
  MapVector<StringRef, size_t> PathNumbers;
  MapVector<CalleeName, size_t> CalleeNumbers;
};

} // namespace

json::Value ProgramData::orderOf(const ArrangedFunction &Function,
                                 const HeatMap &Heat) {
  json::Array Blocks, Edges;
  for (const ArrangedBlock &Block : Function.Blocks) {
    json::Array Fields{Block.Id, Block.Size, Block.Count};
    if (Block.Line.Path) {
      auto Entry = PathNumbers.insert({*Block.Line.Path, PathNumbers.size()});
      Fields.push_back(Entry.first->second);
      Fields.push_back(Block.Line.Number);
    }
    Blocks.push_back(std::move(Fields));
  }
  for (const Graph::Edge &Jump : Function.Edges)
    Edges.push_back(json::Array{Jump.From, Jump.To, Jump.Count});
  return json::Object{{"origin", OriginNames[Function.Origin]},
                      {"hot", Function.HotCount},
                      {"blocks", std::move(Blocks)},
                      {"edges", std::move(Edges)},
                      {"cells", json::Array(Heat.hotCellsOf(Function))}};
}

static json::Object namesOf(StringRef Symbol) {
  json::Object Names{{"symbol", jsonText(Symbol)}};
  if (std::string Whole = wholeName(Symbol); Whole != Symbol)
    Names["whole"] = jsonText(Whole);
  if (std::string Short = shortName(Symbol); Short != Symbol)
    Names["short"] = jsonText(Short);
  return Names;
}

static json::Value chainsOf(const Subject &Each) {
  json::Array Chains;
  for (const Chain &Run : Each.Planned.Chains) {
    if (!Run.Heat)
      continue;
    json::Array Ids;
    for (uint32_t Node : Run.Nodes)
      Ids.push_back(Each.Function->Blocks[Node].Id);
    // The page shows three digits, and a double would take seventeen.
    Chains.push_back(json::Array{formatv("{0:e2}", Run.Heat->value()).str(),
                                 std::move(Ids)});
  }
  return Chains;
}

json::Value ProgramData::calleesOf(const FunctionProfile &Caller,
                                   ArrayRef<GuideEffects::Callee> Callees) {
  // The page shows these counts beside those of the blocks, so they need the
  // same scale. Estimates have a finer one than recorded counts.
  double Scale = Caller.EntryEstimate ? EstimatesPerRecord : 1;
  json::Array List;
  for (const GuideEffects::Callee &Each : Callees) {
    auto Entry =
        CalleeNumbers.insert({{Each.Name, Each.Source}, CalleeNumbers.size()});
    List.push_back(
        json::Array{Entry.first->second, toCount(Each.Count * Scale)});
  }
  return List;
}

/// Finds each subject by the name that its own probes carry. Unlike the name in
/// the profile, that one has a source file even if the linker kept no namesake.
static std::map<CalleeName, size_t>
subjectsByCalleeName(ArrayRef<Subject> Subjects) {
  std::map<CalleeName, size_t> Positions;
  for (auto [Position, Each] : enumerate(Subjects)) {
    uint64_t OwnKey = ownProbeKey(*Each.Function);
    for (const ProbeOrigin &Origin : Each.Function->Origins)
      if (Origin.Key == OwnKey)
        Positions.emplace(CalleeName(Origin.Name, Origin.Source), Position);
  }
  return Positions;
}

json::Value ProgramData::calleeTable() const {
  std::map<CalleeName, size_t> Positions = subjectsByCalleeName(Facts.Subjects);
  json::Array Table;
  for (const CalleeName &Name : CalleeNumbers.keys()) {
    json::Object Callee = namesOf(Name.first);
    if (!Name.second.empty())
      Callee["source"] = jsonText(Name.second);
    if (auto Found = Positions.find(Name); Found != Positions.end())
      Callee["position"] = Found->second;
    Table.push_back(std::move(Callee));
  }
  return Table;
}

json::Value ProgramData::detailOf(size_t Position) {
  const Subject &Each = Facts.Subjects[Position];
  return json::Object{
      {"before", orderOf(Facts.Before.Functions[Position], HeatBefore)},
      {"after", orderOf(Facts.After.Functions[Position], HeatAfter)},
      {"chains", chainsOf(Each)},
      {"inlined", calleesOf(*Each.Function, Each.Effects.Inlined)},
      {"promoted", calleesOf(*Each.Function, Each.Effects.Promoted)}};
}

json::Value ProgramData::rowOf(size_t Position) const {
  const Subject &Each = Facts.Subjects[Position];
  const FunctionProfile &Function = *Each.Function;
  json::Object Row = namesOf(Function.Name.Name);
  Row["share"] = Each.Share;
  Row["blocks"] = Facts.After.Functions[Position].Blocks.size();
  Row["before"] = Facts.Before.Functions[Position].Taken;
  Row["after"] = Facts.After.Functions[Position].Taken;
  if (!Each.Effects.Inlined.empty())
    Row["inlined"] = true;
  if (!Each.Effects.Promoted.empty())
    Row["promoted"] = true;
  if (!Function.Name.Source.empty())
    Row["source"] = jsonText(Function.Name.Source);
  if (!Function.File.empty())
    Row["file"] = jsonText(Function.File);
  json::Array Aliases;
  for (const FunctionName &Alias : Function.Aliases)
    Aliases.push_back(namesOf(Alias.Name));
  if (!Aliases.empty())
    Row["aliases"] = std::move(Aliases);
  if (!Facts.Verdicts.empty()) {
    const Verdict &Judged = Facts.Verdicts[Position];
    Row["status"] = StatusNames[Judged.Status];
    if (Judged.Status != Verdict::Applied)
      Row["reason"] = jsonText(Judged.Reason);
    if (Judged.Address && Judged.IsOrdered)
      Row["ordered"] = *Judged.IsOrdered;
  }
  return Row;
}

static json::Value recordingOf(const Profile &Bound) {
  double Branches = 0, Samples = 0;
  for (const FunctionProfile &Function : Bound.Functions) {
    Branches += Function.branchCount();
    Samples += Function.sampleCount();
  }
  Quality Judged = judgeProfile(Bound);
  return json::Object{
      {"branches", Branches},        {"samples", Samples},
      {"coverage", Judged.Coverage}, {"agreement", Judged.Agreement},
      {"bursts", Judged.Bursts},     {"isThin", Judged.wouldGainFromMore()}};
}

static json::Value ownerOf(const HeatCell &Cell) {
  if (Cell.Owner)
    return *Cell.Owner;
  if (Cell.Symbol.empty())
    return nullptr;
  return jsonText(shortName(Cell.Symbol));
}

static json::Value buildOf(const Arrangement &Code, const HeatMap &Heat,
                           StringRef Label) {
  double Taken = 0;
  uint64_t HotBytes = 0;
  for (const ArrangedFunction &Function : Code.Functions) {
    Taken += Function.Taken;
    addCount(HotBytes, Function.HotBytes);
  }
  json::Array Fetches, Owners;
  for (const HeatCell &Cell : Heat.cells()) {
    Fetches.push_back(Cell.Fetches);
    Owners.push_back(ownerOf(Cell));
  }
  return json::Object{
      {"label", jsonText(Code.File ? Label : "")},
      {"taken", Taken},
      {"hotBytes", HotBytes},
      {"lines", Heat.footprint().unitsToCover(Footprint::LineBytes)},
      {"pages", Heat.footprint().unitsToCover(Footprint::PageBytes)},
      {"heat", std::move(Fetches)},
      {"owners", std::move(Owners)}};
}

json::Value ProgramData::overview() const {
  json::Array Rows, Paths;
  for (size_t Position = 0; Position < Facts.Subjects.size(); ++Position)
    Rows.push_back(rowOf(Position));
  for (StringRef Path : PathNumbers.keys())
    Paths.push_back(jsonText(Path));
  const ReportInputs &Inputs = Facts.Inputs;
  auto Label = [&](StringRef Path, StringRef Role) {
    return Inputs.AreWorkFiles ? Role : Path;
  };
  StringRef Before =
      Label(Inputs.BaselinePath, "the build without the profile");
  StringRef After = Label(Inputs.OptimizedPath, "the optimised build");
  return json::Object{
      {"profile", jsonText(Label(Inputs.ProfilePath, "its profile"))},
      {"recording", recordingOf(Facts.Bound)},
      {"cellBytes", CellBytes},
      {"before", buildOf(Facts.Before, HeatBefore, Before)},
      {"after", buildOf(Facts.After, HeatAfter, After)},
      {"functions", std::move(Rows)},
      {"callees", calleeTable()},
      {"paths", std::move(Paths)}};
}

json::Value describeProgram(const Comparison &Facts,
                            function_ref<void(const json::Value &)> OnDetail) {
  ProgramData Data(Facts);
  for (size_t Position = 0; Position < Facts.Subjects.size(); ++Position)
    OnDetail(Data.detailOf(Position));
  return Data.overview();
}

} // namespace hotweave
