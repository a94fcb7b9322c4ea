#include "sim/fair_share.hpp"

#include <algorithm>
#include <limits>

namespace rehearse::sim {

FairShare::FairShare(const TaskGraph& graph)
    : graph_(graph), resources_(graph.capacities().size()) {
  for (std::size_t i = 0; i < resources_.size(); ++i) {
    resources_[i].capacity = graph.capacities()[i].count();
  }
}

void FairShare::open(TaskId task, Ticks now) {
  if (free_flows_.empty()) {
    free_flows_.push_back(static_cast<FlowId>(flows_.size()));
    flows_.emplace_back();
  }
  const FlowId id = free_flows_.back();
  free_flows_.pop_back();
  Flow& flow = flows_[id];
  flow.draws = graph_.draws(graph_.tasks()[task].demand);
  flow.bytes_left = graph_.tasks()[task].work.count();
  flow.rate = 0;
  flow.updated = now;
  flow.task = task;
  for (const Draw& draw : flow.draws) resources_[draw.resource].users.push_back({id, draw.weight});
  changed_.push_back(flow.draws.front().resource);
}

void FairShare::close(FlowId id) {
  Flow& flow = flows_[id];
  ++flow.version;
  for (const Draw& draw : flow.draws) {
    std::vector<User>& users = resources_[draw.resource].users;
    *std::ranges::find(users, id, &User::flow) = users.back();
    users.pop_back();
    if (!users.empty()) changed_.push_back(draw.resource);
  }
  free_flows_.push_back(id);
}

std::span<const DrainNotice> FairShare::solve(Ticks now) {
  notices_.clear();
  ++round_;
  for (const ResourceId seed : changed_) {
    if (resources_[seed].round == round_ || resources_[seed].users.empty()) continue;
    collect_part(seed, now);
    fill_part();
    announce_first_to_drain(now);
  }
  changed_.clear();
  return notices_;
}

void FairShare::reach(ResourceId id) {
  if (resources_[id].round == round_) return;
  resources_[id].round = round_;
  part_resources_.push_back(id);
}

void FairShare::collect_part(ResourceId seed, Ticks now) {
  part_resources_.clear();
  part_flows_.clear();
  reach(seed);
  std::size_t next = 0;
  while (next < part_resources_.size()) {
    Resource& resource = resources_[part_resources_[next++]];
    double weight = 0;
    for (const User& user : resource.users) {
      weight += user.weight;
      Flow& flow = flows_[user.flow];
      if (flow.rising) continue;
      flow.rising = true;
      ++flow.version;
      flow.bytes_left -= flow.rate * to_seconds(now - flow.updated).count();
      flow.updated = now;
      part_flows_.push_back(user.flow);
      for (const Draw& draw : flow.draws) reach(draw.resource);
    }
    resource.spare = resource.capacity;
    resource.rising_weight = weight;
    resource.rising_users = resource.users.size();
  }
}

void FairShare::fill_part() {
  while (true) {
    const Resource* tightest = nullptr;
    double level = std::numeric_limits<double>::infinity();
    std::size_t kept = 0;
    for (const ResourceId id : part_resources_) {
      const Resource& resource = resources_[id];
      if (resource.rising_users == 0) continue;
      part_resources_[kept++] = id;
      // Cancellation can leave a tiny weight at or below zero; such a resource binds last.
      const double share = resource.spare / std::max(resource.rising_weight, 1e-30);
      if (tightest == nullptr || share < level) {
        level = share;
        tightest = &resource;
      }
    }
    part_resources_.resize(kept);
    if (tightest == nullptr) return;
    for (const User& user : tightest->users) {
      if (flows_[user.flow].rising) freeze(flows_[user.flow], level);
    }
  }
}

void FairShare::freeze(Flow& flow, double rate) {
  flow.rising = false;
  flow.rate = rate;
  for (const Draw& draw : flow.draws) {
    Resource& resource = resources_[draw.resource];
    resource.rising_weight -= draw.weight;
    // Fairness guarantees every later flow this rate; the floor only absorbs rounding.
    resource.spare = std::max(resource.spare - draw.weight * rate, resource.rising_weight * rate);
    --resource.rising_users;
  }
}

void FairShare::announce_first_to_drain(Ticks now) {
  double soonest = std::numeric_limits<double>::infinity();
  for (const FlowId id : part_flows_) {
    const Flow& flow = flows_[id];
    if (flow.bytes_left < soonest * flow.rate) soonest = flow.bytes_left / flow.rate;
  }
  const Ticks wait = to_ticks(Seconds{soonest});
  const double horizon = std::max(soonest * (1 + 1e-14), to_seconds(wait).count());
  for (const FlowId id : part_flows_) {
    const Flow& flow = flows_[id];
    if (flow.bytes_left <= horizon * flow.rate) {
      notices_.push_back({later(now, wait), id, flow.version});
    }
  }
}

}  // namespace rehearse::sim
