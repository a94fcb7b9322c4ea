#include "models/training/batch_shares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rehearse {
namespace {

/// Takes `surplus` micro-batches away, and leaves each replica at least one.
bool take_away(Count surplus, const std::vector<Count>& replicas, std::vector<Count>& counts) {
  // For each sum that can be taken: from which pool its last part came, and how many times.
  struct Way {
    std::size_t pool = 0;
    Count times = 0;
  };
  std::vector<std::optional<Way>> ways(surplus + 1);
  ways[0].emplace();
  for (std::size_t pool = 0; pool < replicas.size(); ++pool) {
    for (Count sum = replicas[pool]; sum <= surplus; ++sum) {
      const std::optional<Way>& before = ways[sum - replicas[pool]];
      if (ways[sum] || !before) continue;
      const Count times = (before->pool == pool ? before->times : 0) + 1;
      if (times < counts[pool]) ways[sum] = {pool, times};
    }
  }
  if (!ways[surplus]) return false;
  for (Count sum = surplus; sum > 0; sum -= replicas[ways[sum]->pool]) --counts[ways[sum]->pool];
  return true;
}

/// The counts of micro-batches that add up to `total`, and whose slowest pool ends first.
std::vector<Count> soonest_counts(Count total, const std::vector<Count>& replicas,
                                  const std::vector<double>& times) {
  const std::size_t pools = replicas.size();
  double rate = 0;
  for (std::size_t pool = 0; pool < pools; ++pool) rate += replicas[pool] / times[pool];
  std::vector<Count> counts(pools);
  for (std::size_t pool = 0; pool < pools; ++pool)
    counts[pool] = std::max<Count>(1, static_cast<Count>(total / rate / times[pool]));
  constexpr int kMostRaises = 256;
  for (int raise = 0; raise < kMostRaises; ++raise) {
    const Count sum = std::inner_product(counts.begin(), counts.end(), replicas.begin(), Count{});
    if (sum >= total && take_away(sum - total, replicas, counts)) return counts;
    std::size_t next = 0;
    for (std::size_t pool = 1; pool < pools; ++pool) {
      if ((counts[pool] + 1) * times[pool] < (counts[next] + 1) * times[next]) next = pool;
    }
    ++counts[next];
  }
  return {};
}

}  // namespace

std::vector<std::vector<Count>> balanced_shares(const Job& job, const LayerCosts& costs) {
  const Strategy& strategy = job.strategy;
  const Count each = devices_per_replica(strategy);
  std::vector<Count> replicas;
  std::vector<double> times;
  Count unit = 0;
  for (const Pool& pool : job.cluster->pools) {
    if (pool.nodes * pool.machine.devices % each != 0) return {};
    Seconds time;
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient})
      time += costs.total(phase, replicas.size()).compute;
    unit = std::gcd(unit, replicas.emplace_back(pool.nodes * pool.machine.devices / each));
    times.push_back(std::max(time, kMicrosecond).count());
  }
  const Count batch = job.workload->global_batch;
  if (unit == 0 || batch % (unit * strategy.micro_batch) != 0 ||
      batch / strategy.micro_batch < strategy.data)
    return {};
  for (Count& count : replicas) count /= unit;
  std::vector<std::vector<Count>> all;
  for (const double power : {1.0, 1.3, 1.8, 3.0}) {
    std::vector<double> stretched = times;
    for (double& time : stretched) time = std::pow(time / times.front(), power);
    std::vector<Count> shares =
        soonest_counts(batch / strategy.micro_batch / unit, replicas, stretched);
    for (Count& share : shares) share *= strategy.micro_batch;
    const bool is_uneven =
        std::ranges::adjacent_find(shares, std::not_equal_to<>()) != shares.end();
    if (is_uneven && std::ranges::count(all, shares) == 0) all.push_back(std::move(shares));
  }
  return all;
}

}  // namespace rehearse
