#include "sim/task_graph.hpp"

#include <string>

namespace rehearse::sim {

void TaskGraph::throw_too_many_tasks() {
  throw LimitExceeded("the simulation needs more than " + std::to_string(kMaxTasks / 1'000'000) +
                      " million tasks");
}

ResourceId TaskGraph::add_resource(BytesPerSecond capacity) {
  capacities_.push_back(capacity);
  return static_cast<ResourceId>(capacities_.size() - 1);
}

DemandId TaskGraph::add_demand(std::span<const Draw> draws) {
  if (draws.empty()) return kNone;
  draws_.insert(draws_.end(), draws.begin(), draws.end());
  demand_starts_.push_back(draws_.size());
  return static_cast<DemandId>(demand_starts_.size() - 2);
}

StreamId TaskGraph::add_stream() {
  streams_.emplace_back();
  return static_cast<StreamId>(streams_.size() - 1);
}

TaskId TaskGraph::add_task(const Task& task) {
  if (tasks_.size() >= kMaxTasks) throw_too_many_tasks();
  tasks_.push_back(task);
  return static_cast<TaskId>(tasks_.size() - 1);
}

}  // namespace rehearse::sim
