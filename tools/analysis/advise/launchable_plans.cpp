#include "tools/analysis/advise/launchable_plans.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "tools/interop/vertex/vertex_shapes.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/scenario/cluster_defaults.hpp"

namespace rehearse {
namespace {

using Entry = LaunchablePlans::Entry;

constexpr double kNever = std::numeric_limits<double>::infinity();
/// Twice the devices have to take no more than this share of the time.
constexpr double kPayingDoubling = 0.9;
/// Offers that are searched side by side.
constexpr std::size_t kOffersAtOnce = 8;

Count devices_of(const Entry& entry) { return device_count(*entry.offer.cluster); }

/// What its time is multiplied by to rank it.
double weight_of(const Entry& entry, Objective objective) {
  if (objective == Objective::cost) return std::max(entry.price->count(), 1e-30);
  // Servers are hardware too, and count as the devices that their price would rent.
  double hardware = static_cast<double>(devices_of(entry));
  if (const Cluster& cluster = *entry.offer.cluster; cluster.servers && entry.price) {
    Cluster workers = cluster;
    workers.servers.reset();
    hardware *= *entry.price / std::max(*price_of(workers), DollarsPerSecond{1e-30});
  }
  return std::pow(std::max(hardware, 1.0), -std::log2(kPayingDoubling));
}

double score_of(const Entry& entry, Objective objective) {
  return weight_of(entry, objective) * entry.plan->time.count();
}

Target export_of(Library library) {
  const auto targets = all_of<Target>();
  return *std::ranges::find(targets, library, [](Target its) { return library_of(its); });
}

/// A library's users write no pipelines of their own, so only what they ask for goes beyond it.
bool stays_in_library(const Job& job, const StrategyRequest& pinned, const Catalog& catalog) {
  const Library library = job.stack.framework->library;
  if (library == Library::none || pinned.tensor > 1 || pinned.pipeline > 1 || pinned.context > 1 ||
      pinned.expert > 1)
    return true;
  constexpr std::string_view kPrefix = "strategy.";
  return std::ranges::all_of(
      refusals_of(export_of(library), job, catalog), [&](const ValidationError& its) {
        return !its.key.starts_with(kPrefix) || is_pinned(its.key.substr(kPrefix.size()), pinned);
      });
}

/// Plans that tie by the objective may still be far apart by the other measure.
void keep_close_calls(std::vector<const Entry*>& tied, Objective objective) {
  constexpr double kMuchMoreExpensive = 1.25;
  constexpr double kMuchSlower = 2;
  const Seconds time = tied.front()->plan->time;
  if (objective == Objective::cost) {
    std::erase_if(tied, [&](const Entry* its) { return its->plan->time > kMuchSlower * time; });
    return;
  }
  const std::vector<const Entry*> all = tied;
  std::erase_if(tied, [&](const Entry* its) {
    const auto does_with_half = [&](const Entry* other) {
      return 2 * devices_of(*other) <= devices_of(*its) &&
             its->plan->time > kPayingDoubling * other->plan->time;
    };
    return its != all.front() &&
           (its->plan->time > kTie * time || std::ranges::any_of(all, does_with_half));
  });
  std::optional<Dollars> least;
  for (const Entry* its : tied) {
    if (its->price) least = std::min(least.value_or(cost_of(*its)), cost_of(*its));
  }
  if (least)
    std::erase_if(tied, [&](const Entry* its) {
      return !its->price || cost_of(*its) > kMuchMoreExpensive * *least;
    });
}

}  // namespace

LaunchablePlans::LaunchablePlans(Scenario scenario, std::optional<Count> max_devices,
                                 const LaunchRules& rules, const Context& context)
    : scenario_(std::move(scenario)),
      rules_(rules),
      context_(context),
      facts_(facts_of(*scenario_.workload)),
      siblings_(context.coefficients) {
  list_software();
  const std::vector<Offer> offers = offers_for(scenario_, context.catalog, max_devices).offers;
  const auto twins_of = [](const Offer& offer) {
    return std::pair(accelerator_of(*offer.cluster).name, device_count(*offer.cluster));
  };
  std::set<std::pair<std::string, Count>> priced;
  for (const Offer& offer : offers) {
    if (price_of(*offer.cluster)) priced.insert(twins_of(offer));
  }
  for (const Offer& offer : offers) {
    if (scenario_.cluster || price_of(*offer.cluster) || !priced.contains(twins_of(offer)))
      add_offer(offer);
  }
}

void LaunchablePlans::list_software() {
  const Workload& given = *scenario_.workload;
  const Framework& named = framework_of(given);
  if (rules_.readiness == Readiness::needs_program || is_open(named)) {
    software_.push_back({scenario_.workload, std::nullopt});
    return;
  }
  const FrameworkProfile& usual =
      *given.frameworks[scenario_.cluster ? kind_of(*scenario_.cluster) : DeviceKind::gpu];
  const bool has_chosen = rules_.target && !is_launcher(*rules_.target);
  if (usual.library != Library::none &&
      (!has_chosen || library_of(*rules_.target) != Library::none))
    return add_library_software();
  for (const Target target : all_of<Target>()) {
    if (has_chosen ? target != rules_.target
                   : !is_current_software(target) || library_of(target) != Library::none)
      continue;
    if (given.names_framework) {
      if (is_for(target, usual)) software_.push_back({scenario_.workload, target});
    } else if (has_chosen || rules_.readiness == Readiness::needs_model ||
               support_of(target, usual)->has_models[kind_of(given.model)]) {
      software_.push_back({std::make_shared<const Workload>(workload_for(target, given)), target,
                           !has_chosen && rules_.readiness == Readiness::exported});
    }
  }
}

/// The library's own export, on each framework that the scenario allows.
void LaunchablePlans::add_library_software() {
  const Workload& given = *scenario_.workload;
  const Library library = library_of(given);
  const Target target = export_of(library);
  for (const std::string& name : frameworks_under(library)) {
    if (given.names_framework && name != framework_of(given).name) continue;
    Workload workload = workload_for(target, given);
    set_framework(workload, &framework_named(name));
    software_.push_back({std::make_shared<const Workload>(std::move(workload)), target});
  }
}

void LaunchablePlans::add_offer(Offer offer) {
  if (!scenario_.cluster &&
      !framework_named(scenario_.workload->frameworks[kind_of(*offer.cluster)]->name)
           .devices[kind_of(*offer.cluster)] &&
      !is_open(framework_of(*scenario_.workload)))
    return;
  if (offer.sizes_reducers) {
    // Reducers are a service of Vertex AI, to which a given cluster moves only when asked.
    if (scenario_.cluster && !scenario_.strategy.sync) return;
    Cluster cluster = *offer.cluster;
    move_to_vertex(cluster);
    cluster.servers = usual_servers(cluster, context_.catalog);
    if (!validate_for_vertex(cluster, *scenario_.workload, context_.catalog))
      offer = {std::make_shared<const Cluster>(std::move(cluster)), offer.workers, false, true};
    else if (!scenario_.cluster)
      return;
  }

  Entry entry{offer, price_of(*offer.cluster), Seconds{kNever}};
  for (const Software* software : software_on(offer)) {
    const Simulator& sibling = siblings_.of(software->workload, offer.cluster);
    Job job = sibling.job({});
    job.cluster = offer.cluster;
    const Seconds step = sibling.compute_bound(*offer.cluster);
    entry.least_time = std::min(entry.least_time, whole_time(job, facts_, step));
  }
  if (!software_on(offer).empty()) entries_.push_back(std::move(entry));
}

const std::vector<const LaunchablePlans::Software*>& LaunchablePlans::software_on(
    const Offer& offer) {
  const auto [known, is_new] = software_on_.try_emplace(accelerator_of(*offer.cluster).name);
  if (!is_new) return known->second;
  const auto rules_it_out = [](const ValidationError& refusal) {
    return !refusal.key.starts_with("strategy.") || refusal.key == "strategy.gradient_precision";
  };
  for (const Software& software : software_) {
    const SoftwareStack stack = stack_for(*software.workload, *offer.cluster);
    if (software.is_unasked) {
      const std::vector<DeviceKind>& usual =
          support_of(*software.target, *stack.framework)->usual_on;
      if (!usual.empty() && std::ranges::count(usual, kind_of(*offer.cluster)) == 0) continue;
    }
    const Job job{software.workload, offer.cluster, stack,
                  with_defaults({.gradient_precision = scenario_.strategy.gradient_precision},
                                stack, device_count(*offer.cluster))};
    if (!software.target ||
        std::ranges::none_of(refusals_of(*software.target, job, context_.catalog), rules_it_out))
      known->second.push_back(&software);
  }
  return known->second;
}

bool LaunchablePlans::takes(const Software& software, const Job& job) const {
  const Catalog& catalog = context_.catalog;
  if (rules_.target && !refusals_of(*rules_.target, job, catalog).empty()) return false;
  if (!software.target)
    return is_open(framework_of(job)) || (!targets_for(job, catalog).empty() &&
                                          stays_in_library(job, scenario_.strategy, catalog));
  // Reducers need no change to the program, but only Vertex AI starts them.
  const bool has_reducers = job.strategy.sync == Sync::reduction_server;
  if (has_reducers && !refusals_of(Target::vertex, job, catalog).empty()) return false;
  return std::ranges::all_of(
      refusals_of(*software.target, job, catalog),
      [&](const ValidationError& its) { return has_reducers && its.key == "strategy.sync"; });
}

SearchCounts LaunchablePlans::search_on(Entry& entry, Seconds cutoff, bool needs_plan) {
  const std::shared_ptr<const Cluster>& cluster = entry.offer.cluster;
  const FrameworkProfile& usual = *scenario_.workload->frameworks[kind_of(*cluster)];
  SearchTree tree{{}, scenario_.strategy, rules_.exhaustive, rules_.deadline, needs_plan};
  std::vector<SimplestPlan::Software> contestants;
  for (const Software* software : software_on_.at(accelerator_of(*cluster).name)) {
    const FrameworkProfile& own = *software->workload->frameworks[kind_of(*cluster)];
    const Framework* support =
        software->target ? support_of(*software->target, own) : &framework_named(own.name);
    if (is_open(*support)) support = nullptr;
    const bool is_usual =
        !software->target ||
        (own.library != Library::none ? &own == &usual : is_for(*software->target, usual));
    const Simulator& sibling = siblings_.of(software->workload, cluster);
    tree.roots.push_back({software->workload,
                          entry.offer,
                          {entry.offer.only_reducers, support, rules_.fit},
                          sibling.compute_bound(*cluster)});
    Job job = sibling.job({});
    job.cluster = cluster;
    contestants.push_back({std::move(job), is_usual ? 0 : 1,
                           [this, software](const Job& its) { return takes(*software, its); }});
  }
  SimplestPlan ranking(contestants, facts_, scenario_.limits, cutoff);
  const SearchEnd end = branch_and_bound(tree, ranking, siblings_, context_.host);
  entry.least_time = cutoff;
  if (ranking.fastest() != nullptr) {
    entry.plan = *ranking.simplest();
    entry.fastest = *ranking.fastest();
    entry.least_time = entry.fastest->time;
    entry.price = price_of(*entry.plan->job.cluster);
  }
  for (std::size_t root = 0; root < end.open_bounds.size(); ++root) {
    if (std::isinf(end.open_bounds[root].count())) continue;
    entry.least_time = std::min(entry.least_time,
                                whole_time(contestants[root].job, facts_, end.open_bounds[root]));
  }
  return end.counts;
}

double LaunchablePlans::gap_of(const Entry& chosen, Objective objective) const {
  if (counts_.complete) return 0;
  double ratio = 1;
  for (const Entry& entry : entries_) {
    if (objective == Objective::cost && !chosen.price && entry.price &&
        entry.least_time < Seconds{kNever})
      return kNever;
    if (objective == Objective::time || !chosen.price) {
      ratio = std::max(ratio, chosen.plan->time / entry.least_time);
    } else if (entry.price) {
      ratio = std::max(ratio, cost_of(chosen) / (*entry.price * entry.least_time));
    }
  }
  return ratio - 1;
}

/// Those whose score ties with the best, from the best on.
std::vector<const Entry*> LaunchablePlans::contenders(Objective objective,
                                                      std::vector<Entry*> waiting,
                                                      std::optional<Dollars> most) {
  std::ranges::stable_sort(waiting, {}, [&](const Entry* its) {
    return std::pair(!its->plan, weight_of(*its, objective) * its->least_time.count());
  });
  std::vector<const Entry*> found;
  double best = kNever;
  const auto cutoff_of = [&](const Entry& entry) {
    const Seconds time{best * kTie / weight_of(entry, objective)};
    return most ? std::min(time, *most / *entry.price) : time;
  };
  const auto admit = [&](const Entry& entry) {
    if (!entry.plan || entry.plan->time > cutoff_of(entry)) return;
    found.push_back(&entry);
    best = std::min(best, score_of(entry, objective));
  };
  for (auto next = waiting.begin(); next != waiting.end();) {
    // The first plan bounds all the others, so it gets every thread.
    std::vector<Entry*> wave;
    for (; next != waiting.end() && wave.size() < (found.empty() ? 1 : kOffersAtOnce); ++next) {
      Entry& entry = **next;
      admit(entry);
      if (!entry.plan && entry.least_time < cutoff_of(entry) &&
          scenario_.limits.are_met_by(entry.least_time, entry.price))
        wave.push_back(&entry);
    }
    if (!wave.empty() && !found.empty() && has_passed(rules_.deadline)) {
      counts_.complete = false;
      break;
    }
    std::vector<SearchCounts> counts(wave.size());
    try {
      context_.host.for_each(wave.size(), [&](std::size_t i) {
        counts[i] = search_on(*wave[i], cutoff_of(*wave[i]), found.empty());
      });
    } catch (const OutOfTime&) {
      if (found.empty() || !rules_.deadline) throw;
      counts_.complete = false;
    }
    for (const SearchCounts& its : counts) counts_ += its;
    for (const Entry* entry : wave) admit(*entry);
  }
  std::erase_if(found, [&](const Entry* its) { return score_of(*its, objective) > best * kTie; });
  std::ranges::sort(found, {},
                    [&](const Entry* its) { return std::pair(score_of(*its, objective), its); });
  return found;
}

const Entry* LaunchablePlans::best(Objective objective, const HardwareFilter& filter,
                                   std::optional<Dollars> most) {
  std::vector<Entry*> allowed;
  for (Entry& entry : entries_) {
    const bool needs_price = objective == Objective::cost || most;
    if ((entry.price || !needs_price) && (!filter || filter(*entry.offer.cluster)))
      allowed.push_back(&entry);
  }
  std::vector<const Entry*> tied = contenders(objective, std::move(allowed), most);
  if (tied.empty())
    return objective == Objective::cost && !most ? best(Objective::time, filter) : nullptr;
  // What has no price does not lead where something with a price ties, nor decide what ties.
  if (!tied.front()->price &&
      std::ranges::any_of(tied, [](const Entry* its) { return its->price.has_value(); }))
    return best(
        objective, [&](const Cluster& its) { return price_of(its) && (!filter || filter(its)); },
        most);
  keep_close_calls(tied, objective);
  return std::ranges::min(tied, {}, [](const Entry* its) {
    return std::tuple(its->plan->complexity, its->price ? cost_of(*its).count() : 0,
                      its->plan->time);
  });
}

}  // namespace rehearse
