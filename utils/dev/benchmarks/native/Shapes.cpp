// Random numbers come straight from the engine. The C++ standard fixes its
// sequence, but not that of a distribution.

#include "utils/dev/benchmarks/native/Shapes.h"
#include <algorithm>
#include <random>

namespace hotweave::bench {
namespace {

class ShapeBuilder {
public:
  explicit ShapeBuilder(uint32_t Blocks) : Blocks(Blocks) {}

  Graph diamonds() {
    constexpr uint64_t Runs = 1000;
    Graph G = sizedNodes();
    for (uint32_t Top = 0; Top + 3 < Blocks; Top += 3) {
      uint64_t Left = below(Runs + 1);
      G.Edges.insert(G.Edges.end(), {{Top, Top + 1, Left},
                                     {Top, Top + 2, Runs - Left},
                                     {Top + 1, Top + 3, Left},
                                     {Top + 2, Top + 3, Runs - Left}});
    }
    return G;
  }

  /// An interpreter: one dispatch, a case in each block, and a loop.
  Graph dispatch(uint64_t Spread) {
    Graph G = sizedNodes();
    uint32_t Latch = Blocks - 1;
    uint64_t Total = 0;
    G.Edges.push_back({0, 1, 1});
    for (uint32_t Case = 2; Case < Latch; ++Case) {
      uint64_t Count = 1 + below(Spread);
      Total += Count;
      G.Edges.insert(G.Edges.end(), {{1, Case, Count}, {Case, Latch, Count}});
    }
    G.Edges.push_back({Latch, 1, Total - 1});
    return G;
  }

  /// Each block jumps to \p Degree others, at most \p Reach places away.
  Graph random(uint32_t Degree, uint32_t Reach) {
    Graph G = sizedNodes();
    for (uint32_t From = 0; From < Blocks; ++From) {
      uint32_t Low = From - std::min(From, Reach);
      uint32_t High = std::min(From + Reach, Blocks - 1);
      for (uint32_t I = 0; I < Degree; ++I)
        G.Edges.push_back({From, Low + below(High - Low + 1), 1 + below(1000)});
    }
    return G;
  }

  /// A row of checks, each of which may jump to one shared exit.
  Graph guards() {
    Graph G = sizedNodes();
    uint32_t Exit = Blocks - 1;
    for (uint32_t Check = 0; Check + 1 < Exit; ++Check)
      G.Edges.insert(G.Edges.end(),
                     {{Check, Check + 1, Blocks - Check}, {Check, Exit, 1}});
    return G;
  }

private:
  uint32_t below(uint64_t Bound) { return Random() % Bound; }
  Graph sizedNodes() {
    Graph G;
    for (uint32_t I = 0; I < Blocks; ++I)
      G.Nodes.push_back({2 + uint64_t(below(40)), 0});
    return G;
  }

  uint32_t Blocks;
  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  std::mt19937_64 Random{1};
};

} // namespace

std::vector<Shape> generateShapes(uint32_t Blocks) {
  ShapeBuilder Build(Blocks);
  std::vector<Shape> Shapes = {{"diamonds", Build.diamonds()},
                               {"switch", Build.dispatch(1000)},
                               {"even-switch", Build.dispatch(1)},
                               {"guards", Build.guards()},
                               {"random-near", Build.random(2, 20)},
                               {"random", Build.random(2, Blocks)},
                               {"random-dense", Build.random(8, Blocks)}};
  for (Shape &Built : Shapes)
    Built.Function.raiseNodeCounts();
  return Shapes;
}

} // namespace hotweave::bench
