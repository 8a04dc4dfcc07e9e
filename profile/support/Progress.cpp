#include "profile/support/Progress.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

using Seconds = std::chrono::duration<double>;

static constexpr Seconds TerminalInterval{1}, LogInterval{20};
static constexpr StringLiteral EraseLine = "\033[K";

std::string describeDuration(double Time) {
  if (Time < 120)
    return formatv("{0:F0} s", std::ceil(Time));
  return formatv("{0:F0} min", Time / 60);
}

Progress::Progress(double Total, double SecondsPerUnit)
    : Total(Total), SecondsPerUnit(SecondsPerUnit),
      Display([this] { showUntilOver(); }) {}

Progress::~Progress() {
  {
    std::lock_guard Held(Guard);
    IsOver = true;
  }
  Ended.notify_one();
  Display.join();
}

void Progress::begin(std::string Name, double Size) {
  std::lock_guard Held(Guard);
  PartStart = Clock::now();
  Done += PartSize;
  if (Done > 0)
    SecondsPerUnit = Seconds(PartStart - Start).count() / Done;
  PartName = std::move(Name);
  PartSize = Size;
}

std::string Progress::describe() const {
  Clock::time_point Now = Clock::now();
  double Left =
      (Total - Done) * SecondsPerUnit - Seconds(Now - PartStart).count();
  if (Left > 0)
    return PartName + ", about " + describeDuration(Left) + " left";
  return PartName + ", " + describeDuration(Seconds(Now - Start).count()) +
         " so far";
}

void Progress::showUntilOver() {
  // errs() is not thread-safe, so this thread has a stream of its own.
  raw_fd_ostream Out(STDERR_FILENO, /*shouldClose=*/false);
  bool IsTerminal = Out.is_displayed();
  std::unique_lock Held(Guard);
  while (!Ended.wait_for(Held, IsTerminal ? TerminalInterval : LogInterval,
                         [this] { return IsOver; })) {
    // The cursor returns to the margin, so that other output overwrites this
    // line.
    if (IsTerminal)
      Out << (EraseLine + "hotweave: " + describe() + "\r").str();
    else
      Out << "hotweave: " + describe() + "\n";
    Out.flush();
  }
  if (IsTerminal)
    Out << EraseLine;
  Out.flush();
  Out.clear_error();
}

} // namespace hotweave
