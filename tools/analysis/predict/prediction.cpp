#include "tools/analysis/predict/prediction.hpp"

#include <fmt/format.h>

#include "models/training/simulator.hpp"
#include "models/training/stage_balance.hpp"
#include "tools/analysis/predict/assumptions.hpp"
#include "tools/analysis/predict/price_age.hpp"
#include "tools/interop/targets.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr Count kMostUnfoldedDevices = 32768;

void check_cluster(const Scenario& scenario, bool fold) {
  if (!scenario.cluster) {
    scenario.refuse({"cluster", "the scenario has no `cluster` to simulate",
                     "add one such as `cluster: {machine: a3-highgpu-8g, nodes: 2}`, or let "
                     "`rehearse advise` choose"});
  }
  if (!fold && device_count(*scenario.cluster) > kMostUnfoldedDevices) {
    scenario.refuse(
        {"cluster",
         fmt::format("`--no-fold` simulates at most {} devices", exact_text(kMostUnfoldedDevices)),
         "drop `--no-fold`, which changes no result"});
  }
}

template <class Predict>
auto within_limits(const Scenario& scenario, bool fold, Predict predict) {
  try {
    return predict();
  } catch (const sim::LimitExceeded& limit) {
    scenario.refuse(
        {scenario.workload ? "workload.global_batch" : "collective", limit.what(),
         fold ? "use a smaller batch, a larger micro-batch, fewer stages or faster hardware"
              : "drop `--no-fold`, which changes no result"});
  }
}

Simulator simulator_for(const Scenario& scenario, const Coefficients& coefficients, bool fold) {
  check_cluster(scenario, fold);
  if (const auto invalid = validate_hardware(*scenario.workload, *scenario.cluster))
    scenario.refuse(*invalid);
  return {scenario.workload, scenario.cluster, coefficients};
}

Job job_for(const Scenario& scenario, const Simulator& simulator) {
  Job job = simulator.job(scenario.strategy);
  if (const auto invalid = validate_strategy(job)) scenario.refuse(*invalid);
  if (job.strategy.layers_per_stage.empty() && balances_stages(job))
    job.strategy.layers_per_stage = balanced_split(job, simulator.costs(job));
  if (scenario.strategy.micro_batch) return job;
  return within_limits(scenario, true, [&] { return simulator.with_best_micro_batch(job); });
}

Result with_notes(Result result, const Coefficients& coefficients) {
  result.notes = notes_on(
      result, coefficients.for_architecture(accelerator_of(*result.job.cluster).architecture));
  return result;
}

/// Its rent is its own, or else the catalog's lowest for each device, on machines of as many.
std::optional<Purchase> purchase_of(const Cluster& cluster, const Catalog& catalog) {
  const std::optional<Dollars> machines = purchase_price_of_machines(cluster);
  if (!machines) return std::nullopt;
  Purchase purchase{*machines, network_parts_of(cluster), price_of(cluster)};
  if (purchase.rent || cluster.pools.size() > 1) return purchase;
  const Pool& own = cluster.pools.front();
  for (const Machine& its : catalog.machines.entries()) {
    if (its.retired || !its.accelerator || its.accelerator->name != accelerator_of(own).name ||
        its.devices != own.machine.devices)
      continue;
    Cluster rented;
    rented.pools = {{its, own.nodes}};
    const std::optional<DollarsPerSecond> rent =
        exceeded_node_limit(rented) ? std::nullopt : price_of(rented);
    if (!rent || (purchase.rent && purchase.rent <= rent)) continue;
    purchase.rent = rent;
    purchase.rented_as = its.name;
  }
  return purchase;
}

/// What depends on more than the physics.
Result in_context(Result result, const Context& context) {
  if (auto warning = context.host.today
                         ? price_age_warning(*result.job.cluster, *context.host.today)
                         : std::nullopt)
    result.notes.warn(NoteKind::price, std::move(*warning));
  result.purchase = purchase_of(*result.job.cluster, context.catalog);
  const std::vector<Target> targets = targets_for(result.job, context.catalog);
  for (const Target target : targets) result.runs_with.emplace_back(name_of(target));
  if (!targets.empty() && wraps_any_model(targets.front()) && has_own_layers(result.job))
    result.notes.assume(NoteKind::software,
                        fmt::format("your own model code, with {}", kOwnLayers));
  return result;
}

}  // namespace

Result predict(const Job& job, const Context& context) {
  const Simulator simulator(job.workload, job.cluster, context.coefficients);
  return in_context(with_notes(simulator.simulate(job), context.coefficients), context);
}

Result predict_training(const Scenario& scenario, const Context& context, bool fold) {
  return in_context(predict_training(scenario, context.coefficients, fold), context);
}

Job described_job(const Scenario& scenario, const Coefficients& coefficients) {
  return job_for(scenario, simulator_for(scenario, coefficients, true));
}

Result predict_training(const Scenario& scenario, const Coefficients& coefficients, bool fold) {
  const Simulator simulator = simulator_for(scenario, coefficients, fold);
  const Job job = job_for(scenario, simulator);
  return within_limits(scenario, fold, [&] {
    Result result = with_notes(simulator.simulate(job, fold), coefficients);
    const Node* limits = scenario.document->find("limits");
    if (limits != nullptr && limits->children.size() > (scenario.limits.memory_headroom ? 1U : 0U))
      result.notes.mention(NoteKind::unused_key,
                           "`limits` are for `advise`, and are not checked here");
    if (scenario.strategy.micro_batch || !trains(*job.workload)) return result;
    result.notes.mention(
        NoteKind::strategy,
        fmt::format("micro_batch {}, {}", result.job.strategy.micro_batch,
                    result.memory.fit() == Fit::safe ? "the fastest that fits safely"
                    : result.memory.fits()           ? "the fastest that fits"
                                                     : "since none fits"));
    return result;
  });
}

StepTrace trace_of(const Job& job, const Coefficients& coefficients, bool fold) {
  return Simulator(job.workload, job.cluster, coefficients).trace(job, fold);
}

CollectiveResult predict_collective(const Scenario& scenario, const Coefficients& coefficients,
                                    bool fold) {
  check_cluster(scenario, fold);
  const Algorithm pinned = scenario.strategy.collective.value_or(Algorithm::automatic);
  if (const auto invalid = validate_algorithm(pinned, *scenario.cluster)) scenario.refuse(*invalid);
  return within_limits(scenario, fold, [&] {
    const Coefficients& own =
        coefficients.for_architecture(accelerator_of(*scenario.cluster).architecture);
    return simulate_collective(Network(scenario.cluster, own), *scenario.collective, pinned, own,
                               fold);
  });
}

}  // namespace rehearse
