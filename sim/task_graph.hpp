#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/ticks.hpp"
#include "sim/units.hpp"

namespace rehearse::sim {

using TaskId = std::int32_t;
using StreamId = std::int32_t;
using ResourceId = std::int32_t;
using DemandId = std::int32_t;
inline constexpr std::int32_t kNone = -1;

/// Each byte of a task's work takes `weight` bytes of a resource.
struct Draw {
  ResourceId resource = kNone;
  double weight = 1;
};

/// Once its dependencies end, a task waits out `delay`, then drains `work` through the resources
/// of its demand, which takes at least `least`.
struct Task {
  Ticks delay = 0;
  Ticks least = 0;
  Bytes work{};
  DemandId demand = kNone;
  /// The caller's own tag. The kernel never reads it.
  std::uint8_t label = 0;
};

struct Dependency {
  TaskId before;
  TaskId after;
};

class TaskGraph {
 public:
  /// About 1.3 GiB while it runs.
  static constexpr std::size_t kMaxTasks = 12'000'000;
  [[noreturn]] static void throw_too_many_tasks();

  ResourceId add_resource(BytesPerSecond capacity);
  /// A demand is shared by any number of tasks. Each resource may appear in it once.
  DemandId add_demand(std::span<const Draw> draws);
  StreamId add_stream();
  TaskId add_task(const Task& task);

  /// Does nothing when `before` is `kNone`.
  void add_dependency(TaskId before, TaskId after) {
    if (before != kNone) dependencies_.push_back({before, after});
  }
  /// A stream runs its tasks one at a time, in order. A task may stand in several streams.
  void enqueue(StreamId stream, TaskId task) {
    add_dependency(last(stream), task);
    streams_[stream].push_back(task);
  }
  [[nodiscard]] TaskId last(StreamId stream) const {
    return streams_[stream].empty() ? kNone : streams_[stream].back();
  }

  [[nodiscard]] const std::vector<Task>& tasks() const { return tasks_; }
  [[nodiscard]] const std::vector<Dependency>& dependencies() const { return dependencies_; }
  [[nodiscard]] const std::vector<TaskId>& stream(StreamId id) const { return streams_[id]; }
  [[nodiscard]] const std::vector<BytesPerSecond>& capacities() const { return capacities_; }
  [[nodiscard]] std::span<const Draw> draws(DemandId demand) const {
    return {draws_.data() + demand_starts_[demand], draws_.data() + demand_starts_[demand + 1]};
  }

 private:
  std::vector<Task> tasks_;
  std::vector<Dependency> dependencies_;
  std::vector<std::vector<TaskId>> streams_;
  std::vector<BytesPerSecond> capacities_;
  std::vector<Draw> draws_;
  std::vector<std::size_t> demand_starts_{0};
};

}  // namespace rehearse::sim
