#include "layout/counts/FunctionModel.h"
#include "layout/counts/Inference.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace hotweave {

// A timer's samples show where the processor waits. Many samples on one
// instruction therefore say little more than one does, and the number of
// instructions that were hit says much more. The constants below were fitted
// with `hotweave evaluate`.

/// Samples beyond this many count by their logarithm.
static constexpr double Knee = 0.16;
/// A block of N instructions shows `Gain * N^WidthPower` times its damped rate.
static constexpr double Gain = 2.5, WidthPower = 0.73;
/// The loss flattens beyond this many expected samples, in a block's head and
/// in its body, so that one stall cannot outweigh the other blocks.
static constexpr double HeadTrust = 2.5, BodyTrust = 3;
/// An instruction catches this many times the samples when it is jumped to.
static constexpr double TakenCost = 3;
/// The weights of the priors, in samples: that of the compiler's probabilities,
/// and the most that branch records can have.
static constexpr double CompilerTrust = 0.3, RecordTrust = 10;
/// A small rate of samples is expected everywhere, so that a stray sample in
/// cold code does not have zero likelihood.
static constexpr double StrayRate = 4e-5;
/// Bounds on a parameter, and on the gradient that still moves it.
static constexpr double LargestLog = 60, LeastSlope = 1e-4;

void FunctionModel::Unknown::descend(double Slope) {
  if (Slope * LastSlope < 0) {
    Step /= 2;
    LastSlope = 0;
    return;
  }
  if (Slope * LastSlope > 0)
    Step = std::min(Step * 1.2F, 0.7F);
  LastSlope = std::abs(Slope) > LeastSlope ? std::copysign(1.0, Slope) : 0;
  Log = std::clamp(Log - LastSlope * Step, -LargestLog, LargestLog);
}

static double damp(double Samples) {
  return std::log1p(Samples / Knee) / std::log1p(1 / Knee);
}

FunctionModel::FunctionModel(const FunctionProfile &Function,
                             double SampleWeight)
    : Flow(recordedFlow(Function)), Solver(Flow), Odds(Flow.Edges.size(), 1),
      EdgeLogits(Flow.Edges.size()), Counts(Flow.Nodes.size()),
      Slopes(Flow.Nodes.size()) {
  gatherEvidence(Function, SampleWeight);
  choosePriors();

  double Instructions = 1;
  for (const BlockProfile &Block : Function.Blocks)
    Instructions += Block.Samples.empty() ? 0 : Block.Instructions;
  double Start =
      std::log((Function.sampleCount() * SampleWeight + 0.01) / Instructions);
  Roots.push_back({0, {Start}});
  std::vector<bool> Reached(Flow.Nodes.size());
  Reached[0] = true;
  for (uint32_t Node : Flow.forwardOrder()) {
    if (!Reached[Node])
      Roots.push_back({Node, {Start - 10}});
    for (uint32_t Jump : Flow.Out[Node])
      Reached[Flow.Edges[Jump].To] = true;
  }
}

void FunctionModel::gatherEvidence(const FunctionProfile &Function,
                                   double SampleWeight) {
  for (const BlockProfile &Block : Function.Blocks) {
    Evidence &Sum = Seen.emplace_back();
    for (const Sample &Site : Block.Samples) {
      double &Part = Site.Offset == 0 ? Sum.Head : Sum.Body;
      Part += damp(Site.Count * SampleWeight);
    }
    Sum.BodyWidth = Block.Instructions > 1
                        ? std::pow(Block.Instructions - 1.0, WidthPower)
                        : 0;
    // The instruction after a call catches extra samples, as a jump's target
    // does.
    uint64_t Last = 0;
    for (const Call &Site : Block.Calls)
      if (std::exchange(Last, Site.Offset) != Site.Offset &&
          Site.Offset < Block.Size)
        Sum.BodyWidth += 1;
  }
}

void FunctionModel::choosePriors() {
  Prior.resize(Flow.Edges.size());
  ArrivalCost.resize(Flow.Edges.size());
  for (auto [Node, Jumps] : enumerate(Flow.Out)) {
    double Recorded = 0;
    for (uint32_t Jump : Jumps)
      Recorded += Flow.Edges[Jump].Count;
    double FromRecords = std::min(Recorded, RecordTrust);
    PriorStrength.push_back(CompilerTrust + FromRecords);
    for (uint32_t Jump : Jumps) {
      bool Falls = Flow.Edges[Jump].To == Node + 1;
      ArrivalCost[Jump] = Falls ? 1 : TakenCost;
      Prior[Jump] =
          (CompilerTrust * Flow.Probability[Jump] +
           FromRecords * Flow.Edges[Jump].Count / std::max(Recorded, 1.0)) /
          PriorStrength.back();
      EdgeLogits[Jump].Log = std::log(Prior[Jump]);
    }
  }
}

void FunctionModel::predict() {
  for (const auto &Jumps : Flow.Out) {
    if (Jumps.size() < 2)
      continue;
    double Total = 0;
    for (uint32_t Jump : Jumps) {
      Odds[Jump] = std::exp(EdgeLogits[Jump].Log);
      Total += Odds[Jump];
    }
    for (uint32_t Jump : Jumps)
      Odds[Jump] /= Total;
  }
  Solver.setProbabilities(Odds);
  fill(Counts, 0);
  for (const auto &[Node, Source] : Roots)
    Counts[Node] = std::exp(Source.Log);
  Entries = Counts.front();
  Solver.spreadForward(Counts);
  fill(Slopes, 0);
  EntrySlope = 0;
}

/// The derivative by \p Rate of the Poisson loss, for \p Width instructions
/// that should each catch that many samples and together showed \p Observed.
static double misfitSlope(double Rate, double Width, double Observed,
                          double Trust) {
  Rate += StrayRate;
  double Expected = Gain * Width * std::log1p(Rate);
  double Growth = Gain * Width / (1 + Rate);
  return (1 - Observed / Expected) * Trust / (Trust + Expected) * Growth;
}

void FunctionModel::addSampleSlopes(std::vector<double> &EdgeSlopes) {
  for (auto [Node, Sum] : enumerate(Seen)) {
    if (Flow.Nodes[Node].Size == 0)
      continue;
    if (Sum.BodyWidth > 0)
      Slopes[Node] +=
          misfitSlope(Counts[Node], Sum.BodyWidth, Sum.Body, BodyTrust);
    if (Node != 0 && Flow.In[Node].empty()) {
      Slopes[Node] += misfitSlope(Counts[Node], 1, Sum.Head, HeadTrust);
      continue;
    }
    double Rate = Node == 0 ? TakenCost * Entries : 0;
    for (uint32_t Jump : Flow.In[Node])
      Rate += ArrivalCost[Jump] * edgeCount(Jump);
    double Slope = misfitSlope(Rate, 1, Sum.Head, HeadTrust);
    if (Node == 0)
      EntrySlope += Slope * TakenCost * Entries;
    for (uint32_t Jump : Flow.In[Node]) {
      EdgeSlopes[Jump] = Slope * ArrivalCost[Jump];
      Slopes[Flow.Edges[Jump].From] += EdgeSlopes[Jump] * Odds[Jump];
    }
  }
}

void FunctionModel::improve() {
  std::vector<double> EdgeSlopes(Flow.Edges.size());
  addSampleSlopes(EdgeSlopes);
  // The adjoint method: one backward solve carries every node's gradient to
  // the edges that lead to it.
  Solver.spreadBackward(Slopes);

  for (auto [Node, Jumps] : enumerate(Flow.Out)) {
    if (Jumps.size() < 2)
      continue;
    double Mean = 0;
    for (uint32_t Jump : Jumps) {
      EdgeSlopes[Jump] += Slopes[Flow.Edges[Jump].To];
      Mean += Odds[Jump] * EdgeSlopes[Jump];
    }
    for (uint32_t Jump : Jumps)
      EdgeLogits[Jump].descend(edgeCount(Jump) * (EdgeSlopes[Jump] - Mean) +
                               PriorStrength[Node] *
                                   (Odds[Jump] - Prior[Jump]));
  }
  for (auto &[Node, Source] : Roots)
    Source.descend(std::exp(Source.Log) * Slopes[Node] +
                   (Node == 0 ? EntrySlope : 0));
}

} // namespace hotweave
