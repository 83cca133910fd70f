#include "base/pool.hpp"

#include <system_error>
#include <utility>

namespace widemargin {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};
// About one serial step of the solver: waking a parked thread costs more than yielding this long.
constexpr std::chrono::microseconds kYieldTime{1000};

thread_local int nesting_depth = 0;

}  // namespace

struct Pool::Job {
  const std::function<void(Index)>& task;
  const Index count;
  const int depth = nesting_depth;
  std::atomic<Index> next = 0;
  std::atomic<int> helpers = 0;
};

Pool::Pool(int threads, std::function<void()> poll)
    : thread_limit_(threads), poll_(std::move(poll)) {
  require(threads >= 1, "the number of threads must be at least one");
}

Pool::~Pool() {
  closing_ = true;
  announce();
  for (std::thread& worker : workers_) worker.join();
}

void Pool::for_each(Index count, const std::function<void(Index)>& task) {
  if (count <= 1 || thread_limit_ == 1) {
    for (Index i = 0; i < count; ++i) {
      checkpoint();
      task(i);
    }
    return;
  }
  Job job{task, count};
  publish(job);
  run(job);
  {
    std::lock_guard lock(mutex_);
    std::erase(jobs_, &job);
  }
  for (std::uint64_t seen = news_count_; job.helpers > 0; seen = news_count_) {
    // Only deeper loops: an outer task could keep this one waiting for long.
    if (!help(job.depth + 1)) wait_for_news(seen);
    poll();
  }
  checkpoint();
}

void Pool::checkpoint() {
  poll();
  if (failed_) std::rethrow_exception(failure_);
}

void Pool::publish(Job& job) {
  {
    std::lock_guard lock(mutex_);
    const Index wanted = std::min<Index>(thread_limit_, job.count) - 1;
    try {
      while (std::ssize(workers_) < wanted) {
        workers_.emplace_back([this] {
          for (std::uint64_t seen = news_count_; !closing_; seen = news_count_) {
            if (!help(0)) wait_for_news(seen);
          }
        });
      }
    } catch (const std::system_error&) {
      // The system grants no more threads; those that exist give the same result.
    }
    jobs_.push_back(&job);
  }
  announce();
}

void Pool::run(Job& job) {
  const int outer_depth = std::exchange(nesting_depth, job.depth + 1);
  try {
    for (Index i = job.next++; i < job.count; i = job.next++) {
      checkpoint();
      job.task(i);
    }
  } catch (...) {
    job.next = job.count;
    fail(std::current_exception());
  }
  nesting_depth = outer_depth;
}

bool Pool::help(int least_depth) {
  Job* chosen = nullptr;
  {
    std::lock_guard lock(mutex_);
    for (Job* job : jobs_) {
      const bool open = job->depth >= least_depth && job->next < job->count;
      if (open && (chosen == nullptr || job->depth < chosen->depth)) chosen = job;
    }
    if (chosen == nullptr) return false;
    ++chosen->helpers;
  }
  run(*chosen);
  if (--chosen->helpers == 0) announce();
  return true;
}

void Pool::wait_for_news(std::uint64_t seen) {
  const auto has_news = [&] { return news_count_ != seen; };
  for (const auto until = Clock::now() + kYieldTime; Clock::now() < until;) {
    if (has_news()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  news_.wait_for(lock, kPollInterval, has_news);
}

void Pool::announce() {
  {
    std::lock_guard lock(mutex_);
    ++news_count_;
  }
  news_.notify_all();
}

void Pool::fail(std::exception_ptr failure) {
  std::lock_guard lock(mutex_);
  if (failed_) return;
  failure_ = std::move(failure);
  failed_ = true;
}

void Pool::poll() {
  if (!poll_ || failed_ || std::this_thread::get_id() != owner_) return;
  if (Clock::now() - last_poll_ < kPollInterval) return;
  try {
    poll_();
  } catch (...) {
    fail(std::current_exception());
  }
  last_poll_ = Clock::now();
}

}  // namespace widemargin
