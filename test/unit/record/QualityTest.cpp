// Quality, on made-up counts.

#include "profile/record/Quality.h"
#include "gtest/gtest.h"

using namespace hotweave;

namespace {

TEST(Quality, ComparesHalves) {
  Quality Same = judgeHalves({{90, 180}, {10, 20}}, 1e9);
  EXPECT_NEAR(Same.Coverage, 1, 1e-6);
  EXPECT_DOUBLE_EQ(Same.Agreement, 1);
  EXPECT_FALSE(Same.wouldGainFromMore());

  Quality Apart = judgeHalves({{36, 64}, {16, 0}, {0, 4}}, 1e9);
  EXPECT_DOUBLE_EQ(Apart.Coverage, 100.0 / 120);
  EXPECT_DOUBLE_EQ(Apart.Agreement, 0.6);
  EXPECT_TRUE(Apart.wouldGainFromMore());
  EXPECT_TRUE(judgeHalves({{5, 0}}, 1e9).wouldGainFromMore());
}

TEST(Quality, TakesWhatWasSeenOnceForWhatWasMissed) {
  RawProfile Raw;
  for (uint64_t Offset = 0; Offset < 25; ++Offset)
    Raw.add(SampleRecord{{true, "f", Offset}, 1});
  Raw.add(SampleRecord{{true, "g", 0}, 75});
  EXPECT_DOUBLE_EQ(judgeObservations(Raw).Coverage, 0.75);
  EXPECT_TRUE(judgeObservations(Raw).wouldGainFromMore());
  Raw.add(SampleRecord{{true, "g", 0}, 999900});
  EXPECT_FALSE(judgeObservations(Raw).wouldGainFromMore());
}

TEST(Quality, TakesManySamplesInOnePlaceForMany) {
  RawProfile Raw;
  Raw.add(SampleRecord{{true, "f", 0}, 1});
  EXPECT_DOUBLE_EQ(judgeObservations(Raw).Coverage, 0);
  Raw.add(SampleRecord{{true, "f", 0}, 499});
  EXPECT_DOUBLE_EQ(judgeObservations(Raw).Coverage, 1);
  Raw.add(SampleRecord{{true, "f", 4}, 500});
  EXPECT_DOUBLE_EQ(judgeObservations(Raw).Coverage, 1);
}

TEST(Quality, DistrustsAFewBurstsThatAgree) {
  EXPECT_TRUE(judgeHalves({{90, 180}, {10, 20}}, 4).wouldGainFromMore());
  EXPECT_TRUE(judgeHalves({{90, 180}, {10, 20}}, 90).wouldGainFromMore());
  EXPECT_FALSE(judgeHalves({{90, 180}, {10, 20}}, 110).wouldGainFromMore());
}

RawProfile recording(uint64_t Count, const Quality &Judged) {
  RawProfile Raw;
  Raw.add(BranchRecord{{true, "f", 1}, {true, "f", 9}, 0, Count});
  keepQuality(Raw, Judged);
  return Raw;
}

TEST(Quality, GainsFromMoreRecordingsButNotFromWeight) {
  const Quality Thin = {0.98, 0.88, 50};
  RawProfile Weighted, Repeated, Distinct;
  Weighted.add(recording(1000, Thin), 8);
  for (uint64_t Turn = 0; Turn < 8; ++Turn) {
    Repeated.add(recording(1000, Thin));
    Distinct.add(recording(1000 + Turn, Thin));
  }
  for (const RawProfile *Same : {&Weighted, &Repeated}) {
    EXPECT_NEAR(judgeProfile(*Same).Bursts, 50, 1e-6);
    EXPECT_NEAR(judgeProfile(*Same).Agreement, 0.88, 1e-6);
    EXPECT_TRUE(judgeProfile(*Same).wouldGainFromMore());
  }
  EXPECT_NEAR(judgeProfile(Distinct).Bursts, 400, 0.1);
  EXPECT_FALSE(judgeProfile(Distinct).wouldGainFromMore());
}

TEST(Quality, IsThatOfTheRecordingThatWeighsMost) {
  RawProfile Sum = recording(1000000, {0.999, 0.99, 5000});
  Sum.add(recording(100, {0.8, 0.9, 4}));
  EXPECT_FALSE(judgeProfile(Sum).wouldGainFromMore());
  Sum.add(recording(100, {0.8, 0.9, 4}), 1000000);
  EXPECT_NEAR(judgeProfile(Sum).Bursts, 4, 0.1);
  EXPECT_TRUE(judgeProfile(Sum).wouldGainFromMore());
}

TEST(Quality, SeesThroughTheWeightOfAForeignProfile) {
  RawProfile Raw, Weighted;
  for (uint64_t Offset = 0; Offset < 10; ++Offset)
    Raw.add(SampleRecord{{true, "f", Offset}, 1});
  Raw.add(SampleRecord{{true, "g", 0}, 90});
  Weighted.add(Raw, 1000);
  EXPECT_DOUBLE_EQ(judgeProfile(Weighted).Coverage, 0.9);
}

} // namespace
