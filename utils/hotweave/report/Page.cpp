#include "utils/hotweave/report/Page.h"
#include "layout/counts/Inference.h"
#include "profile/record/Quality.h"
#include "profile/support/Counts.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/report/HeatMap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral Template =
#include "PageTemplate.inc"
    ;
static constexpr StringLiteral DataMark = "<!-- data -->";

/// Indexed by ArrangedFunction::Basis.
static constexpr std::array<StringLiteral, 5> OriginNames = {
    "read", "rematched", "unmatched", "missing", "modelled"};

namespace {

/// Turns a comparison into JSON. Source paths are numbered as the details meet
/// them, so the overview, which lists them, is made last.
class PageData {
public:
  explicit PageData(const Comparison &Facts)
      : Facts(Facts),
        CellBytes(HeatMap::cellBytesFor(Facts.Before, Facts.After)),
        HeatBefore(Facts.Before, CellBytes), HeatAfter(Facts.After, CellBytes) {
  }

  json::Value detailOf(size_t Position);
  json::Value overview() const;

private:
  json::Value orderOf(const ArrangedFunction &Function, const HeatMap &Heat);
  json::Value rowOf(size_t Position) const;

  const Comparison &Facts;
  uint64_t CellBytes;
  HeatMap HeatBefore, HeatAfter;
  MapVector<StringRef, size_t> PathNumbers;
};

} // namespace

json::Value PageData::orderOf(const ArrangedFunction &Function,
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
  if (std::string Readable = demangle(Symbol); Readable != Symbol)
    Names["demangled"] = jsonText(Readable);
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

static json::Value calleesOf(const FunctionProfile &Caller,
                             ArrayRef<GuideEffects::Callee> Callees) {
  // On the scale of the blocks' counts, which are estimates if there are any.
  double Scale = Caller.EntryEstimate ? EstimatesPerRecord : 1;
  json::Array List;
  for (const GuideEffects::Callee &Each : Callees) {
    json::Object Callee = namesOf(Each.Name);
    Callee["count"] = toCount(Each.Count * Scale);
    List.push_back(std::move(Callee));
  }
  return List;
}

json::Value PageData::detailOf(size_t Position) {
  const Subject &Each = Facts.Subjects[Position];
  return json::Object{
      {"before", orderOf(Facts.Before.Functions[Position], HeatBefore)},
      {"after", orderOf(Facts.After.Functions[Position], HeatAfter)},
      {"chains", chainsOf(Each)},
      {"inlined", calleesOf(*Each.Function, Each.Effects.Inlined)},
      {"promoted", calleesOf(*Each.Function, Each.Effects.Promoted)}};
}

json::Value PageData::rowOf(size_t Position) const {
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
    Aliases.push_back(jsonText(Alias.Name));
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
  return jsonText(demangle(Cell.Symbol));
}

static json::Value buildOf(const Arrangement &Code, const HeatMap &Heat) {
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
      {"path", jsonText(Code.File ? Code.File->path() : "")},
      {"taken", Taken},
      {"hotBytes", HotBytes},
      {"lines", Heat.footprint().unitsToCover(Footprint::LineBytes)},
      {"pages", Heat.footprint().unitsToCover(Footprint::PageBytes)},
      {"heat", std::move(Fetches)},
      {"owners", std::move(Owners)}};
}

json::Value PageData::overview() const {
  json::Array Rows, Paths;
  for (size_t Position = 0; Position < Facts.Subjects.size(); ++Position)
    Rows.push_back(rowOf(Position));
  for (StringRef Path : PathNumbers.keys())
    Paths.push_back(jsonText(Path));
  return json::Object{{"profile", jsonText(Facts.ProfilePath)},
                      {"recording", recordingOf(Facts.Bound)},
                      {"cellBytes", CellBytes},
                      {"before", buildOf(Facts.Before, HeatBefore)},
                      {"after", buildOf(Facts.After, HeatAfter)},
                      {"functions", std::move(Rows)},
                      {"paths", std::move(Paths)}};
}

/// Without a `<`, no name can end the element or open a comment in it.
static void writeLine(const json::Value &Data, raw_ostream &Out) {
  std::string Text;
  raw_string_ostream(Text) << Data;
  interleave(split(Text, '<'), Out, "\\u003c");
  Out << '\n';
}

void writePage(const Comparison &Facts, raw_ostream &Out) {
  auto [Head, Tail] = Template.split(DataMark);
  PageData Data(Facts);
  // A line for each function, which the page parses only when it is chosen.
  Out << Head << R"(<script id="details" type="text/plain">)";
  for (size_t Position = 0; Position < Facts.Subjects.size(); ++Position)
    writeLine(Data.detailOf(Position), Out);
  Out << R"(</script><script id="overview" type="application/json">)";
  writeLine(Data.overview(), Out);
  Out << "</script>" << Tail;
}

} // namespace hotweave
