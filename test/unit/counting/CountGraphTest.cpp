#include "profile/counting/CountTable.h"
#include "llvm/ADT/STLExtras.h"
#include <gtest/gtest.h>
#include <rapidcheck.h>

using namespace llvm;
using namespace hotweave;

namespace {

using Counts = std::vector<int64_t>;
constexpr CountEdge::Kinds Uncountable = CountEdge::Uncountable;

size_t pick(size_t Limit) {
  return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, Limit));
}

/// Chooses a tree, reads the counters off \p Truth, and solves for the rest.
Counts recover(std::vector<CountEdge> &Edges, const Counts &Truth,
               std::vector<double> Costs = {}) {
  Costs.resize(Edges.size());
  chooseSpanningTree(Edges, Costs);
  std::vector<uint64_t> Counters;
  for (auto [Edge, Count] : zip_equal(Edges, Truth))
    if (Edge.Kind == CountEdge::Counted)
      Counters.push_back(Count);
  return solveCounts(Edges, Counters);
}

TEST(CountGraph, RecoversAnyFlow) {
  EXPECT_TRUE(rc::check([] {
    // Closed walks through the outside make a flow that is conserved.
    std::vector<CountEdge> Edges;
    Counts Truth;
    std::vector<double> Costs;
    std::set<uint64_t> Nodes = {OutsideNode};
    for (size_t Walks = 1 + pick(8); Walks; --Walks) {
      uint64_t From = OutsideNode;
      int64_t Times = pick(3) ? pick(1000) : int64_t(1) << 55;
      for (size_t Steps = 2 + pick(8); Steps; --Steps) {
        uint64_t To = Steps == 1 ? OutsideNode : 1 + pick(12);
        Edges.push_back({From, To});
        Truth.push_back(Times);
        Costs.push_back(pick(10));
        Nodes.insert(From = To);
      }
    }
    RC_ASSERT(recover(Edges, Truth, Costs) == Truth);
    RC_ASSERT((CountTable{0, 0, Edges}.counters()) ==
              Edges.size() - Nodes.size() + 1);
  }));
}

TEST(CountGraph, CountsTheCheapestEdges) {
  std::vector<CountEdge> Edges = {
      {0, 1, Uncountable}, {1, 2}, {1, 2}, {2, 3}, {3, 0}};
  Counts Truth = {10, 9, 1, 10, 10};
  EXPECT_EQ(recover(Edges, Truth, {0, 9, 1, 10, 11}), Truth);
  EXPECT_EQ(Edges[1].Kind, CountEdge::Counted);
  EXPECT_EQ(Edges[2].Kind, CountEdge::Counted);
  EXPECT_EQ(Edges[3].Kind, CountEdge::Derived);
}

TEST(CountGraph, FindsWhichCallThrewAndWhichForked) {
  // Calls 2 and 3 share the landing pad 4. Call 2 returns once too often.
  std::vector<CountEdge> Edges = {{0, 1, Uncountable},
                                  {1, 2},
                                  {2, 0, Uncountable},
                                  {2, 4, Uncountable},
                                  {2, 3},
                                  {3, 0, Uncountable},
                                  {3, 4, Uncountable},
                                  {3, 5},
                                  {4, 5},
                                  {5, 6},
                                  {6, 0, Uncountable}};
  Counts Truth = {10, 10, -1, 0, 11, 0, 4, 7, 4, 11, 11};
  EXPECT_EQ(recover(Edges, Truth), Truth);
}

TEST(CountGraph, SharesOutJumpsThatHaveTargetsInCommon) {
  // Jumps 1 and 2 both lead to 3 and to 4.
  std::vector<CountEdge> Edges = {{0, 1},
                                  {0, 2},
                                  {3, 0},
                                  {4, 0},
                                  {1, 3, Uncountable},
                                  {1, 4, Uncountable},
                                  {2, 3, Uncountable},
                                  {2, 4, Uncountable}};
  std::vector<CountEdge> Same = Edges;
  EXPECT_EQ(recover(Edges, {30, 10, 20, 20, 20, 10, 0, 10}),
            (Counts{30, 10, 20, 20, 15, 15, 5, 5}));
  Counts OneNeverRan = {0, 10, 3, 7, 0, 0, 3, 7};
  EXPECT_EQ(recover(Same, OneNeverRan), OneNeverRan);
}

TEST(CountTable, SurvivesAnyDamage) {
  CountTable Table{0,
                   0,
                   {{0, 1, Uncountable}, {1, 3}, {3, 0, CountEdge::Derived}},
                   {{0, 1}}};
  std::string Bytes(16, '\0');
  raw_string_ostream Out(Bytes);
  writeCountTable(Table, Out);
  Out << StringRef("\7\0\0\0", 4);
  auto Read = cantFail(readCountTables(Bytes));
  ASSERT_EQ(Read.size(), 1U);
  EXPECT_EQ(Read[0].counters(), 1U);
  EXPECT_EQ(Read[0].Insertions.at(0).Offset, 7U);

  for (size_t Length = 1; Length < Bytes.size(); ++Length)
    EXPECT_TRUE(
        errorToBool(readCountTables(Bytes.substr(0, Length)).takeError()));
  for (size_t At = 0; At < Bytes.size(); ++At)
    for (char Value : {'\0', '\1', '\2', '\x7f', '\xff'}) {
      std::string Damaged = Bytes;
      Damaged[At] = Value;
      for (const CountTable &Each :
           expectedToStdOptional(readCountTables(Damaged))
               .value_or(std::vector<CountTable>())) {
        std::vector<uint64_t> Counters(Each.counters(), UINT64_MAX / 3);
        EXPECT_EQ(solveCounts(Each.Edges, Counters).size(), Each.Edges.size());
      }
    }
}

} // namespace
