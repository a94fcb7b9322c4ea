#include "tools/io/workers.hpp"

#include <algorithm>
#include <atomic>
#include <barrier>
#include <exception>
#include <thread>
#include <vector>

namespace rehearse {

struct Workers::Pool {
  explicit Pool(unsigned size) : barrier(size) {}

  void take_items() {
    for (std::size_t item = next++; item < failures.size(); item = next++) {
      try {
        (*work)(item);
      } catch (...) {
        failures[item] = std::current_exception();
      }
    }
  }

  /// Everyone meets before each loop and after it. No work at a meeting means that it is over.
  std::barrier<> barrier;
  const std::function<void(std::size_t)>* work = nullptr;
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> failures;
  std::vector<std::jthread> helpers;
};

Workers::Workers(unsigned threads) {
  const unsigned size = threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
  pool_ = std::make_unique<Pool>(size);
  for (unsigned helper = 1; helper < size; ++helper) {
    try {
      pool_->helpers.emplace_back([&pool = *pool_] {
        while (pool.barrier.arrive_and_wait(), pool.work != nullptr) {
          pool.take_items();
          pool.barrier.arrive_and_wait();
        }
      });
    } catch (const std::system_error&) {
      // The system has no more threads to give, and fewer find the same answer.
      pool_->barrier.arrive_and_drop();
    }
  }
}

Workers::~Workers() {
  pool_->work = nullptr;
  pool_->barrier.arrive_and_wait();
}

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  pool_->work = &work;
  pool_->next = 0;
  pool_->failures.assign(count, nullptr);
  if (count > 1) pool_->barrier.arrive_and_wait();
  pool_->take_items();
  if (count > 1) pool_->barrier.arrive_and_wait();
  for (const std::exception_ptr& failure : pool_->failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace rehearse
