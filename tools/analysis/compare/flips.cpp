#include "tools/analysis/compare/flips.hpp"

#include <cmath>
#include <limits>
#include <set>

#include <fmt/format.h>

#include "tools/io/what_if/change.hpp"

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

  [[nodiscard]] std::string text_of(double value) const {
    return fmt::format("{:.12g}{}", value, unit);
  }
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

constexpr std::array<SweptKey, 7> kSweptKeys{{
    {"cluster.sites.bandwidth", "between sites", " Gbit/s", Grain::two_digits,
     [](const Job& job) {
       const auto& sites = job.cluster->sites;
       return only_if(sites.has_value(), sites.value_or(Sites{}).bandwidth / kGigabitPerSecond);
     }},
    {"cluster.servers.nodes", "servers", "", Grain::whole,
     [](const Job& job) {
       const auto& servers = job.cluster->servers;
       const bool used = servers && !servers->colocated && uses_servers(job.strategy.sync);
       return only_if(used && !job.cluster->network, used ? servers->nodes : 0);
     }},
    {"cluster.machine.nics.bandwidth", "per NIC", " Gbit/s", Grain::two_digits,
     [](const Job& job) {
       const Machine* machine = lone_machine(job);
       const bool used = machine != nullptr && machine->nics && node_count(*job.cluster) > 1;
       return only_if(used, used ? machine->nics->bandwidth / kGigabitPerSecond : 0);
     }},
    {"workload.input.storage_bandwidth", "of storage", " GB/s", Grain::two_digits,
     [](const Job& job) {
       const auto& bandwidth = job.workload->input.storage_bandwidth;
       return only_if(bandwidth.has_value(),
                      bandwidth.value_or(BytesPerSecond{}) / kGigabytePerSecond);
     }},
    {"workload.global_batch", "samples per step", "", Grain::doubling,
     [](const Job& job) { return only_if(true, job.workload->global_batch); }},
    {"cluster.nodes", "nodes", "", Grain::doubling,
     [](const Job& job) {
       const Machine* machine = lone_machine(job);
       return only_if(machine != nullptr && machine->nics, node_count(*job.cluster));
     }},
    {"cluster.machine.interconnect.bandwidth", "between devices", " GB/s", Grain::two_digits,
     [](const Job& job) {
       const Machine* machine = lone_machine(job);
       const bool used = machine != nullptr && machine->devices > 1;
       return only_if(used, used ? machine->interconnect.bandwidth / kGigabytePerSecond : 0);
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
    start_ = other ? other : winner;
  }

  /// Widens `tried` by each value at which both options run.
  [[nodiscard]] std::optional<Flip> toward(bool upward,
                                           std::optional<std::pair<double, double>>& tried) const {
    if (!start_) return std::nullopt;
    const auto lead_by = [&](double reach, double& value) -> std::optional<double> {
      value = upward ? *start_ * reach : *start_ / reach;
      if (swept_.grain == Grain::doubling && value != std::floor(value)) return std::nullopt;
      value = rounded_to(swept_.grain, value);
      const std::optional<double> its = lead_at(value);
      const auto [least, most] = tried.value_or(std::pair(*start_, *start_));
      if (its) tried = {std::min(least, value), std::max(most, value)};
      return its;
    };
    double near = *start_;
    double far = near;
    std::optional<double> lead;
    if (swept_.grain == Grain::doubling) {
      // Nodes and batches help only up to a point, so that a flip may lie anywhere.
      for (double reach = 2; reach <= kReach && !(lead && *lead <= kFlipTie); reach *= 2) {
        if (lead) near = far;
        lead = lead_by(reach, far);
      }
    }
    for (double reach = kReach; swept_.grain != Grain::doubling && reach >= 2 && !lead; reach /= 2)
      lead = lead_by(reach, far);
    if (!lead || *lead > kFlipTie) return std::nullopt;
    const bool only_ties = *lead >= 1 / kFlipTie;
    for (double middle = between(near, far);
         swept_.grain != Grain::doubling && middle != near && middle != far;
         middle = between(near, far)) {
      const std::optional<double> its = lead_at(middle);
      if (!its) return std::nullopt;
      (*its > (only_ties ? kFlipTie : 1) ? near : far) = middle;
    }
    // That the slower catches up once it has just what the winner has, is no news.
    if (only_ties && !turns_[0] && swept_.value_in(pair_[0]->result->job) == far)
      return std::nullopt;
    Flip flip{swept_.key, swept_.noun, swept_.text_of(near), swept_.text_of(far), upward,
              only_ties,  {}};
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
  [[nodiscard]] double between(double a, double b) const {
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
          Scenario& scenario = option.variant.scenario;
          scenario =
              Change(swept_.key, swept_.text_of(value)).applied_to(scenario, context_.catalog);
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

Flips flips_between(const Option& winner, const Option& runner_up, const FlipRules& rules,
                    const Context& context) {
  Flips flips;
  const auto time_of = [&](const Option& its) { return unit_time(*its.result, rules.unit); };
  if (time_of(runner_up) <= kFlipTie * time_of(winner)) return flips;
  for (const SweptKey& swept : kSweptKeys) {
    if (!rules.only_key.empty() && rules.only_key != swept.key) continue;
    const FlipSearch search(swept, {&winner, &runner_up}, rules, context);
    std::optional<std::pair<double, double>> tried;
    for (const bool upward : {false, true}) {
      if (flips.found.size() == kMostFlips || has_passed(context.host.deadline())) break;
      if (auto flip = search.toward(upward, tried)) flips.found.push_back(std::move(*flip));
    }
    if (tried)
      flips.tried.push_back(
          {swept.key, swept.noun, swept.text_of(tried->first), swept.text_of(tried->second)});
  }
  return flips;
}

}  // namespace rehearse
