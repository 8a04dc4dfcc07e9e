#include "layout/counts/VisitSolver.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <queue>

using namespace llvm;

namespace hotweave {

/// Each edge loses a little, so that even an endless loop has a finite count.
static constexpr double Survival = 1 - 1e-6;
static constexpr size_t MaxBypassesPerEdge = 32;

VisitSolver::VisitSolver(const Graph &Shape) {
  uint32_t Count = Shape.Nodes.size(), WeightCount = Count;
  std::vector<std::map<uint32_t, uint32_t>> In(Count), Out(Count);
  auto WeightOf = [&](uint32_t From, uint32_t To) {
    if (From == To)
      return From;
    auto [Entry, IsNew] = Out[From].try_emplace(To, WeightCount);
    if (IsNew)
      In[To][From] = WeightCount++;
    return Entry->second;
  };
  for (const Graph::Edge &Jump : Shape.Edges)
    WeightOfEdge.push_back(WeightOf(Jump.From, Jump.To));

  // Markowitz ordering: the node that needs the fewest bypasses goes first.
  using Candidate = std::pair<size_t, uint32_t>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> Queue;
  auto CostOf = [&](uint32_t Node) {
    return In[Node].size() * Out[Node].size();
  };
  for (uint32_t Node = 0; Node < Count; ++Node)
    Queue.emplace(CostOf(Node), Node);
  std::vector<bool> IsGone(Count);
  while (!Queue.empty()) {
    auto [Cost, Node] = Queue.top();
    Queue.pop();
    if (IsGone[Node] || Cost != CostOf(Node))
      continue;
    IsGone[Node] = true;

    Step Next{Node, uint32_t(Links.size())};
    for (auto [From, Weight] : In[Node]) {
      Links.push_back({From, Weight});
      Out[From].erase(Node);
    }
    Next.Middle = Links.size();
    for (auto [To, Weight] : Out[Node]) {
      Links.push_back({To, Weight});
      In[To].erase(Node);
    }
    Next.End = Links.size();
    Next.FirstBypass = Bypasses.size();
    Next.IsDropped =
        Bypasses.size() + Cost > MaxBypassesPerEdge * Shape.Edges.size();
    if (!Next.IsDropped)
      for (const Link &From : into(Next))
        for (const Link &To : outOf(Next))
          Bypasses.push_back(WeightOf(From.Node, To.Node));
    for (const Link &Neighbour : drop_begin(Links, Next.Begin))
      Queue.emplace(CostOf(Neighbour.Node), Neighbour.Node);
    Steps.push_back(Next);
  }
  Weights.resize(WeightCount);
}

ArrayRef<VisitSolver::Link> VisitSolver::into(const Step &Each) const {
  return {Links.data() + Each.Begin, Links.data() + Each.Middle};
}

ArrayRef<VisitSolver::Link> VisitSolver::outOf(const Step &Each) const {
  return {Links.data() + Each.Middle, Links.data() + Each.End};
}

void VisitSolver::setProbabilities(ArrayRef<double> Probabilities) {
  fill(Weights, 0);
  for (auto [Weight, Probability] : zip(WeightOfEdge, Probabilities))
    Weights[Weight] += Survival * Probability;
  for (const Step &Each : Steps) {
    double Repeats = Weights[Each.Node] = 1 / (1 - Weights[Each.Node]);
    if (Each.IsDropped)
      continue;
    uint32_t Bypass = Each.FirstBypass;
    for (const Link &From : into(Each))
      for (const Link &To : outOf(Each))
        Weights[Bypasses[Bypass++]] +=
            Weights[From.Weight] * Repeats * Weights[To.Weight];
  }
}

void VisitSolver::spreadForward(MutableArrayRef<double> Values) const {
  for (const Step &Each : Steps)
    for (const Link &To : outOf(Each))
      Values[To.Node] +=
          Values[Each.Node] * Weights[Each.Node] * Weights[To.Weight];
  for (const Step &Each : reverse(Steps)) {
    for (const Link &From : into(Each))
      Values[Each.Node] += Values[From.Node] * Weights[From.Weight];
    Values[Each.Node] *= Weights[Each.Node];
  }
}

void VisitSolver::spreadBackward(MutableArrayRef<double> Values) const {
  for (const Step &Each : Steps)
    for (const Link &From : into(Each))
      Values[From.Node] +=
          Values[Each.Node] * Weights[Each.Node] * Weights[From.Weight];
  for (const Step &Each : reverse(Steps)) {
    for (const Link &To : outOf(Each))
      Values[Each.Node] += Values[To.Node] * Weights[To.Weight];
    Values[Each.Node] *= Weights[Each.Node];
  }
}

} // namespace hotweave
