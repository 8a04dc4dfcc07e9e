// hotweave-order-bench PROFILE: our function order beside LLVM's cache-directed
// sort, on the call graph of a BOLT YAML profile and on generated ones. Times
// are processor times.

#include "layout/planning/Footprint.h"
#include "layout/planning/FunctionOrder.h"
#include "utils/dev/benchmarks/native/BoltGraphs.h"
#include "utils/dev/benchmarks/native/Timing.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/CodeLayout.h"
#include <cmath>
#include <ctime>
#include <random>

using namespace llvm;
using namespace hotweave;
using namespace hotweave::bench;

namespace {

cl::OptionCategory Category("Benchmark options");
cl::opt<std::string> ProfilePath(cl::Positional, cl::Required,
                                 cl::desc("PROFILE"), cl::cat(Category));
cl::opt<unsigned>
    Largest("functions", cl::init(500000), cl::cat(Category),
            cl::desc("Functions in the largest generated graph. The others "
                     "have a tenth and a hundredth as many"));

using Order = std::vector<uint32_t>;

struct CallShape {
  StringRef Name;
  unsigned CallsPerFunction;
  /// The caller and the callee of function I's next call, among N functions.
  /// Random is a fresh random number.
  std::pair<uint64_t, uint64_t> (*Ends)(uint64_t I, uint64_t N,
                                        uint64_t Random);
};

const CallShape Shapes[] = {
    {"one caller", 1,
     [](uint64_t I, uint64_t, uint64_t) { return std::pair(uint64_t(0), I); }},
    {"one callee", 1,
     [](uint64_t I, uint64_t, uint64_t) { return std::pair(I, uint64_t(0)); }},
    {"tree of fan-out 500", 1,
     [](uint64_t I, uint64_t, uint64_t) { return std::pair(I / 500, I); }},
    {"path", 1,
     [](uint64_t I, uint64_t N, uint64_t) {
       return std::pair(I, (I + 1) % N);
     }},
    {"random", 4,
     [](uint64_t I, uint64_t N, uint64_t Random) {
       return std::pair(I, Random % N);
     }},
    {"popular helpers", 4,
     [](uint64_t I, uint64_t N, uint64_t Random) {
       return std::pair(I, Random % N >> (Random >> 32) % Log2_64(N));
     }},
    {"dense clusters", 8, [](uint64_t I, uint64_t N, uint64_t Random) {
       return std::pair(I, (I / 64 * 64 + Random % 64) % N);
     }}};

CallGraph generate(const CallShape &Shape, uint64_t Functions) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run sorts one graph.
  std::mt19937_64 Random(1);
  CallGraph Calls;
  for (uint64_t I = 0; I < Functions; ++I)
    Calls.Nodes.push_back({16 + Random() % 200, 100});
  for (uint64_t I = 0; I < Functions * Shape.CallsPerFunction; ++I) {
    auto [From, To] = Shape.Ends(I % Functions, Functions, Random());
    if (From == To)
      continue;
    Calls.Edges.push_back({uint32_t(From), uint32_t(To), 100 + Random() % 20});
    Calls.CallOffsets.push_back(Calls.Nodes[From].Size);
    Calls.Nodes[From].Size += 5;
  }
  Calls.raiseNodeCounts();
  return Calls;
}

Order llvmOrder(const CallGraph &Calls) {
  std::vector<uint64_t> Sizes, Counts;
  std::vector<codelayout::EdgeCount> Edges;
  for (const Graph::Node &Function : Calls.Nodes) {
    Sizes.push_back(Function.Size);
    Counts.push_back(Function.Count);
  }
  Edges.reserve(Calls.Edges.size());
  for (const Graph::Edge &Call : Calls.Edges)
    Edges.push_back({Call.From, Call.To, Call.Count});
  std::vector<uint64_t> Wide = codelayout::computeCacheDirectedLayout(
      Sizes, Counts, Edges, Calls.CallOffsets);
  return {Wide.begin(), Wide.end()};
}

void writeQuality(const CallGraph &Calls, const Order &Placed,
                  json::OStream &Json) {
  std::vector<uint64_t> Start(Placed.size());
  Footprint Fetches;
  uint64_t End = 0;
  for (uint32_t Id : Placed) {
    const Graph::Node &Function = Calls.Nodes[Id];
    Start[Id] = End;
    Fetches.add(End, Function.Size, Function.Count);
    End += Function.Size;
  }
  double Total = 0, Closeness = 0, Near = 0;
  for (auto [Call, Offset] : zip(Calls.Edges, Calls.CallOffsets)) {
    double Distance =
        std::abs(double(Start[Call.From] + Offset) - double(Start[Call.To]));
    Total += Call.Count;
    Closeness += Call.Count * std::pow(std::max(Distance, 0.1), -0.25);
    Near += Distance < Footprint::PageBytes ? Call.Count : 0;
  }
  writeRounded(Json, "closeness", Closeness / Total);
  writeRounded(Json, "calls_within_4_kib", Near / Total);
  Json.attribute("pages", Fetches.unitsToCover(Footprint::PageBytes));
}

double processorSeconds(function_ref<void()> Work) {
  std::clock_t Start = std::clock();
  Work();
  return double(std::clock() - Start) / CLOCKS_PER_SEC;
}

void measure(StringRef Name, const CallGraph &Calls, bool WithLlvm,
             json::OStream &Json) {
  auto Try = [&](StringRef Key, function_ref<Order()> Sort) {
    Json.attributeObject(Key, [&] {
      Order Placed;
      writeRounded(Json, "seconds", processorSeconds([&] { Placed = Sort(); }));
      writeQuality(Calls, Placed, Json);
    });
  };
  Json.object([&] {
    Json.attribute("graph", Name);
    Json.attribute("functions", Calls.Nodes.size());
    Json.attribute("calls", Calls.Edges.size());
    Try("hotweave", [&] { return sortCallGraph(Calls); });
    if (WithLlvm)
      Try("llvm", [&] { return llvmOrder(Calls); });
  });
}

} // namespace

int main(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv, "Compares function orders\n");
  if (Largest < 1000) {
    errs() << "error: at least 1000 functions\n";
    return 2;
  }
  Profile Real = ExitOnError("error: ")(readBoltGraphs(ProfilePath));
  json::OStream Json(outs(), 2);
  Json.array([&] {
    measure("real", callGraphOf(Real), /*WithLlvm=*/true, Json);
    for (const CallShape &Shape : Shapes)
      for (unsigned Divisor : {100, 10, 1})
        measure(Shape.Name, generate(Shape, Largest / Divisor),
                /*WithLlvm=*/Divisor == 100, Json);
  });
  outs() << "\n";
}
