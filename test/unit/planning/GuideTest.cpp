#include "layout/counts/Inference.h"
#include "layout/counts/VisitSolver.h"
#include "layout/guide/GuideCounts.h"
#include "layout/guide/GuideMatcher.h"
#include "layout/guide/GuidedFlow.h"
#include "layout/guide/Recursion.h"
#include "profile/Probes.h"
#include "test/unit/planning/Sketch.h"
#include <gtest/gtest.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

constexpr std::nullopt_t Unknown = std::nullopt;

FlowGraph fitted(const std::vector<std::optional<uint64_t>> &Counts,
                 const std::vector<Graph::Edge> &Edges,
                 const std::optional<LoopNest> &ToRestore = {}) {
  FlowGraph Flow(sketch("f", 0, Counts.size(), Edges));
  std::vector<bool> IsKnown;
  for (auto [Node, Count] : llvm::zip(Flow.Nodes, Counts)) {
    IsKnown.push_back(Count.has_value());
    Node.Count = Count.value_or(0);
  }
  if (ToRestore)
    restoreLostCounts(Flow, IsKnown, *ToRestore);
  fitEdges(Flow, IsKnown);
  return Flow;
}

TEST(EdgeFit, FindsTheEdgeThatSkipsABlock) {
  FlowGraph Flow = fitted({100, 30, 100}, {{0, 1}, {0, 2}, {1, 2}});
  EXPECT_EQ(edgeCount(Flow, 0, 1), 30u);
  EXPECT_EQ(edgeCount(Flow, 0, 2), 70u);
}

TEST(EdgeFit, FindsALoopAndTheBlocksThatLostTheirProbes) {
  FlowGraph Flow =
      fitted({Unknown, 900, Unknown, 10}, {{0, 1}, {1, 2}, {1, 3}, {2, 1}});
  EXPECT_EQ(edgeCount(Flow, 1, 2), 890u);
  EXPECT_EQ(Flow.EntryCount, 10u);
}

TEST(EdgeFit, FitsEdgesThatNoOneBlockSettles) {
  FlowGraph Flow = fitted({1000, 500, 500, 900, 100},
                          {{0, 1}, {0, 2}, {1, 3}, {1, 4}, {2, 3}, {2, 4}});
  EXPECT_EQ(edgeCount(Flow, 1, 3), 450u);
  EXPECT_EQ(edgeCount(Flow, 2, 4), 50u);
}

TEST(EdgeFit, InventsNoFlowInAnyGraphWithoutLoops) {
  std::mt19937_64 Random(1); // NOLINT(bugprone-random-generator-seed)
  for (int Round = 0; Round < 300; ++Round) {
    uint32_t Size = 2 + Random() % 10;
    std::vector<Graph::Edge> Edges;
    std::vector<std::optional<uint64_t>> Counts = {1000};
    for (uint32_t To = 1; To < Size; ++To) {
      Counts.push_back(Random() % 2 ? Unknown : std::optional(Random() % 1000));
      for (uint32_t From = 0; From < To; ++From)
        if (From + 1 == To || Random() % 3 == 0)
          Edges.push_back({From, To});
    }
    FlowGraph Flow = fitted(Counts, Edges);
    EXPECT_EQ(Flow.EntryCount, 1000u);
    for (const Graph::Edge &Jump : Flow.Edges)
      EXPECT_LE(Jump.Count, 1000u * Size) << "round " << Round;
  }
}

TEST(GuidedFlow, RestoresWhatLostProbesDidNotCount) {
  // Block 1 ends in a tail call, and so never reaches the probe of block 3.
  FlowGraph Flow =
      fitted({100, 80, 20, 20}, {{0, 1}, {0, 2}, {1, 3}, {2, 3}}, LoopNest());
  EXPECT_EQ(Flow.Nodes[3].Count, 100u);
  Flow = fitted({100, 0, Unknown, 70, 100},
                {{0, 1}, {0, 4}, {1, 2}, {2, 3}, {3, 4}}, LoopNest());
  EXPECT_EQ(edgeCount(Flow, 0, 1), 70u);
  EXPECT_EQ(edgeCount(Flow, 0, 4), 30u);
}

TEST(GuidedFlow, EntersALoopAsOftenAsItWasLeft) {
  // Block 1 lies before the loop of 2 and 3, and only the loop leads to
  // block 4.
  std::vector<Graph::Edge> Edges = {{0, 1}, {0, 5}, {1, 2}, {2, 3},
                                    {2, 4}, {3, 2}, {3, 4}, {4, 5}};
  LoopNest Loops = {{2, {2, 3}}};
  FlowGraph Flow = fitted({100, 20, 900, 850, 70, 100}, Edges, Loops);
  EXPECT_EQ(edgeCount(Flow, 0, 1), 70u);
  EXPECT_EQ(edgeCount(Flow, 0, 5), 30u);

  // With another way to block 4, its count says nothing of the loop.
  Edges.push_back({0, 4});
  Flow = fitted({100, 20, 900, 850, 70, 100}, Edges, Loops);
  EXPECT_EQ(edgeCount(Flow, 0, 1), 20u);
}

/// The counts that follow from the entries and the branches' odds alone.
std::vector<double> derivedCounts(const FlowGraph &Flow) {
  std::vector<double> Odds, Counts(Flow.Nodes.size());
  for (const Graph::Edge &Jump : Flow.Edges) {
    double All = 0;
    for (uint32_t Sibling : Flow.Out[Jump.From])
      All += Flow.Edges[Sibling].Count;
    Odds.push_back(All > 0 ? Jump.Count / All : 0);
  }
  VisitSolver Solver(Flow);
  Solver.setProbabilities(Odds);
  Counts.front() = Flow.EntryCount;
  Solver.spreadForward(Counts);
  return Counts;
}

TEST(GuidedFlow, GivesLoopsTheirCountsHoweverOftenTheyWereSeenLeft) {
  // Block 2 is a loop inside that of 1 to 3, and block 5 is another after it.
  std::vector<Graph::Edge> Edges = {{0, 1}, {1, 2}, {2, 2}, {2, 3}, {3, 1},
                                    {3, 4}, {4, 5}, {5, 5}, {5, 6}};
  for (uint64_t Left : {0, 10, 100, 400}) {
    FlowGraph Flow = fitted({100, 5000, 90000, 5000, Left, 7000, 0}, Edges);
    conserveFlow(Flow, {{1, {1, 2, 3}}, {2, {2}}, {5, {5}}});
    std::vector<double> Derived = derivedCounts(Flow);
    for (uint32_t Node : {1, 2, 5})
      EXPECT_NEAR(Derived[Node] / Flow.Nodes[Node].Count, 1, 0.1)
          << "block " << Node << ", left " << Left << " times";
    EXPECT_NEAR(Derived[6], 100, 1);
  }
}

TEST(Guide, SumsTheCopiesOfABlock) {
  uint64_t Callee = probeKey("callee", 1), Idle = probeKey("idle", 1);
  Profile Bound;
  Bound.Functions = {diamond(30, 10, "a"), diamond(20, 0, "b")};
  for (FunctionProfile &Each : Bound.Functions) {
    Each.Blocks[1].Probes = {{Callee, 1}};
    Each.Blocks[2].Probes = {{Callee, 2}};
  }
  Bound.Functions[1].Blocks[2].Probes.push_back({Idle, 0});
  GuideCounts Guide = llvm::cantFail(GuideCounts::from(Bound));
  ASSERT_EQ(Guide.functions().size(), 1u);
  const auto &Blocks = Guide.functions().at(Callee).Blocks;
  EXPECT_NEAR(double(Blocks.at(1).Count) / Blocks.at(2).Count, 5, 1e-6);
}

/// Functions 1 to 4 have those probe keys. The middle two call each other, 1
/// calls 2, and 3 calls 4. The call from 4 back to 1 never ran.
Profile mutualRecursion() {
  Profile Bound;
  for (const char *Name : {"1", "2", "3", "4"}) {
    Bound.Functions.push_back(diamond(30, 10, Name));
    Bound.Functions.back().Blocks[0].Probes = {{Bound.Functions.size(), 0}};
  }
  auto AddCall = [&](size_t From, size_t Block, size_t To, uint64_t Count) {
    Bound.Functions[From - 1].Blocks[Block].Calls.push_back(
        {InstructionBytes, Bound.Functions[To - 1].Name, Count});
  };
  AddCall(1, 1, 2, 30);
  AddCall(2, 1, 3, 30);
  AddCall(3, 1, 2, 30);
  AddCall(3, 2, 4, 10);
  AddCall(4, 1, 1, 0);
  return Bound;
}

TEST(Recursion, FollowsOnlyTheCallsThatRan) {
  EXPECT_EQ(keysThatRecurse(mutualRecursion()), (std::set<uint64_t>{2, 3}));
}

TEST(Recursion, IncludesAnInlinedFunctionOnlyIfItsCallIsOnTheCycle) {
  Profile Bound = mutualRecursion();
  Bound.Functions[2].Blocks[1].Probes = {{5, 0}};
  Bound.Functions[2].Blocks[2].Probes = {{6, 0}};
  EXPECT_EQ(keysThatRecurse(Bound), (std::set<uint64_t>{2, 3, 5}));
}

TEST(Recursion, TakesAnyCallOfASampledFunctionToHaveRun) {
  Profile Bound = mutualRecursion();
  FunctionProfile &Sampled = Bound.Functions[3];
  Sampled.EntryCount = 0;
  for (BlockProfile &Block : Sampled.Blocks)
    Block.Successors.clear();
  sampleEvenly(Sampled.Blocks[0], 1);
  EXPECT_EQ(keysThatRecurse(Bound), (std::set<uint64_t>{1, 2, 3, 4}));
}

TEST(Recursion, LeavesTheGuidesHashAsItIs) {
  Profile Bound = mutualRecursion();
  GuideCounts Cyclic = llvm::cantFail(GuideCounts::from(Bound));
  Bound.Functions[2].Blocks[1].Calls.back().Callee = Bound.Functions[3].Name;
  GuideCounts Acyclic = llvm::cantFail(GuideCounts::from(Bound));
  EXPECT_TRUE(Cyclic.functions().at(2).Recurses);
  EXPECT_FALSE(Acyclic.functions().at(2).Recurses);
  EXPECT_EQ(Cyclic.hash(), Acyclic.hash());
}

/// One recorded function whose blocks have these hashes, and all ran.
FunctionProfile recorded(const ProbeOrigin &Origin,
                         const std::vector<uint32_t> &Hashes) {
  FunctionProfile Function = diamond(30, 10, Origin.Name.c_str());
  Function.Origins = {Origin};
  for (auto [Number, Hash] : llvm::enumerate(Hashes))
    Function.Blocks[0].Probes.push_back(
        {Origin.Key, ProbeLabel{uint32_t(Number), Hash}.pack()});
  return Function;
}

FunctionOutline outline(const ProbeOrigin &Origin,
                        const std::vector<uint32_t> &Hashes) {
  FunctionOutline Outline{Origin};
  for (auto [Number, Hash] : llvm::enumerate(Hashes))
    Outline.BlockHashes[Number] = Hash;
  return Outline;
}

ProbeOrigin origin(const std::string &Name, uint64_t Shape,
                   const std::string &Source = "") {
  return {probeKey(Name, Shape, Source), Name, Source};
}

GuideCounts guideOf(std::vector<FunctionProfile> Functions) {
  Profile Bound;
  Bound.Functions = std::move(Functions);
  return llvm::cantFail(GuideCounts::from(Bound));
}

TEST(GuideMatcher, FollowsBlocksThroughAnEdit) {
  GuideCounts Guide = guideOf({recorded(origin("f", 1), {1, 2, 3, 4, 5})});
  // Two blocks are new, and the one with hash 4 has changed.
  auto Match =
      matchGuide(Guide, outline(origin("f", 2), {1, 8, 9, 2, 3, 7, 5}));
  ASSERT_TRUE(Match);
  EXPECT_TRUE(Match->IsEdited);
  std::map<uint32_t, uint32_t> Right = {{0, 0}, {3, 1}, {4, 2}, {5, 3}, {6, 4}};
  EXPECT_EQ(Match->OldNumbers, Right);
  EXPECT_FALSE(matchGuide(Guide, outline(origin("f", 2), {6, 7, 8})));
}

TEST(GuideMatcher, TellsStaticFunctionsOfOneNameApart) {
  ProbeOrigin First = origin("f", 1, "old/a/util.c"),
              Second = origin("f", 1, "old/b/util.c");
  GuideCounts Guide = guideOf({recorded(First, {1}), recorded(Second, {1})});
  auto Match = matchGuide(Guide, outline(origin("f", 1, "new/b/util.c"), {1}));
  ASSERT_TRUE(Match);
  EXPECT_EQ(Match->Recorded->Origin, Second);
  EXPECT_FALSE(Match->IsEdited);
  EXPECT_FALSE(matchGuide(Guide, outline(origin("f", 1, "old/a/x.c"), {1})));
}

TEST(GuideMatcher, SeesThroughRustsHashes) {
  auto Version = [](const std::string &Hash) {
    return origin("_ZN3app4work17h" + Hash + "E", 1, "app." + Hash + "-cgu.0");
  };
  GuideCounts Guide = guideOf({recorded(Version("0123456789abcdef"), {1})});
  EXPECT_TRUE(matchGuide(Guide, outline(Version("fedcba9876543210"), {1})));
}

TEST(GuideMatcher, KnowsFromANameAloneWhatCannotMatch) {
  FunctionProfile Nameless = recorded(origin("old", 1), {1});
  Nameless.Origins.clear();
  GuideCounts Guide =
      guideOf({recorded(origin("_ZN3app4work17h0123456789abcdefE", 1), {1}),
               recorded(origin("f", 1, "a/util.c"), {1}), Nameless});
  for (const char *Name :
       {"f", "f.llvm.7", "old", "_ZN3app4work17hfedcba9876543210E"})
    EXPECT_TRUE(mayMatchGuide(Guide, Name)) << Name;
  EXPECT_FALSE(mayMatchGuide(Guide, "g"));
}

TEST(Probes, LabelsKeepEveryField) {
  ProbeLabel Full = {0xfffff, 0x2001, ProbeLabel::Promotion, 0x800001};
  ProbeLabel Read = ProbeLabel::unpack(Full.pack());
  EXPECT_EQ(std::tie(Read.Number, Read.Tag, Read.Kind, Read.Detail),
            std::tie(Full.Number, Full.Tag, Full.Kind, Full.Detail));
  EXPECT_EQ(ProbeLabel{7}.pack(), 7u);
}

TEST(Probes, OriginsKeepTheirBytesAndRefuseDamage) {
  std::vector<ProbeOrigin> Origins = {{5, "f", "a.c"}}, Read;
  const std::string Bytes = "\1\5\1f\3a.c";
  EXPECT_EQ(encodeOrigins(Origins), Bytes);
  EXPECT_FALSE(llvm::errorToBool(decodeOrigins(Bytes, Read)));
  EXPECT_EQ(Read, Origins);
  for (size_t Length = 0; Length < Bytes.size(); ++Length)
    EXPECT_TRUE(
        llvm::errorToBool(decodeOrigins(Bytes.substr(0, Length), Read)));
}

TEST(Probes, KeysOutliveThinLtoSuffixesButNotEdits) {
  EXPECT_EQ(probeKey("f.llvm.1", 7), probeKey("f", 7));
  EXPECT_NE(probeKey("f", 7), probeKey("f", 8));
  EXPECT_EQ(nameInProbeKey(probeKey("f", 7)), nameInProbeKey(probeKey("f", 8)));
}

TEST(Probes, KeepTheirBytesAndRefuseDamage) {
  std::vector<BlockProfile> Blocks(2), Read(2);
  Blocks[0].Probes = {{9, 0}, {5, 3}};
  const std::string Bytes("\2\5\11\2\1\0\0\3\0", 9);
  EXPECT_EQ(encodeProbes(Blocks), Bytes);
  EXPECT_FALSE(llvm::errorToBool(decodeProbes(Bytes, Read)));
  EXPECT_EQ(Read[0].Probes, Blocks[0].Probes);
  for (size_t Length = 0; Length < Bytes.size(); ++Length)
    EXPECT_TRUE(llvm::errorToBool(decodeProbes(Bytes.substr(0, Length), Read)));
  std::string Unlisted = Bytes;
  Unlisted[4] = 2;
  EXPECT_EQ(toString(decodeProbes(Unlisted, Read)),
            "a probe's function is not listed");
}

} // namespace
