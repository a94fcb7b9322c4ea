#include "tools/io/workers.hpp"

#include <algorithm>
#include <atomic>
#include <barrier>
#include <exception>
#include <thread>
#include <vector>

namespace rehearse {

struct Workers::Crew {
  explicit Crew(unsigned size) : meeting(size) {}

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
  std::barrier<> meeting;
  const std::function<void(std::size_t)>* work = nullptr;
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> failures;
  std::vector<std::jthread> helpers;
};

Workers::Workers(unsigned threads) {
  const unsigned size = threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
  crew_ = std::make_unique<Crew>(size);
  for (unsigned helper = 1; helper < size; ++helper) {
    try {
      crew_->helpers.emplace_back([&crew = *crew_] {
        while (crew.meeting.arrive_and_wait(), crew.work != nullptr) {
          crew.take_items();
          crew.meeting.arrive_and_wait();
        }
      });
    } catch (const std::system_error&) {
      // The system has no more threads to give, and fewer find the same answer.
      crew_->meeting.arrive_and_drop();
    }
  }
}

Workers::~Workers() {
  crew_->work = nullptr;
  crew_->meeting.arrive_and_wait();
}

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  crew_->work = &work;
  crew_->next = 0;
  crew_->failures.assign(count, nullptr);
  if (count > 1) crew_->meeting.arrive_and_wait();
  crew_->take_items();
  if (count > 1) crew_->meeting.arrive_and_wait();
  for (const std::exception_ptr& failure : crew_->failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace rehearse
