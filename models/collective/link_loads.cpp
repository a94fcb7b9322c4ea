#include "models/collective/link_loads.hpp"

#include <algorithm>
#include <utility>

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
    // A link that the turn leaves in place carries this traffic from every copy.
    const bool stays = link.devices > 1 && period_.shift % link.devices != 0;
    const std::int32_t id = id_of(link);
    std::vector<sim::Structure::Load>& loads = loads_.structure.loads;
    if (latest_load_[id] <= first_load_) {
      loads.push_back({group_, id, pattern_, 0});
      latest_load_[id] = loads.size();
    }
    loads[latest_load_[id] - 1].weight += stays ? share * period_.copies() : share;
  }

 private:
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
        colour = sim::blend_number(colour, (latency.path + latency.pacing).count());
      }
      structure.groups.push_back(colour);
      result.kind_of_group.push_back(index);
    }
  }
  return result;
}

}  // namespace rehearse
