#include "tools/analysis/advise/search.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "models/training/whole_run.hpp"
#include "tools/io/scenario/generation_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

bool is_unpriced(const Cluster& cluster) { return !price_of(cluster); }

/// GPUs that need no port, and any other hardware that the scenario asks for.
HardwareFilter usual_hardware(const Scenario& scenario) {
  const Limits& limits = scenario.limits;
  if (scenario.cluster || !limits.accelerators.empty() || !limits.machines.empty()) return {};
  return [kinds = limits.kinds, workload = scenario.workload](const Cluster& its) {
    const DeviceKind kind = kind_of(its);
    if (kind != DeviceKind::gpu && std::ranges::count(kinds, kind) > 0) return true;
    return kind != DeviceKind::cpu && port_to(its, *workload) == Port::none;
  };
}

class Searcher {
 public:
  Searcher(const Scenario& scenario, const SearchOptions& options, const Context& context)
      : scenario_(scenario),
        options_(options),
        context_(context),
        objective_(scenario.cluster && options.objective == Objective::value ? Objective::time
                                                                             : options.objective),
        facts_(facts_of(*scenario.workload)),
        siblings_(context.coefficients) {}

  SearchResult run() && {
    found_.objective = objective_;
    found_.usual = usual_hardware(scenario_);
    list_offers();
    if (found_.offers.offers.empty()) return stopped_by(Obstacle::hardware);
    const std::vector<Eligible> sets = sets_to_try();
    const auto has_plan = [&](Eligible its) { return search_among(its); };
    if (has_plan(sets.front()) || !options_.finds_obstacle) return std::move(found_);
    // Nobody turns to CPUs because no GPU will do.
    const HardwareFilter usual = found_.usual;
    const auto is_spare_cpu = [&](const Offer& its) {
      return kind_of(*its.cluster) == DeviceKind::cpu && !usual(*its.cluster);
    };
    if (usual && !std::ranges::all_of(found_.offers.offers, is_spare_cpu))
      std::erase_if(found_.offers.offers, is_spare_cpu);
    if (pass(kAnyStrategy, {{{Objective::time}}, {}}, true).first->leader() == nullptr)
      return stopped_by(Obstacle::memory);
    if (std::any_of(sets.begin() + 1, sets.end(), has_plan)) return std::move(found_);
    // The usual hardware has no plan at all.
    found_.usual = {};
    if (usual && std::ranges::any_of(sets, has_plan)) return std::move(found_);
    if (!options_.finds_nearest) return stopped_by(Obstacle::software);
    const auto fastest = pass(kAnyStrategy, {{{Objective::time}}, {}}).first;
    found_.nearest = fastest->leader()->job;
    return stopped_by(!has_horizon() || fastest->leader()->time <= horizon() ? Obstacle::software
                                                                             : Obstacle::length);
  }

 private:
  SearchResult stopped_by(Obstacle obstacle) {
    found_.obstacle = obstacle;
    return std::move(found_);
  }

  [[nodiscard]] bool has_horizon() const {
    return !scenario_.cluster && scenario_.workload->length && !options_.eligible;
  }
  [[nodiscard]] Seconds horizon() const {
    return std::max(kLongestRun, scenario_.limits.deadline.value_or(kLongestRun));
  }

  /// Whether it holds twice the state, and would end in time at two thirds of its bound's speed.
  bool is_ample(const Offer& offer) {
    const Cluster& cluster = *offer.cluster;
    if (found_.usual && !found_.usual(cluster)) return false;
    const Bytes state =
        trains(*scenario_.workload) ? usual_state(facts_) : Bytes{2} * facts_.parameters;
    const Bytes memory =
        device_memory(cluster.pools.front().machine).value_or(state) * device_count(cluster);
    return 2 * state <= memory &&
           1.5 * siblings_.of(scenario_.workload, offer.cluster).compute_bound(cluster) *
                   step_count(*scenario_.workload).value_or(0) <=
               kLongRun;
  }

  /// A limit that is not given doubles until some hardware is ample, or no more is sold.
  void list_offers() {
    constexpr Count kUsualMaxDevices = 256;
    constexpr Count kMostDevices = 65536;
    std::optional<Count>& most = found_.max_devices = scenario_.limits.max_devices;
    const bool is_assumed = !most && !scenario_.cluster;
    if (is_assumed) {
      most = kUsualMaxDevices;
      for (const auto& [accelerator, quota] : scenario_.limits.quota) most = std::max(*most, quota);
    }
    std::vector<Offer>& offers =
        (found_.offers = options_.offers != nullptr
                             ? *options_.offers
                             : offers_for(scenario_, context_.catalog, most, options_.parts))
            .offers;
    const auto is_usual = [&](const Offer& its) { return found_.usual(*its.cluster); };
    if (found_.usual && std::ranges::none_of(offers, is_usual)) found_.usual = {};
    while (options_.offers == nullptr && is_assumed && *most < kMostDevices &&
           std::ranges::none_of(offers, [&](const Offer& its) { return is_ample(its); })) {
      Offers more = offers_for(scenario_, context_.catalog, 2 * *most, options_.parts);
      if (more.offers.size() <= offers.size()) break;
      found_.offers = std::move(more);
      *most *= 2;
    }
    if (options_.only)
      std::erase_if(offers, [&](const Offer& its) { return !options_.only(*its.cluster); });
  }

  [[nodiscard]] std::vector<Eligible> sets_to_try() const {
    if (options_.eligible) return {*options_.eligible};
    const bool is_for_software = options_.target && !is_launcher(*options_.target);
    std::vector<Eligible> sets;
    for (const Fit fit : {Fit::safe, Fit::tight}) {
      sets.push_back({OwnCode::none, fit});
      if (is_for_software || is_open(framework_of(*scenario_.workload))) continue;
      if (!scenario_.workload->names_framework) sets.push_back({OwnCode::model, fit});
      sets.push_back({OwnCode::program, fit});
    }
    return sets;
  }

  /// What the roots of one software on one kind of device have in common.
  struct Family {
    /// Null where the software does not run there.
    const Simulator* simulator = nullptr;
    Job job{};
    SpaceRules rules{};
    bool is_usual = true;
    /// Its plans are data parallel alone.
    bool is_unsplit = false;
  };

  Family family_of(const Software& software, const Offer& offer, Eligible eligible) {
    const bool is_any = eligible.own_code == OwnCode::framework;
    if (!is_any && !software.runs_on(offer.cluster, scenario_, context_.catalog)) return {};
    const Simulator& simulator = siblings_.of(software.workload, offer.cluster);
    const DeviceKind kind = kind_of(*offer.cluster);
    const Framework* support = is_any ? nullptr : software.support_on(kind);
    const auto lacks = [&](Feature its) { return support != nullptr && support->lacking.has(its); };
    return {&simulator,
            simulator.job({}),
            {false, support, eligible.fit},
            software.is_usual_for(*scenario_.workload, kind),
            lacks(Feature::tensor) && lacks(Feature::context) && lacks(Feature::pipeline)};
  }

  std::vector<SearchRoot> roots_of(Eligible eligible, const RankingRules& rules) {
    const auto [listed, is_new] = software_.try_emplace(eligible.own_code);
    if (is_new) listed->second = software_for(scenario_, eligible.own_code, options_.target);
    const std::vector<Software>& software = listed->second;
    const Workload& workload = *scenario_.workload;
    const std::vector<Offer>& offers = found_.offers.offers;
    std::map<const Simulator*, std::vector<Family>> families;
    std::vector<SearchRoot> roots;
    std::vector<const Simulator*> simulators;
    roots.reserve(offers.size() * software.size());
    for (std::size_t index = 0; index < offers.size(); ++index) {
      const Offer& offer = offers[index];
      const auto counts = [&](const Goal& its) { return !its.among || its.among(*offer.cluster); };
      if (!rules.keeps_frontier && std::ranges::none_of(rules.goals, counts)) continue;
      if (validate_engine(workload, *offer.cluster, scenario_.strategy.generation)) continue;
      std::vector<Family>& own = families[&siblings_.of(scenario_.workload, offer.cluster)];
      if (offer.cluster->pools.size() > 1) own.clear();
      const bool needs_port = !scenario_.cluster && port_to(*offer.cluster, workload) != Port::none;
      const bool needs_split = !generates(workload) && offer.cluster->pools.size() == 1 &&
                               !scenario_.strategy.batch_shares &&
                               workload.global_batch % device_count(*offer.cluster) != 0;
      for (std::size_t place = 0; place < software.size(); ++place) {
        if (place == own.size()) own.push_back(family_of(software[place], offer, eligible));
        Family& family = own[place];
        if (family.simulator == nullptr || (needs_split && family.is_unsplit)) continue;
        family.job.cluster = offer.cluster;
        family.rules.only_reducers = offer.only_reducers;
        roots.push_back({family.job.workload,
                         offer.cluster,
                         RunModel(family.job, facts_),
                         index,
                         place,
                         family.rules,
                         {},
                         family.is_usual,
                         needs_port,
                         family.simulator->has_own_runs()});
        simulators.push_back(family.simulator);
      }
    }
    constexpr std::size_t kAtOnce = 256;
    context_.host.for_each((roots.size() + kAtOnce - 1) / kAtOnce, [&](std::size_t part) {
      for (std::size_t index = part * kAtOnce; index < std::min(roots.size(), (part + 1) * kAtOnce);
           ++index)
        roots[index].bound =
            simulators[index]->compute_bound(*roots[index].cluster, scenario_.strategy.generation);
    });
    return roots;
  }

  [[nodiscard]] bool takes(const Software& software, const Job& job) const {
    return (!options_.target || refusals_of(*options_.target, job, context_.catalog).empty()) &&
           software.takes(job, scenario_, context_.catalog);
  }

  /// With `any_plan`, it ends at the first.
  std::pair<std::unique_ptr<Ranking>, SearchEnd> pass(Eligible eligible, RankingRules rules,
                                                      bool any_plan = false) {
    rules.by_degrees = scenario_.cluster != nullptr;
    if (scenario_.cluster && options_.parts == Parts::useful)
      rules.devices_at_hand = device_count(*scenario_.cluster);
    rules.has_handicaps = eligible.own_code != OwnCode::framework;
    std::vector<SearchRoot> roots = roots_of(eligible, rules);
    auto ranking = std::make_unique<Ranking>(std::move(roots), std::move(rules), facts_);
    const auto accepts = [&](const SearchRoot& root, const Job& job) {
      return eligible.own_code == OwnCode::framework ||
             takes(software_.at(eligible.own_code)[root.software], job);
    };
    const SearchTree tree{scenario_.strategy, accepts, options_.exhaustive && !any_plan,
                          any_plan ? std::optional(Deadline{}) : context_.host.deadline(),
                          options_.is_survey};
    SearchEnd end = branch_and_bound(tree, *ranking, siblings_, context_.host);
    end.counts.complete = end.counts.complete || any_plan;
    if (!end.counts.complete) context_.host.time_limit->has_cut_a_search = true;
    found_.counts += end.counts;
    return {std::move(ranking), std::move(end)};
  }

  /// Returns whether the usual hardware has a plan.
  bool rank(Eligible eligible, const Limits& limits) {
    const Goal leading{objective_, objective_ == Objective::value ? found_.usual : HardwareFilter{},
                       options_.top};
    const Goal on_usual{objective_, found_.usual};
    const bool is_survey = options_.is_survey;
    const bool needs_frontier = !scenario_.cluster && (is_survey || objective_ != Objective::value);
    RankingRules rules{{leading, on_usual}, limits, needs_frontier};
    if (needs_frontier) rules.goals.push_back({Objective::time, is_unpriced});
    if (is_survey)
      rules.goals.insert(rules.goals.end(), {{Objective::cost}, {Objective::value, found_.usual}});
    for (Goal goal : options_.also) {
      if (goal.objective == options_.objective) goal.objective = objective_;
      rules.goals.push_back(std::move(goal));
    }
    found_.deadline = limits.deadline;
    SearchEnd end;
    std::tie(found_.ranking, end) = pass(eligible, std::move(rules));
    std::vector<const RankedPlan*>& plans = found_.plans = found_.ranking->best(leading);
    if (plans.empty()) return false;
    if (needs_frontier && objective_ != Objective::value) {
      const RankedPlan* first = found_.unbeaten(objective_);
      if (std::erase(plans, first) == 0) plans.pop_back();
      plans.insert(plans.begin(), first);
    }
    found_.gap = found_.ranking->gap_of(*plans.front(), end.open_bounds);
    return found_.best(on_usual) != nullptr || !end.counts.complete;
  }

  /// Whether there is such a plan, within the budget and the deadline or not.
  bool search_among(Eligible eligible) {
    found_.eligible = eligible;
    Limits limits = scenario_.limits;
    const bool assumes_deadline = has_horizon() && !limits.deadline;
    if (assumes_deadline) limits.deadline = kLongRun;
    if (rank(eligible, limits)) return true;
    if (!options_.finds_obstacle) return false;
    Limits loose;
    if (has_horizon()) loose.deadline = horizon();
    // Any plan shows that the limits are in the way.
    const bool needs_fastest = options_.finds_nearest || assumes_deadline;
    const auto unlimited =
        limits.deadline || limits.budget
            ? pass(eligible, {{{Objective::time, found_.usual}}, loose}, !needs_fastest).first
            : nullptr;
    const RankedPlan* fastest = unlimited ? unlimited->leader() : nullptr;
    if (fastest == nullptr) {
      found_.plans.clear();
      found_.ranking.reset();
      return false;
    }
    if (assumes_deadline && fastest->time > kLongRun && found_.plans.empty()) {
      // Within a tenth, the simulation cannot tell which is quicker.
      limits.deadline = std::min(1.1 * fastest->time, horizon());
      rank(eligible, limits);
    }
    if (!found_.plans.empty()) return true;
    found_.obstacle = Obstacle::limits;
    found_.nearest = fastest->job;
    return true;
  }

  const Scenario& scenario_;
  const SearchOptions& options_;
  const Context& context_;
  Objective objective_;
  ModelFacts facts_;
  SiblingSimulators siblings_;
  std::map<OwnCode, std::vector<Software>> software_;
  SearchResult found_;
};

}  // namespace

const RankedPlan* SearchResult::best(const Goal& goal) const {
  const auto found = ranking ? ranking->best(goal) : std::vector<const RankedPlan*>{};
  return found.empty() ? nullptr : found.front();
}

const RankedPlan* SearchResult::unbeaten(Objective objective) const {
  const std::vector<const RankedPlan*> frontier = ranking->frontier();
  for (const RankedPlan* plan : ranking->best({objective, {}, SIZE_MAX})) {
    // Without the handicaps, too.
    const auto beats_it = [&](const RankedPlan* its) {
      return its->time < plan->time && its->cost() < plan->cost();
    };
    if (!plan->rent ||
        (std::ranges::count(frontier, plan) > 0 && std::ranges::none_of(frontier, beats_it)))
      return plan;
  }
  return nullptr;
}

SearchResult search(const Scenario& scenario, const SearchOptions& options,
                    const Context& context) {
  if (!scenario.workload)
    scenario.refuse({"collective", "this command needs a `workload`",
                     "time a lone collective with `rehearse simulate`"});
  if (const auto too_large = too_large_to_search(scenario)) scenario.refuse(*too_large);
  if (const auto& shares = scenario.strategy.batch_shares;
      shares && shares->size() != (scenario.cluster ? scenario.cluster->pools.size() : 1))
    scenario.refuse({"strategy.batch_shares", "the shares are not as many as the pools",
                     "give one for each of `cluster.pools`"});
  return Searcher(scenario, options, context).run();
}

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

}  // namespace rehearse
