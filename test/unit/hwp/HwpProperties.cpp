// What holds for every profile. Few names and IDs, so that they often meet.

#include "profile/ProfileSum.h"
#include "profile/support/Counts.h"
#include "test/unit/hwp/Examples.h"
#include <gtest/gtest.h>
#include <rapidcheck.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

uint64_t below(uint64_t Bound) {
  return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, Bound));
}

uint64_t anyNumber() {
  if (below(20) == 0)
    return MaxCount - below(3);
  return below(4) ? below(200) : (uint64_t(1) << below(64)) - below(2);
}

std::string anyText() {
  const std::string Texts[] = {"", "a", "A", "a b\n", {"a\0\xff", 3}};
  return Texts[below(std::size(Texts))];
}

FunctionName anyName() { return {anyText(), anyText()}; }

template <typename Maker> auto listOf(uint64_t Longest, Maker Make) {
  std::vector<decltype(Make())> Items(below(Longest + 1));
  std::generate(Items.begin(), Items.end(), Make);
  return Items;
}

template <typename T> void shuffleFrom(size_t First, std::vector<T> &Items) {
  for (size_t I = First + 1; I < Items.size(); ++I)
    if (size_t Other = First + below(I - First + 1); Other != I)
      std::swap(Items[I], Items[Other]);
}

BlockProfile anyBlock(uint64_t Id, uint64_t Fingerprint) {
  BlockProfile Block{Id, anyNumber(), anyNumber(), Fingerprint, anyNumber()};
  for (uint64_t Next = Id + 1; Next < 4; ++Next)
    for (uint64_t Copy = below(2); Copy < 2; ++Copy)
      Block.Successors.push_back({Next, anyNumber(), anyNumber(), anyNumber()});
  shuffleFrom(0, Block.Successors);
  Block.Probes = listOf(2, [] { return Probe{anyNumber(), anyNumber()}; });
  Block.Calls =
      listOf(2, [] { return Call{below(2), anyName(), anyNumber()}; });
  Block.Samples = listOf(3, [] { return Sample{below(3), anyNumber()}; });
  return Block;
}

FunctionProfile anyFunction() {
  FunctionProfile F;
  F.Name = {below(2) ? "a" : "b", below(4) ? "" : "a"};
  F.File = anyText();
  F.Aliases = listOf(2, anyName);
  F.Symbols = listOf(2, anyText);
  F.Flags = anyNumber();
  F.EntryCount = anyNumber();
  F.EntryEstimate = anyNumber();
  uint64_t Fingerprint = below(2);
  for (uint64_t Id = 0; Id < 4; ++Id)
    F.Blocks.push_back(anyBlock(Id, Fingerprint));
  if (below(4) == 0)
    F.Blocks.push_back(anyBlock(below(4), Fingerprint));
  shuffleFrom(1, F.Blocks);
  return F;
}

Profile anyProfile() {
  return {listOf(2, anyText), listOf(2, anyText), listOf(3, anyFunction)};
}

using Input = std::pair<Profile, uint64_t>;

std::vector<Input> anyInputs() {
  return listOf(5,
                [] { return Input(anyProfile(), below(2) ? 1 : anyNumber()); });
}

Profile sum(const std::vector<Input> &Inputs) {
  ProfileMerger Merger;
  for (const auto &[Bound, Weight] : Inputs)
    Merger.add(Bound, Weight);
  return Merger.finish().Sum;
}

Profile throughAFile(const Profile &Bound) {
  return llvm::cantFail(llvm::cantFail(openBytes(toBytes(Bound)))->readAll());
}

TEST(Property, AnyProfileReadsBack) {
  EXPECT_TRUE(rc::check([] {
    Profile Bound = anyProfile();
    RC_ASSERT(readBack(toBytes(Bound)) == describe(Bound));
  }));
}

TEST(Property, OrderOfInputsChangesNoByte) {
  EXPECT_TRUE(rc::check([] {
    std::vector<Input> Inputs = anyInputs();
    std::string Expected = toBytes(sum(Inputs));
    shuffleFrom(0, Inputs);
    RC_ASSERT(toBytes(sum(Inputs)) == Expected);
  }));
}

TEST(Property, GroupingOfInputsChangesNoByte) {
  EXPECT_TRUE(rc::check([] {
    std::vector<Input> Inputs = anyInputs();
    std::string Expected = toBytes(sum(Inputs));
    while (Inputs.size() > 1) {
      shuffleFrom(0, Inputs);
      Profile Pair = throughAFile(sum({Inputs.end() - 2, Inputs.end()}));
      Inputs.pop_back();
      Inputs.back() = {Pair, 1};
    }
    RC_ASSERT(toBytes(sum(Inputs)) == Expected);
  }));
}

TEST(Property, AWeightIsARepetition) {
  EXPECT_TRUE(rc::check([] {
    Profile Bound = anyProfile();
    uint64_t Times = 1 + below(4);
    RC_ASSERT(describe(sum({{Bound, Times}})) ==
              describe(sum(std::vector<Input>(Times, {Bound, 1}))));
  }));
}

TEST(Property, NoCountIsLost) {
  EXPECT_TRUE(rc::check([] {
    auto Totals = [](const std::vector<Profile> &Profiles) {
      std::map<std::string, std::pair<uint64_t, uint64_t>> ByName;
      for (const Profile &Bound : Profiles)
        for (const FunctionProfile &F : Bound.Functions) {
          addCount(ByName[F.Name.Name].first, F.sampleCount());
          addCount(ByName[F.Name.Name].second, F.branchCount());
        }
      return ByName;
    };
    Profile A = anyProfile(), B = anyProfile();
    RC_ASSERT(Totals({sum({{A, 1}, {B, 1}})}) == Totals({A, B}));
  }));
}

TEST(Property, CanonicalizingTwiceChangesNothing) {
  EXPECT_TRUE(rc::check([] {
    Profile Bound = anyProfile();
    canonicalize(Bound);
    std::string Once = describe(Bound);
    RC_ASSERT(!canonicalize(Bound));
    RC_ASSERT(describe(Bound) == Once);
  }));
}

} // namespace
