#include "tools/analysis/compare/flips.hpp"

#include <cmath>
#include <limits>
#include <set>

#include <fmt/format.h>

#include "tools/io/scenario/cluster_defaults.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMostFlips = 3;
constexpr double kReach = 32;

/// The values that a key can take between two others.
enum class Grain : std::uint8_t { two_digits, whole, doubling };

struct SweptKey {
  const char* key;
  const char* noun;
  const char* unit;
  Grain grain;
  /// Nothing where the option has no such thing, or no use for it.
  std::optional<double> (*value_in)(const Job&);
  void (*set)(Scenario&, double, const Catalog&);
};

const Machine* lone_machine(const Job& job) {
  const Cluster& cluster = *job.cluster;
  return cluster.pools.size() == 1 && !cluster.torus && !cluster.network
             ? &cluster.pools.front().machine
             : nullptr;
}

std::optional<double> only_if(bool has, double value) {
  return has ? std::optional(value) : std::nullopt;
}

constexpr std::array<SweptKey, 6> kSweptKeys{{
    {"cluster.servers.nodes", "servers", "", Grain::whole,
     [](const Job& job) {
       const auto& servers = job.cluster->servers;
       const bool used = servers && !servers->colocated && job.strategy.sync != Sync::all_reduce;
       return only_if(used && !job.cluster->network, used ? servers->nodes : 0);
     },
     [](Scenario& scenario, double value, const Catalog& catalog) {
       change_cluster(scenario, [&](Cluster& its) {
         // Reducers that the search added are of the usual kind.
         if (!its.servers) its.servers = usual_servers(its, catalog);
         its.servers->nodes = std::llround(value);
       });
     }},
    {"cluster.machine.nics.bandwidth", "per NIC", " Gbit/s", Grain::two_digits,
     [](const Job& job) {
       const Machine* machine = lone_machine(job);
       const bool used = machine != nullptr && machine->nics && node_count(*job.cluster) > 1;
       return only_if(used, used ? machine->nics->bandwidth / kGigabitPerSecond : 0);
     },
     [](Scenario& scenario, double value, const Catalog&) {
       change_cluster(scenario, [=](Cluster& its) {
         std::optional<Nics>& nics = its.pools.front().machine.nics;
         if (!nics) nics.emplace();
         nics->bandwidth = value * kGigabitPerSecond;
       });
     }},
    {"workload.input.storage_bandwidth", "of storage", " GB/s", Grain::two_digits,
     [](const Job& job) {
       const auto& bandwidth = job.workload->input.storage_bandwidth;
       return only_if(bandwidth.has_value(),
                      bandwidth.value_or(BytesPerSecond{}) / kGigabytePerSecond);
     },
     [](Scenario& scenario, double value, const Catalog&) {
       change_workload(scenario, [=](Workload& its) {
         its.input.storage_bandwidth = value * kGigabytePerSecond;
       });
     }},
    {"workload.global_batch", "samples per step", "", Grain::doubling,
     [](const Job& job) { return only_if(true, job.workload->global_batch); },
     [](Scenario& scenario, double value, const Catalog&) {
       change_workload(scenario, [=](Workload& its) { its.global_batch = std::llround(value); });
     }},
    {"cluster.nodes", "nodes", "", Grain::doubling,
     [](const Job& job) {
       const Machine* machine = lone_machine(job);
       return only_if(machine != nullptr && machine->nics, node_count(*job.cluster));
     },
     [](Scenario& scenario, double value, const Catalog&) {
       change_cluster(scenario,
                      [=](Cluster& its) { its.pools.front().nodes = std::llround(value); });
     }},
    {"cluster.machine.interconnect.bandwidth", "between devices", " GB/s", Grain::two_digits,
     [](const Job& job) {
       const Machine* machine = lone_machine(job);
       const bool used = machine != nullptr && machine->devices > 1;
       return only_if(used, used ? machine->interconnect.bandwidth / kGigabytePerSecond : 0);
     },
     [](Scenario& scenario, double value, const Catalog&) {
       change_cluster(scenario, [=](Cluster& its) {
         its.pools.front().machine.interconnect.bandwidth = value * kGigabytePerSecond;
       });
     }},
}};

double rounded_to(Grain grain, double value) {
  if (grain != Grain::two_digits) return std::max(1.0, std::round(value));
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return std::round(value / unit) * unit;
}

/// The walk of one key, in one or both of two options.
class FlipSearch {
 public:
  FlipSearch(const SweptKey& swept, std::array<const Option*, 2> pair, const FlipRules& rules,
             const Context& context)
      : swept_(swept), pair_(pair), rules_(rules), context_(context) {
    const auto winner =
        pair[0]->variant.scenario.cluster ? swept.value_in(pair[0]->result->job) : std::nullopt;
    const auto other =
        pair[1]->variant.scenario.cluster ? swept.value_in(pair[1]->result->job) : std::nullopt;
    const bool differ = winner && other && *winner != *other;
    // Where the key is what sets the two apart, the question is how much of it the slower needs.
    turns_ = {winner && !differ, other.has_value()};
    if (swept.grain != Grain::doubling || (turns_[0] && turns_[1])) start_ = other ? other : winner;
  }

  [[nodiscard]] std::optional<Flip> toward(bool upward) const {
    if (!start_) return std::nullopt;
    double far = *start_;
    std::optional<double> lead;
    for (double reach = kReach; reach >= 2 && !lead; reach /= 2) {
      far = upward ? *start_ * reach : *start_ / reach;
      if (swept_.grain == Grain::doubling && far != std::floor(far)) continue;
      far = rounded_to(swept_.grain, far);
      lead = lead_at(far);
    }
    if (!lead || *lead > kFlipTie) return std::nullopt;
    const bool only_ties = *lead >= 1 / kFlipTie;
    double near = *start_;
    for (double middle = between(near, far); middle != near && middle != far;
         middle = between(near, far)) {
      const std::optional<double> its = lead_at(middle);
      if (!its) return std::nullopt;
      (*its > (only_ties ? kFlipTie : 1) ? near : far) = middle;
    }
    // That the slower catches up once it has just what the winner has, is no news.
    if (only_ties && !turns_[0] && swept_.value_in(pair_[0]->result->job) == far)
      return std::nullopt;
    Flip flip{swept_.key, swept_.noun, text_of(near), text_of(far), upward, only_ties, {}};
    if (swept_.grain == Grain::whole &&
        pair_[turns_[0] ? 0 : 1]->result->job.strategy.sync == Sync::reduction_server)
      flip.noun = "reducers";
    for (const std::size_t side : {0, 1}) {
      if (turns_[side]) flip.changed.push_back(pair_[side]->name());
    }
    flip.at = far;
    flip.unit = swept_.unit;
    if (rules_.draws) flip.curve = curve_around(near, far);
    return flip;
  }

 private:
  [[nodiscard]] std::string text_of(double value) const {
    return fmt::format("{:.12g}{}", value, swept_.unit);
  }

  [[nodiscard]] double between(double a, double b) const {
    if (swept_.grain == Grain::doubling) return a * std::exp2(std::trunc(std::log2(b / a) / 2));
    const double middle = rounded_to(swept_.grain, std::sqrt(a * b));
    const bool inside =
        middle > std::min(a, b) * (1 + 1e-9) && middle < std::max(a, b) * (1 - 1e-9);
    return inside ? middle : a;
  }

  [[nodiscard]] std::vector<Flip::Point> curve_around(double near, double far) const {
    std::set<double> values{*start_, near, far};
    const int first = std::min(-2, static_cast<int>(std::log2(*start_ / far)));
    const int last = std::max(2, static_cast<int>(std::log2(*start_ / far)));
    for (int power = first; power <= last; ++power)
      values.insert(rounded_to(swept_.grain, std::ldexp(far, power)));
    std::vector<Flip::Point> curve;
    for (const double value : values) {
      if (const auto times = times_at(value)) curve.push_back({value, *times});
    }
    return curve;
  }

  /// The runner-up's time over the winner's.
  [[nodiscard]] std::optional<double> lead_at(double value) const {
    const auto times = times_at(value);
    return times ? std::optional((*times)[1] / (*times)[0]) : std::nullopt;
  }

  /// Nothing where either cannot be laid out at all, or neither fits.
  [[nodiscard]] std::optional<std::array<Seconds, 2>> times_at(double value) const {
    std::array<Seconds, 2> times{};
    for (const std::size_t side : {0, 1}) {
      Option option = *pair_[side];
      try {
        if (turns_[side]) {
          swept_.set(option.variant.scenario, value, context_.catalog);
          option =
              option_of(option.variant,
                        rules_.searches ? OpenKeys::recommended : OpenKeys::defaults, context_);
        }
      } catch (const InputError&) {
        return std::nullopt;
      }
      if (!option.result) return std::nullopt;
      times[side] = option.works() ? unit_time(*option.result, rules_.unit)
                                   : Seconds{std::numeric_limits<double>::infinity()};
    }
    if (std::isinf(times[0].count()) && std::isinf(times[1].count())) return std::nullopt;
    return times;
  }

  const SweptKey& swept_;
  /// The winner, then the runner-up.
  std::array<const Option*, 2> pair_;
  const FlipRules& rules_;
  const Context& context_;
  std::array<bool, 2> turns_{};
  std::optional<double> start_;
};

}  // namespace

std::vector<Flip> flips_between(const Option& winner, const Option& runner_up,
                                const FlipRules& rules, const Context& context) {
  std::vector<Flip> flips;
  const auto time_of = [&](const Option& its) { return unit_time(*its.result, rules.unit); };
  if (time_of(runner_up) <= kFlipTie * time_of(winner)) return flips;
  for (const SweptKey& swept : kSweptKeys) {
    if (!rules.only_key.empty() && rules.only_key != swept.key) continue;
    const FlipSearch search(swept, {&winner, &runner_up}, rules, context);
    for (const bool upward : {false, true}) {
      if (flips.size() == kMostFlips) return flips;
      if (auto flip = search.toward(upward)) flips.push_back(std::move(*flip));
    }
  }
  return flips;
}

}  // namespace rehearse
