// Shows how far a long step has come and how long it has left: each second on a
// terminal, and now and then in a log.

#ifndef HOTWEAVE_PROFILE_SUPPORT_PROGRESS_H
#define HOTWEAVE_PROFILE_SUPPORT_PROGRESS_H

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace hotweave {

class Progress {
public:
  /// \p Total is the size of all parts together. Until one is done, each unit
  /// is expected to take \p SecondsPerUnit; zero if nobody knows.
  explicit Progress(double Total, double SecondsPerUnit = 0);
  ~Progress();

  /// Ends the current part, and begins one of \p Size units.
  void begin(std::string Name, double Size = 1);

private:
  using Clock = std::chrono::steady_clock;

  std::string describe() const;
  void showUntilOver();

  double Total, SecondsPerUnit, Done = 0, PartSize = 0;
  std::string PartName;
  Clock::time_point Start = Clock::now(), PartStart = Start;
  bool IsOver = false;
  std::mutex Guard;
  std::condition_variable Ended;
  std::thread Display;
};

/// "40 s", or for longer times "12 min".
std::string describeDuration(double Seconds);

} // namespace hotweave

#endif
