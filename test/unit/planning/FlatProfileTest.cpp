// A guide for a large program whose time is spread over much of its code.

#include "layout/guide/Imports.h"
#include "profile/Probes.h"
#include "test/unit/planning/Sketch.h"
#include <gtest/gtest.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

/// Adds a function of one block, in a file of its own.
BlockProfile &addFunction(Profile &Bound, const std::string &Name,
                          uint64_t Entries) {
  FunctionProfile &Function =
      Bound.Functions.emplace_back(sketch(Name.c_str(), Entries, 1, {}));
  uint64_t Key = Bound.Functions.size();
  Function.File = Name + ".c";
  Function.Origins = {{Key, Name, ""}};
  Function.Blocks.front().Probes = {{Key, ProbeLabel().pack()}};
  return Function.Blocks.front();
}

struct Tier {
  size_t Blocks;
  uint64_t Count;
};

/// The least recorded count that is hot.
double hotFrom(const std::vector<Tier> &Tiers) {
  Profile Bound;
  for (auto [Blocks, Count] : Tiers)
    for (size_t I = 0; I < Blocks; ++I)
      addFunction(Bound, "f" + std::to_string(Bound.Functions.size()), Count);
  GuideCounts Guide = llvm::cantFail(GuideCounts::from(Bound));
  return std::round(Guide.hotCount() / Guide.scale());
}

TEST(FlatProfile, HasFewerHotBlocksThanItsShareWouldGive) {
  EXPECT_EQ(hotFrom({{510, 1000}, {200, 10}}), 10);
  EXPECT_EQ(hotFrom({{51000, 1000}, {20000, 10}}), 1000);
}

TEST(FlatProfile, KeepsHotWhatPgoWould) {
  EXPECT_EQ(hotFrom({{51000, 1000}, {10000, 100}, {10000, 10}}), 100);
}

/// How many of the \p Busy and of the \p Idle callers import their callee.
std::pair<size_t, size_t> importers(size_t Busy, size_t Idle) {
  constexpr uint64_t BusyCalls = 1000, IdleCalls = 100;
  Profile Bound;
  addFunction(Bound, "callee", Busy * BusyCalls + Idle * IdleCalls).Size = 7000;
  for (size_t I = 0; I < Busy + Idle; ++I) {
    uint64_t Calls = I < Busy ? BusyCalls : IdleCalls;
    addFunction(Bound, (I < Busy ? "busy" : "idle") + std::to_string(I), Calls)
        .Calls = {{0, {"callee", ""}, Calls}};
  }
  std::vector<RecordedModule> Modules;
  for (const FunctionProfile &Each : llvm::drop_begin(Bound.Functions))
    Modules.push_back({&Each});
  auto Lists =
      chooseImports(Bound, llvm::cantFail(GuideCounts::from(Bound)), Modules);
  std::pair<size_t, size_t> Found;
  for (auto [Position, Imports] : llvm::enumerate(Lists))
    (Position < Busy ? Found.first : Found.second) += Imports.count("callee");
  return Found;
}

TEST(FlatProfile, ImportsForEveryHotCallWithinTheBudget) {
  EXPECT_EQ(importers(500, 500), std::pair(size_t(500), size_t(500)));
}

TEST(FlatProfile, ImportsForTheHottestCallsPastTheBudget) {
  EXPECT_EQ(importers(500, 1000), std::pair(size_t(500), size_t(0)));
}

} // namespace
