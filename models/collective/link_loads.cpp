#include "models/collective/link_loads.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "models/network/hash_collisions.hpp"
#include "sim/ticks.hpp"

namespace rehearse {
namespace {

/// Adds up traffic by link, counting a link and its images under the period as one.
class Tally final : public Traffic {
 public:
  Tally(Period period, Count devices, LinkLoads& link_loads_of)
      : period_(period),
        loads_(link_loads_of),
        shelves_((period.listed(devices)) * kCountOf<LinkKind>) {}

  void begin(std::int32_t group, std::int32_t pattern) {
    group_ = group;
    pattern_ = pattern;
    first_load_ = loads_.structure.loads.size();
  }

  void cross(const Link& link, double share) override {
    const std::int32_t id = id_of(link);
    std::vector<sim::Structure::Load>& loads = loads_.structure.loads;
    if (latest_load_[id] <= first_load_) {
      loads.push_back({group_, id, pattern_, 0});
      latest_load_[id] = loads.size();
    }
    loads[latest_load_[id] - 1].weight += share * copies_on(link);
  }

  void cross_hashed(const Link& link, Count paths, double share, double chance) override {
    cross(link, share * chance);
    hashed_.resize(loads_.structure.loads.size());
    Hashed& its = hashed_[latest_load_[id_of(link)] - 1];
    its = {paths, its.squares + share * share * chance * copies_on(link)};
  }

  /// A transfer waits for its fullest cable, and the groups of a kind for each other. So each
  /// hashed load grows by what collisions are expected to add to the worst cable of its tier.
  void add_collisions(Count queue_pairs) {
    struct Sums {
      double weight = 0;
      double squares = 0;
    };
    std::vector<sim::Structure::Load>& loads = loads_.structure.loads;
    std::map<std::pair<std::int32_t, std::int32_t>, Sums> by_link;
    std::map<std::pair<std::int32_t, LinkKind>, double> bundles;
    for (std::size_t i = 0; i < hashed_.size(); ++i) {
      if (hashed_[i].squares == 0) continue;
      const Link& link = loads_.links[loads[i].resource];
      Sums& sums = by_link[{loads[i].pattern, loads[i].resource}];
      // Flows that meet on the way up mostly meet on the way down too, so a pair counts once.
      if (sums.squares == 0)
        bundles[{loads[i].pattern, link.kind}] += 0.5 * period_.copies() / copies_on(link);
      sums = {sums.weight + loads[i].weight, sums.squares + hashed_[i].squares};
    }
    std::map<std::tuple<float, Count, double>, double> known;
    for (std::size_t i = 0; i < hashed_.size(); ++i) {
      if (hashed_[i].squares == 0) continue;
      const Sums& sums = by_link[{loads[i].pattern, loads[i].resource}];
      // As many equal flows as have the same mean and variance. Rounding hides the order of the
      // sums.
      const auto flows = static_cast<float>(sums.weight * sums.weight / sums.squares * queue_pairs);
      const double count =
          std::max(1.0, bundles[{loads[i].pattern, loads_.links[loads[i].resource].kind}]);
      const auto [factor, is_new] = known.try_emplace({flows, hashed_[i].paths, count});
      if (is_new) factor->second = fullest_over_mean(flows, hashed_[i].paths, count);
      loads[i].weight *= factor->second;
    }
  }

 private:
  struct Hashed {
    Count paths = 0;
    /// The sum of the squares of its connections' shares.
    double squares = 0;
  };

  /// A link that the turn leaves in place carries the traffic of every copy.
  [[nodiscard]] double copies_on(const Link& link) const {
    return link.devices > period_.shift ? static_cast<double>(period_.copies()) : 1;
  }

  std::int32_t id_of(const Link& link) {
    std::vector<std::int32_t>& shelf =
        shelves_[period_.index_of(link.first_device) * kCountOf<LinkKind> +
                 static_cast<std::size_t>(link.kind)];
    if (static_cast<Count>(shelf.size()) <= link.index) {
      shelf.resize(std::max<Count>(2 * link.index, 8), -1);
    }
    std::int32_t& id = shelf[link.index];
    if (id < 0) {
      constexpr std::size_t kMostLinks = 3'000'000;
      if (loads_.links.size() == kMostLinks)
        throw sim::LimitExceeded("the plan has over 3 million links that no symmetry stands for");
      id = static_cast<std::int32_t>(loads_.links.size());
      loads_.links.push_back(link);
      loads_.structure.resources.push_back(
          sim::blend_number(static_cast<sim::Colour>(link.kind), link.capacity.count()));
      latest_load_.push_back(0);
    }
    return id;
  }

  Period period_;
  LinkLoads& loads_;
  /// Link numbers by owner and kind, then by index.
  std::vector<std::vector<std::int32_t>> shelves_;
  /// For each link, one past its latest entry among the loads.
  std::vector<std::size_t> latest_load_;
  /// For each load, up to the last that is hashed.
  std::vector<Hashed> hashed_;
  std::size_t first_load_ = 0;
  std::int32_t group_ = 0;
  std::int32_t pattern_ = 0;
};

}  // namespace

LinkLoads link_loads_of(const Network& network, Period period,
                        const std::vector<ProcessGroups>& process_groups,
                        const TransferOptions& options, const Coefficients& coefficients) {
  LinkLoads result;
  sim::Structure& structure = result.structure;
  Tally tally(period, network.devices(), result);
  for (std::size_t index = 0; index < process_groups.size(); ++index) {
    const ProcessGroups& kind = process_groups[index];
    if (kind.groups.empty()) continue;
    const std::size_t first_method = result.methods.size();
    for (const Operation operation : kind.operations) {
      for (const Algorithm algorithm : algorithms_for(operation, options, kind.groups, network)) {
        result.methods.push_back({index, operation, algorithm});
      }
    }
    const bool in_teams = !kind.teams.empty();
    for (std::size_t unit = 0; unit < (in_teams ? kind.teams.size() : kind.groups.size()); ++unit) {
      const auto team = in_teams ? std::span(kind.teams[unit]) : std::span(&std::as_const(unit), 1);
      const auto id = static_cast<std::int32_t>(structure.groups.size());
      for (const std::size_t member : team) {
        const Group& group = kind.groups[member];
        for (std::int32_t seat = 0; seat < group.listed(); ++seat) {
          structure.memberships.push_back(
              {static_cast<std::int32_t>(period.index_of(group.members[seat])), id,
               kind.directed ? seat : 0});
        }
      }
      sim::Colour colour = index;
      std::vector<Latency>& latencies = result.latencies.emplace_back();
      for (std::size_t m = first_method; m < result.methods.size(); ++m) {
        tally.begin(id, static_cast<std::int32_t>(m));
        Latency& latency = latencies.emplace_back();
        for (const std::size_t member : team) {
          const Latency own =
              add_traffic(result.methods[m].operation, result.methods[m].algorithm,
                          kind.groups[member], network, options, coefficients, tally);
          latency = member == team.front() ? own : worst_of(latency, own);
        }
        colour =
            sim::blend_number(colour, (latency.path + latency.pacing + latency.flight).count());
      }
      structure.groups.push_back(colour);
      result.kind_of_group.push_back(index);
    }
  }
  if (const auto& fabric = network.cluster().fabric) tally.add_collisions(fabric->queue_pairs);
  return result;
}

}  // namespace rehearse
