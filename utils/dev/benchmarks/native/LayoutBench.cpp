// hotweave-layout-bench PROFILE: our ExtTSP beside LLVM's, on the graphs of a
// BOLT YAML profile and on generated ones. LLVM's function scores both.

#include "layout/search/ExtTsp.h"
#include "utils/dev/benchmarks/native/BoltGraphs.h"
#include "utils/dev/benchmarks/native/Shapes.h"
#include "utils/dev/benchmarks/native/Timing.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/CodeLayout.h"

using namespace llvm;
using namespace hotweave;
using namespace hotweave::bench;

namespace {

cl::OptionCategory Category("Benchmark options");
cl::opt<std::string> ProfilePath(cl::Positional, cl::Required,
                                 cl::desc("PROFILE"), cl::cat(Category));
cl::opt<unsigned> Rounds("rounds", cl::init(11), cl::cat(Category),
                         cl::desc("Timed rounds on the real graphs"));
cl::opt<unsigned> LargeBlocks("large", cl::init(50000), cl::cat(Category),
                              cl::desc("Blocks in a large generated graph"));
cl::opt<unsigned> ComparedBlocks(
    "compared", cl::init(1000), cl::cat(Category),
    cl::desc("Blocks in a generated graph that LLVM lays out too"));

/// One graph in the form that each side takes, so that neither is timed
/// converting it.
struct Problem {
  explicit Problem(Graph Function) : Ours(std::move(Function)) {
    for (const Graph::Node &Node : Ours.Nodes) {
      Sizes.push_back(Node.Size);
      Counts.push_back(Node.Count);
    }
    for (const Graph::Edge &Edge : Ours.Edges)
      Edges.push_back({Edge.From, Edge.To, Edge.Count});
  }

  std::vector<uint32_t> ourOrder() const {
    return concatenate(computeChains(Ours));
  }
  std::vector<uint64_t> llvmOrder() const {
    return codelayout::computeExtTspLayout(Sizes, Counts, Edges);
  }
  template <typename Id> double score(const std::vector<Id> &Order) const {
    std::vector<uint64_t> Wide(Order.begin(), Order.end());
    return codelayout::calcExtTspScore(Wide, Sizes, Edges);
  }
  double inputScore() const {
    return codelayout::calcExtTspScore(Sizes, Edges);
  }

  Graph Ours;
  std::vector<uint64_t> Sizes, Counts;
  std::vector<codelayout::EdgeCount> Edges;
};

void compareScores(ArrayRef<Problem> Problems, json::OStream &Json) {
  double InputTotal = 0, OurTotal = 0, LlvmTotal = 0;
  size_t Better = 0, Worse = 0;
  for (const Problem &Next : Problems) {
    double Ours = Next.score(Next.ourOrder());
    double Llvm = Next.score(Next.llvmOrder());
    InputTotal += Next.inputScore();
    OurTotal += Ours;
    LlvmTotal += Llvm;
    constexpr double Rounding = 1e-9;
    Better += Ours > Llvm * (1 + Rounding);
    Worse += Ours < Llvm * (1 - Rounding);
  }
  Json.attribute("graphs", Problems.size());
  Json.attribute("better", Better);
  Json.attribute("worse", Worse);
  writeRounded(Json, "input_score", InputTotal, 9);
  writeRounded(Json, "llvm_score", LlvmTotal, 9);
  writeRounded(Json, "hotweave_score", OurTotal, 9);
  writeRounded(Json, "score_ratio", OurTotal / LlvmTotal, 6);
}

void compareTimes(ArrayRef<Problem> Problems, json::OStream &Json) {
  std::vector<double> Ours, Llvm, Ratios;
  auto Time = [&](auto Solve) {
    return secondsOf([&] {
      for (const Problem &Next : Problems)
        (Next.*Solve)();
    });
  };
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    for (unsigned Turn : {Round, Round + 1})
      if (Turn % 2 == 0)
        Ours.push_back(Time(&Problem::ourOrder));
      else
        Llvm.push_back(Time(&Problem::llvmOrder));
    Ratios.push_back(Ours.back() / Llvm.back());
  }
  Json.attribute("rounds", Ratios.size());
  writeMedian(Json, "llvm_seconds", Llvm);
  writeMedian(Json, "hotweave_seconds", Ours);
  writeMedian(Json, "time_ratio", Ratios);
}

void measureShapes(uint32_t Blocks, bool WithLlvm, json::OStream &Json) {
  for (Shape &Generated : generateShapes(Blocks))
    Json.object([&] {
      Problem Next(std::move(Generated.Function));
      Json.attribute("shape", Generated.Name);
      Json.attribute("blocks", Blocks);
      std::vector<uint32_t> Ours;
      writeRounded(Json, "hotweave_seconds",
                   secondsOf([&] { Ours = Next.ourOrder(); }));
      writeRounded(Json, "score_over_input",
                   Next.score(Ours) / Next.inputScore());
      if (!WithLlvm)
        return;
      std::vector<uint64_t> Llvm;
      writeRounded(Json, "llvm_seconds",
                   secondsOf([&] { Llvm = Next.llvmOrder(); }));
      writeRounded(Json, "score_ratio", Next.score(Ours) / Next.score(Llvm), 6);
    });
}

} // namespace

int main(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv, "Compares ExtTSP with LLVM's\n");
  if (Rounds < MinRounds || LargeBlocks < 4 || ComparedBlocks < 4) {
    errs() << "error: at least " << MinRounds << " rounds and 4 blocks\n";
    return 2;
  }
  ExitOnError Check("error: ");
  std::vector<Problem> Problems;
  for (Graph &G : graphsThatRan(Check(readBoltGraphs(ProfilePath))))
    Problems.emplace_back(std::move(G));
  if (Problems.empty()) {
    errs() << "error: " << ProfilePath << ": no edge has a count\n";
    return 1;
  }

  json::OStream Json(outs(), 2);
  Json.object([&] {
    Json.attributeObject("real", [&] {
      compareScores(Problems, Json);
      compareTimes(Problems, Json);
    });
    Json.attributeArray("compared",
                        [&] { measureShapes(ComparedBlocks, true, Json); });
    Json.attributeArray("large",
                        [&] { measureShapes(LargeBlocks, false, Json); });
  });
  outs() << "\n";
}
