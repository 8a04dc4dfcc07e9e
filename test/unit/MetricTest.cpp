#include "utils/hotweave/measure/Metric.h"
#include <gtest/gtest.h>

using namespace hotweave;

/// The figure, or -1 if there is none.
static double figureIn(llvm::StringRef Output, llvm::StringRef Pattern) {
  return llvm::expectedToStdOptional(
             llvm::cantFail(Metric::compile(Pattern)).findIn(Output))
      .value_or(-1);
}

TEST(Metric, TakesTheFirstGroupOrElseTheWholeMatch) {
  EXPECT_EQ(figureIn("8 threads: 52.5 ops\n", "([0-9.]+) (ops)"), 52.5);
  EXPECT_EQ(figureIn("8 threads: tps = 52.5.\n", "tps = .*"), 52.5);
}

TEST(Metric, TakesTheLastLineThatMatches) {
  EXPECT_EQ(figureIn("rate 1\rrate 2\r\nrate 3\r\n\ndone 4", "^rate (.*)$"), 3);
}

TEST(Metric, KnowsPerlsClasses) {
  EXPECT_EQ(figureIn("a_b\t12.25 ms", R"(\w+\s(\d+\.\d+))"), 12.25);
  EXPECT_EQ(figureIn("x 12.25 ms", R"(([\d.]+) ms)"), 12.25);
  EXPECT_EQ(figureIn("x 12.25 ms", R"(([[:space:]\d.]+)ms)"), 12.25);
  EXPECT_EQ(figureIn("[7] \\d 3", R"(\[\d\] \\d (\d))"), 3);
}

TEST(Metric, ReadsThousandsAndExponents) {
  EXPECT_EQ(figureIn("1,234,567.5", ".*"), 1234567.5);
  EXPECT_EQ(figureIn("2.5e-1 s", ".*"), 0.25);
  EXPECT_EQ(figureIn(".5 s", ".*"), 0.5);
}

TEST(Metric, RefusesWhatGivesNoRatio) {
  for (const char *Text :
       {"0", "-3", "1,5", "0,500", "1.2.3", "1e999", "nan", ""})
    EXPECT_EQ(figureIn(Text, ".*"), -1) << Text;
}
