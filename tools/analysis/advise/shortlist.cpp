#include "tools/analysis/advise/shortlist.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/analysis/advise/strategy_space.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr Count kMostDevicesToFit = 65536;

double overflow(const MemoryReport& memory) {
  double worst = 0;
  for (const Occupancy& part : {memory.device, memory.host, memory.server}) {
    if (part.capacity) worst = std::max(worst, part.needed / *part.capacity);
  }
  return worst;
}

/// The legal plan that overflows its memory least, if there is any legal plan.
std::optional<Job> nearest_to_fitting(const Scenario& scenario, const std::vector<Offer>& offers,
                                      const Coefficients& coefficients) {
  std::optional<Job> nearest;
  double least = 0;
  for (const Offer& offer : offers) {
    const Simulator simulator(scenario.workload, offer.cluster, coefficients);
    const StrategySpace space(simulator, scenario.strategy);
    for (const Job& parallelism : space.parallelisms()) {
      if (parallelism.strategy.micro_batch != scenario.strategy.micro_batch.value_or(1)) continue;
      const Job job = space.most_frugal(parallelism);
      const double its = overflow(simulator.memory(job));
      if (nearest && its >= least) continue;
      nearest = job;
      least = its;
    }
  }
  return nearest;
}

[[noreturn]] void refuse_pinned_keys(const Scenario& scenario, const Offer& offer,
                                     const Coefficients& coefficients) {
  const Job job = Simulator(scenario.workload, offer.cluster, coefficients).job(scenario.strategy);
  ValidationError invalid = validate_strategy(job).value_or(
      ValidationError{"strategy", "", "pin fewer keys of `strategy`"});
  invalid.message =
      "no legal strategy has the pinned keys" +
      (invalid.message.empty() ? "" : "; with the others at their defaults, " + invalid.message);
  scenario.refuse(invalid);
}

class Shortlister {
 public:
  Shortlister(const Scenario& scenario, const SearchOptions& options, const Context& context)
      : scenario_(scenario),
        catalog_(context.catalog),
        coefficients_(context.coefficients),
        options_(options),
        context_(context) {}

  Shortlist run() && {
    if (!scenario_.cluster && !scenario_.limits.max_devices)
      list_.assumed_max_devices = kUsualMaxDevices;
    SearchOutcome found = search_within(scenario_);
    if (found.pareto.plans().empty()) found = look_further(std::move(found));
    for (const Candidate* plan : found.pareto.plans())
      list_.plans.push_back(predict(plan->job, context_));
    if (options_.frontier) {
      for (const Candidate* plan : found.pareto.frontier())
        list_.frontier.push_back(predict(plan->job, context_));
    }
    list_.objective = options_.objective;
    list_.gap = found.gap;
    list_.rejected = available_.rejected;
    return std::move(list_);
  }

 private:
  SearchOutcome search_within(const Scenario& scenario) {
    available_ = offers_for(
        scenario, catalog_,
        scenario.limits.max_devices ? scenario.limits.max_devices : list_.assumed_max_devices);
    if (options_.only) {
      std::erase_if(available_.offers,
                    [&](const Offer& offer) { return !options_.only(*offer.cluster); });
    }
    // Even as a near miss, what has no price says nothing about a budget.
    const auto unpriced = [](const Offer& offer) { return !price_of(*offer.cluster); };
    if (scenario_.limits.budget && !std::ranges::all_of(available_.offers, unpriced))
      std::erase_if(available_.offers, unpriced);
    SearchOutcome outcome =
        search(scenario, available_.offers, options_, coefficients_, context_.host);
    list_.counts += outcome.counts;
    return outcome;
  }

  /// Allows more devices if nothing fits the usual number, and finds what came nearest.
  SearchOutcome look_further(SearchOutcome found) {
    if (available_.offers.empty()) return found;
    Scenario relaxed = scenario_;
    relaxed.limits.budget.reset();
    relaxed.limits.deadline.reset();
    const bool limited = scenario_.limits.budget || scenario_.limits.deadline;
    SearchOutcome unlimited = limited ? search_within(relaxed) : found;
    bool grew = false;
    for (auto& most = list_.assumed_max_devices;
         unlimited.pareto.plans().empty() && most && *most < kMostDevicesToFit; grew = true) {
      *most += *most % 3 == 0 ? *most / 3 : *most / 2;
      unlimited = search_within(relaxed);
    }
    if (grew) found = limited ? search_within(scenario_) : unlimited;
    if (found.pareto.plans().empty()) add_near_misses(unlimited.pareto);
    return found;
  }

  void add_near_misses(const ParetoSet& unlimited) {
    const auto add = [&](const Job& job) { list_.near_misses.push_back(predict(job, context_)); };
    if (unlimited.plans().empty()) {
      const auto nearest = nearest_to_fitting(scenario_, available_.offers, coefficients_);
      if (!nearest) refuse_pinned_keys(scenario_, available_.offers.back(), coefficients_);
      return add(*nearest);
    }
    const Candidate* first = unlimited.plans().front();
    add(first->job);
    const std::vector<const Candidate*> frontier = unlimited.frontier();
    if (frontier.empty() || !options_.frontier) return;
    const Candidate* other_end =
        options_.objective == Objective::time ? frontier.back() : frontier.front();
    if (other_end != first) add(other_end->job);
  }

  const Scenario& scenario_;
  const Catalog& catalog_;
  const Coefficients& coefficients_;
  const SearchOptions& options_;
  const Context& context_;
  Offers available_;
  Shortlist list_;
};

}  // namespace

std::optional<ValidationError> too_large_to_search(const Scenario& scenario) {
  constexpr Count kMostLayers = 4096;
  constexpr Count kMostLinks = 10'000;
  const auto refusal = [](const char* key, std::string_view what, Count most, Count count) {
    return ValidationError{key,
                           fmt::format("a search takes up to {} {}, and this scenario has {}",
                                       exact_text(most), what, exact_text(count)),
                           "give a `cluster` and a `strategy`, and use `rehearse simulate`"};
  };
  if (const Count layers = scenario.workload ? layer_count(scenario.workload->model) : 0;
      layers > kMostLayers)
    return refusal("workload.model", "layers", kMostLayers, layers);
  if (scenario.cluster && scenario.cluster->network &&
      std::ssize(scenario.cluster->network->links) > kMostLinks)
    return refusal("cluster.network", "drawn links", kMostLinks,
                   std::ssize(scenario.cluster->network->links));
  return std::nullopt;
}

void require_searchable(const Scenario& scenario) {
  if (!scenario.workload) {
    scenario.refuse({"collective", "this command needs a `workload`",
                     "time a lone collective with `rehearse simulate`"});
  }
  if (const auto too_large = too_large_to_search(scenario)) scenario.refuse(*too_large);
}

Shortlist shortlist(const Scenario& scenario, const SearchOptions& options,
                    const Context& context) {
  require_searchable(scenario);
  return Shortlister(scenario, options, context).run();
}

}  // namespace rehearse
