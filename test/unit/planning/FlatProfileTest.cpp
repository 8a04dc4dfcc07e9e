// A guide for a large program whose time is spread over much of its code.

#include "layout/guide/Imports.h"
#include "profile/Probes.h"
#include "test/unit/planning/Sketch.h"
#include "llvm/Support/JSON.h"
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
  Guide Advice = llvm::cantFail(Guide::from(Bound));
  return std::round(Advice.hotCount() / Advice.scale());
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
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  writeImports(Bound, llvm::cantFail(Guide::from(Bound)), Out);

  llvm::json::Value Lists = llvm::cantFail(llvm::json::parse(Text));
  std::pair<size_t, size_t> Found;
  for (const auto &[Key, Imports] : *Lists.getAsObject())
    if (llvm::is_contained(*Imports.getAsArray(), "callee")) {
      Found.first += llvm::StringRef(Key).starts_with("busy");
      Found.second += llvm::StringRef(Key).starts_with("idle");
    }
  return Found;
}

TEST(FlatProfile, ImportsForEveryHotCallWithinTheBudget) {
  EXPECT_EQ(importers(500, 500), std::pair(size_t(500), size_t(500)));
}

TEST(FlatProfile, ImportsForTheHottestCallsPastTheBudget) {
  EXPECT_EQ(importers(500, 1000), std::pair(size_t(500), size_t(0)));
}

} // namespace
