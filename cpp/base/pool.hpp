#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "base/types.hpp"

namespace widemargin {

// The threads of one call. They start on first use and end with the pool, so a fork is safe.
// Loops may nest: idle threads take outer tasks first, then help with inner ones. Tasks are claimed
// one at a time and waiting threads yield or park, so a busy core delays only the task that it has.
// Callers cut their loops without regard to the thread count, which keeps results identical.
class Pool {
 public:
  // `poll` runs on the constructing thread about every 50 ms. It throws to abandon the call.
  explicit Pool(int threads, std::function<void()> poll = {});
  ~Pool();

  // Runs task(0) ... task(count - 1), and rethrows the first exception.
  void for_each(Index count, const std::function<void(Index)>& task);

  // Runs task(begin, end) over [0, count) in pieces of `grain`.
  template <class Task>
  void for_ranges(Index count, Index grain, const Task& task) {
    for_each(ceil_div(count, grain),
             [&](Index piece) { task(piece * grain, std::min(count, (piece + 1) * grain)); });
  }

  // Long tasks call this: it polls, and throws if the call has failed on another thread.
  void checkpoint();

  int threads() const { return thread_limit_; }

 private:
  struct Job;
  using Clock = std::chrono::steady_clock;

  void publish(Job& job);
  void run(Job& job);
  bool help(int least_depth);
  void wait_for_news(std::uint64_t seen);
  void announce();
  void fail(std::exception_ptr failure);
  void poll();

  const int thread_limit_;
  const std::function<void()> poll_;
  const std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point last_poll_ = Clock::now();

  std::mutex mutex_;
  std::condition_variable news_;
  std::atomic<std::uint64_t> news_count_ = 0;
  std::vector<Job*> jobs_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::atomic<bool> closing_ = false;
  std::vector<std::thread> workers_;
};

// How many items make a task worth handing to another thread, given the cycles that each takes.
inline Index grain_for(double cycles_each, Index multiple = 1) {
  constexpr double kTaskCycles = 1e5;
  return round_up(1 + static_cast<Index>(kTaskCycles / std::max(cycles_each, 1.0)), multiple);
}

}  // namespace widemargin
