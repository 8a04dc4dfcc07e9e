#include "utils/report/Page.h"
#include "utils/profiles/BoundProfiles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/JSON.h"
#include <cmath>

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral Template =
#include "PageTemplate.inc"
    ;
static constexpr StringLiteral DataMark = "<!-- data -->";
static constexpr uint64_t HeatCells = 8192;

/// Fetches from each stretch of \p CellBytes.
static json::Array heatOf(const Arrangement &Code, uint64_t CellBytes) {
  std::vector<double> Cells(divideCeil(Code.End - Code.Begin, CellBytes));
  uint64_t FirstLine = Code.Begin / Footprint::LineBytes;
  for (auto [Line, Count] : Code.Fetches.lines())
    if (uint64_t Cell = (Line - FirstLine) / (CellBytes / Footprint::LineBytes);
        Cell < Cells.size())
      Cells[Cell] += Count;
  return json::Array(Cells);
}

static json::Object sideOf(const Arrangement &Code, uint64_t CellBytes) {
  return json::Object{
      {"source", jsonText(Code.Source)},
      {"taken", sum_of(Code.Taken)},
      {"hotBytes", Code.HotBytes},
      {"lines", Code.Fetches.unitsToCover(Footprint::LineBytes)},
      {"pages", Code.Fetches.unitsToCover(Footprint::PageBytes)},
      {"heat", heatOf(Code, CellBytes)}};
}

static json::Value overviewOf(const Comparison &Facts) {
  uint64_t Longest = std::max(Facts.Before.End - Facts.Before.Begin,
                              Facts.After.End - Facts.After.Begin);
  uint64_t CellBytes = alignTo(Longest / HeatCells + 1, Footprint::LineBytes);
  json::Array Functions;
  for (auto [Position, Each] : enumerate(Facts.Subjects)) {
    const FunctionName &Name = Each.Function->Name;
    std::string Readable = demangle(Name.Name);
    json::Object Row{{"name", jsonText(displayName({Readable, Name.Source}))},
                     {"share", Each.Share},
                     {"blocks", Each.Flow.Nodes.size()},
                     {"before", Facts.Before.Taken[Position]},
                     {"after", Facts.After.Taken[Position]}};
    if (Readable != Name.Name)
      Row["symbol"] = jsonText(Name.Name);
    if (!Facts.Verdicts.empty()) {
      const Verdict &Judged = Facts.Verdicts[Position];
      Row["status"] = StatusNames[Judged.Status];
      if (Judged.Status != Verdict::Applied)
        Row["reason"] = Judged.Reason;
    }
    Functions.push_back(std::move(Row));
  }
  return json::Object{{"profile", jsonText(Facts.ProfilePath)},
                      {"cellBytes", CellBytes},
                      {"before", sideOf(Facts.Before, CellBytes)},
                      {"after", sideOf(Facts.After, CellBytes)},
                      {"functions", std::move(Functions)}};
}

static json::Value blocksOf(const Subject &Each, const Plan &Before,
                            const Plan &After) {
  json::Array Blocks, Edges, Chains;
  for (auto [Block, Node] : zip(Each.Function->Blocks, Each.Flow.Nodes))
    Blocks.push_back(json::Array{Block.Id, Node.Size, Node.Count});
  for (const Graph::Edge &Jump : Each.Flow.Edges)
    if (Jump.Count)
      Edges.push_back(json::Array{Jump.From, Jump.To, Jump.Count});
  for (const Chain &Run : Each.Planned.Chains)
    if (Run.Heat)
      Chains.push_back(json::Array{Run.Heat->value(), json::Array(Run.Nodes)});
  auto Order = [](const Plan &Layout) {
    return json::Array{Layout.HotCount, json::Array(Layout.Order)};
  };
  return json::Array{std::move(Blocks), std::move(Edges), std::move(Chains),
                     Order(Before), Order(After)};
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
  Out << Head << R"(<script id="overview" type="application/json">)";
  writeLine(overviewOf(Facts), Out);
  // A line for each function, which the page parses only when it is chosen.
  Out << R"(</script><script id="blocks" type="text/plain">)";
  for (auto [Each, Before, After] :
       zip(Facts.Subjects, Facts.Before.Layouts, Facts.After.Layouts))
    writeLine(blocksOf(Each, Before, After), Out);
  Out << "</script>" << Tail;
}

} // namespace hotweave
