// Censuses of this process's own threads.

#include "profile/record/trace/Census.h"
#include "gtest/gtest.h"
#include <unistd.h>

using namespace hotweave;

namespace {

TEST(Census, PublishesItsFirstInPartsAndKeepsIdleThreads) {
  constexpr size_t Sleepers = 500;
  std::promise<void> Wake, HasThree;
  std::shared_future<void> Woken = Wake.get_future();
  std::vector<std::thread> Threads;
  while (Threads.size() < Sleepers)
    Threads.emplace_back([Woken] { Woken.wait(); });

  size_t Parts = 0, Wholes = 0;
  {
    Census Counting(Workload({getpid()}, std::nullopt),
                    [&](const std::vector<CensusEntry> &Entries) {
                      if (Entries.size() < Sleepers) {
                        EXPECT_EQ(Wholes, 0u);
                        ++Parts;
                      } else if (++Wholes == 3) {
                        HasThree.set_value();
                      }
                      return 1.0;
                    });
    EXPECT_EQ(HasThree.get_future().wait_for(std::chrono::minutes(1)),
              std::future_status::ready);
  }
  EXPECT_GT(Parts, 0u);
  Wake.set_value();
  for (std::thread &Next : Threads)
    Next.join();
}

} // namespace
