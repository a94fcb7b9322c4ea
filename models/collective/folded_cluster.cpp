#include "models/collective/folded_cluster.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace rehearse {

FoldedCluster::FoldedCluster(const Network& network, Period period,
                             const std::vector<ProcessGroups>& process_groups,
                             const ProgramOf& program_of, const TransferOptions& options,
                             const Coefficients& coefficients, bool fold)
    : kind_count_(process_groups.size()), timing_(network.grid().has_value(), coefficients) {
  LinkLoads found = link_loads_of(network, period, process_groups, options, coefficients);
  for (Count index = 0; index < period.listed(network.devices()); ++index) {
    found.structure.members.push_back(program_of(period.device_at(index)));
  }
  const sim::Folding folding = fold ? sim::fold(found.structure) : sim::unfolded(found.structure);
  methods_ = found.methods;
  for (const std::int32_t member : folding.members.first_member) {
    devices_.push_back(period.device_at(member));
  }
  seats_.assign(devices_.size() * kind_count_ * 2, sim::kNone);
  for (const sim::Structure::Membership& seat : found.structure.memberships) {
    const std::size_t member = folding.members.class_of[seat.member];
    seats_[(member * kind_count_ + found.kind_of_group[seat.group]) * 2 + seat.part] =
        folding.groups.class_of[seat.group];
  }
  for (const std::int32_t link : folding.resources.first_member) {
    links_.push_back(found.links[link]);
    graph_.add_resource(found.links[link].capacity);
  }
  for (std::size_t link = 0; options.keeps_places && link < found.links.size(); ++link)
    places_.emplace_back(found.links[link], folding.resources.class_of[link]);
  fold_groups(found, folding);
  find_worst_costs(found, folding);
}

void FoldedCluster::fold_groups(const LinkLoads& found, const sim::Folding& folding) {
  // A class of groups draws on a class of links what all its members draw on any one of them.
  std::map<std::pair<GroupId, std::size_t>, std::vector<sim::Draw>> demands;
  for (const sim::Structure::Load& load : found.structure.loads) {
    const sim::ResourceId resource = folding.resources.class_of[load.resource];
    if (folding.resources.first_member[resource] != load.resource || load.weight <= 0) continue;
    std::vector<sim::Draw>& draws = demands[{folding.groups.class_of[load.group], load.pattern}];
    const bool one_member = folding.groups.first_member.size() == folding.groups.class_of.size();
    const auto known =
        one_member ? draws.end() : std::ranges::find(draws, resource, &sim::Draw::resource);
    if (known == draws.end()) {
      draws.push_back({resource, load.weight});
    } else {
      known->weight += load.weight;
    }
  }
  for (const std::int32_t group : folding.groups.first_member) {
    const auto first = std::ranges::find(methods_, found.kind_of_group[group], &Method::kind);
    GroupClass folded{static_cast<std::size_t>(first - methods_.begin()), {}};
    for (const Latency& latency : found.latencies[group]) {
      const std::vector<sim::Draw>& draws = demands[{static_cast<GroupId>(groups_.size()),
                                                     folded.first_method + folded.costs.size()}];
      PassTiming cost{latency, {}, graph_.add_demand(draws)};
      for (const sim::Draw& draw : draws) {
        cost.per_byte =
            std::max(cost.per_byte, Bytes{draw.weight} / links_[draw.resource].capacity);
      }
      folded.costs.push_back(cost);
    }
    groups_.push_back(std::move(folded));
  }
}

void FoldedCluster::find_worst_costs(const LinkLoads& found, const sim::Folding& folding) {
  worst_costs_.resize(methods_.size());
  std::vector<std::vector<double>> totals(methods_.size());
  for (const sim::Structure::Load& load : found.structure.loads) {
    std::vector<double>& total = totals[load.pattern];
    total.resize(found.links.size());
    total[load.resource] += load.weight;
    Seconds& worst = worst_costs_[load.pattern].per_byte;
    worst = std::max(worst, Bytes{total[load.resource]} / found.links[load.resource].capacity);
  }
  for (GroupClass& group : groups_) group.shared_per_byte.resize(group.costs.size());
  for (const sim::Structure::Load& load : found.structure.loads) {
    if (load.weight <= 0) continue;
    GroupClass& group = groups_[folding.groups.class_of[load.group]];
    Seconds& own = group.shared_per_byte[load.pattern - group.first_method];
    own = std::max(
        own, Bytes{totals[load.pattern][load.resource]} / found.links[load.resource].capacity);
  }
  for (const GroupClass& group : groups_) {
    for (std::size_t i = 0; i < group.costs.size(); ++i) {
      Latency& worst = worst_costs_[group.first_method + i].latency;
      worst = worst_of(worst, group.costs[i].latency);
    }
  }
}

FoldedCluster::Choice FoldedCluster::choose(GroupId group, const Transfer& transfer) const {
  // Rounding differs between folded and unfolded sums, and must not decide a tie.
  constexpr double kClearlyFaster = 1 - 1e-9;
  const GroupClass& folded = groups_[group];
  const Protocol* best_protocol = nullptr;
  std::size_t best = 0;
  Seconds best_time;
  for (std::size_t i = 0; i < folded.costs.size(); ++i) {
    const std::size_t method = folded.first_method + i;
    if (methods_[method].operation != pattern_of(transfer.operation)) continue;
    for (const Protocol& protocol : timing_.protocols(transfer.operation)) {
      const Seconds estimate = timing_.idle_time(worst_costs_[method], protocol, transfer);
      if (best_protocol != nullptr && estimate >= best_time * kClearlyFaster) continue;
      best_protocol = &protocol;
      best = i;
      best_time = estimate;
    }
  }
  if (best_protocol == nullptr) throw std::logic_error("an operation that the process group lacks");
  return {methods_[folded.first_method + best].algorithm,
          timing_.task(folded.costs[best], *best_protocol, transfer),
          timing_.idle_time(folded.costs[best], *best_protocol, transfer), best_time,
          folded.shared_per_byte[best]};
}

std::pair<Link, double> FoldedCluster::busiest_link(sim::DemandId demand) const {
  const sim::Draw busiest = std::ranges::max(graph_.draws(demand), {}, [&](const sim::Draw& draw) {
    return Bytes{draw.weight} / links_[draw.resource].capacity;
  });
  return {links_[busiest.resource], busiest.weight};
}

Seconds FoldedCluster::least_time(GroupId group, const Transfer& transfer, bool alike) const {
  if (alike) return choose(group, transfer).idle_time;
  constexpr Seconds kNever{std::numeric_limits<double>::infinity()};
  const GroupClass& folded = groups_[group];
  PassTiming best{{kNever}, kNever};
  for (std::size_t i = 0; i < folded.costs.size(); ++i) {
    if (methods_[folded.first_method + i].operation != pattern_of(transfer.operation)) continue;
    best.latency.path = std::min(best.latency.path, folded.costs[i].latency.path);
    best.per_byte = std::min(best.per_byte, folded.costs[i].per_byte);
  }
  return timing_.least_time(best, transfer, false);
}

}  // namespace rehearse
