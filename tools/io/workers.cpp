#include "tools/io/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace rehearse {

struct Workers::Pool {
  struct Loop {
    const std::function<void(std::size_t)>& work;
    std::vector<std::exception_ptr> failures;
    /// The loop whose item started this one.
    const Loop* parent;
    std::size_t started = 0;
    std::size_t finished = 0;

    [[nodiscard]] bool is_within(const Loop* outer) const {
      return outer == nullptr || outer == this || (parent != nullptr && parent->is_within(outer));
    }
  };

  /// Does one item of `own` or of a loop within it, or waits for a change. An item of any other
  /// loop could keep the owner of this one away for long.
  void help(std::unique_lock<std::mutex>& lock, const Loop* own) {
    const auto found = std::ranges::find_if(loops, [&](const Loop* its) {
      return its->started < its->failures.size() && its->is_within(own);
    });
    if (found == loops.end()) return changed.wait(lock);
    Loop& loop = **found;
    const std::size_t item = loop.started++;
    lock.unlock();
    const Loop* outer = std::exchange(running, &loop);
    try {
      loop.work(item);
    } catch (...) {
      loop.failures[item] = std::current_exception();
    }
    running = outer;
    lock.lock();
    if (++loop.finished == loop.failures.size()) changed.notify_all();
  }

  /// The loop whose item this thread is doing.
  static inline thread_local const Loop* running = nullptr;

  std::mutex mutex;
  std::condition_variable changed;
  /// From the earliest on.
  std::vector<Loop*> loops;
  bool is_over = false;
  std::vector<std::thread> helpers;
};

Workers::Workers(unsigned threads) : pool_(std::make_unique<Pool>()) {
  try {
    while (pool_->helpers.size() + 1 < threads) {
      pool_->helpers.emplace_back([&pool = *pool_] {
        for (std::unique_lock lock(pool.mutex); !pool.is_over;) pool.help(lock, nullptr);
      });
    }
  } catch (const std::system_error&) {
    // The system has no more threads to give, and fewer find the same answer.
  }
}

Workers::~Workers() {
  {
    const std::lock_guard lock(pool_->mutex);
    pool_->is_over = true;
  }
  pool_->changed.notify_all();
  for (std::thread& helper : pool_->helpers) helper.join();
}

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  Pool::Loop loop{work, std::vector<std::exception_ptr>(count), Pool::running};
  std::unique_lock lock(pool_->mutex);
  pool_->loops.push_back(&loop);
  if (count > 1) pool_->changed.notify_all();
  while (loop.finished < count) pool_->help(lock, &loop);
  std::erase(pool_->loops, &loop);
  for (const std::exception_ptr& failure : loop.failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace rehearse
