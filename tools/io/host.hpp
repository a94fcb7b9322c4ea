#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "models/names.hpp"
#include "sim/units.hpp"
#include "tools/io/text/files.hpp"

namespace rehearse {

struct Job;

struct BestSoFar {
  /// Valid during the call.
  const Job* job = nullptr;
  Seconds step_time{};
};

/// How far the searches of a command have come, and the reading of its traces.
struct Progress {
  Count candidates = 0;
  Count simulated = 0;
  BestSoFar best{};
  Bytes read{};
  Bytes to_read{};
};

using Deadline = std::chrono::steady_clock::time_point;

inline bool has_passed(const std::optional<Deadline>& deadline) {
  return deadline && std::chrono::steady_clock::now() >= *deadline;
}

/// From the deadline on, each search stops as soon as it has a plan.
struct TimeLimit {
  Deadline deadline;
  std::atomic<bool> has_cut_a_search = false;
};

/// Unwinds a command that its host has cancelled.
struct Cancelled : std::exception {};
/// Unwinds a part of an answer that the time limit leaves no room for.
struct OutOfTime : std::exception {};

/// What a command needs from the program around it. Only `files` has to be set.
struct Host {
  using Work = std::function<void(std::size_t)>;

  std::shared_ptr<const Files> files;
  /// Does every item, on any threads, and then throws what the first failed item threw. An item may
  /// call it again. Without it, they are done in turn.
  std::function<void(std::size_t count, const Work& work)> parallel_for{};
  /// Called from any thread of `parallel_for`, but from one at a time.
  std::function<void(const Progress&)> on_progress{};
  /// Asked between simulations, from any thread of `parallel_for`.
  std::function<bool()> is_cancelled{};
  /// Without it, no price is flagged as old.
  std::optional<std::chrono::year_month_day> today{};
  /// How many items `parallel_for` does at once.
  unsigned threads = 1;
  std::shared_ptr<TimeLimit> time_limit{};

  [[nodiscard]] std::optional<Deadline> deadline() const {
    return time_limit ? std::optional(time_limit->deadline) : std::nullopt;
  }
  void stop_if_cancelled() const {
    if (is_cancelled && is_cancelled()) throw Cancelled();
  }
  void for_each(std::size_t count, const Work& work) const;
};

/// With threads that start when they are first needed; zero is one for each core. It serves one
/// command at a time.
Host local_host(unsigned threads,
                std::shared_ptr<const Files> files = std::make_shared<LocalFiles>());

}  // namespace rehearse
