// The interval is that of the sign test, which assumes nothing about how times
// are distributed.

#include "utils/dev/benchmarks/native/Timing.h"
#include "llvm/Support/Format.h"
#include <chrono>
#include <cmath>

using namespace llvm;

namespace hotweave::bench {

double secondsOf(function_ref<void()> Work) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point Start = Clock::now();
  Work();
  return std::chrono::duration<double>(Clock::now() - Start).count();
}

/// How many of the sorted values lie below the interval. It is the largest
/// number for which the binomial tail is at most 2.5%.
static size_t valuesOutside(size_t Count) {
  double Term = std::pow(0.5, Count), Tail = Term;
  for (size_t Outside = 0;; ++Outside) {
    Term *= double(Count - Outside) / double(Outside + 1);
    Tail += Term;
    if (Tail > 0.025)
      return Outside;
  }
}

void writeRounded(json::OStream &Json, StringRef Key, double Value,
                  int Digits) {
  Json.attributeBegin(Key);
  Json.rawValue(
      [&](raw_ostream &Out) { Out << format("%.*g", Digits, Value); });
  Json.attributeEnd();
}

void writeMedian(json::OStream &Json, StringRef Key,
                 std::vector<double> Values) {
  llvm::sort(Values);
  size_t Last = Values.size() - 1, Outside = valuesOutside(Values.size());
  Json.attributeObject(Key, [&] {
    writeRounded(Json, "median",
                 (Values[Last / 2] + Values[(Last + 1) / 2]) / 2);
    writeRounded(Json, "low", Values[Outside]);
    writeRounded(Json, "high", Values[Last - Outside]);
  });
}

} // namespace hotweave::bench
