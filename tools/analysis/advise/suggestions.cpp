#include "tools/analysis/advise/suggestions.hpp"

#include <algorithm>

#include "tools/interop/targets.hpp"
#include "tools/interop/trainer_settings.hpp"
#include "tools/interop/vertex/vertex_shapes.hpp"
#include "tools/io/scenario/cluster_defaults.hpp"

namespace rehearse {
namespace {

struct Idea {
  std::string what;
  Change change;
};

void add_software(const Job& job, std::vector<Idea>& ideas) {
  const Workload& workload = *job.workload;
  const Accelerator& device = accelerator_of(*job.cluster);
  if (generates(workload)) {
    if (trains(workload) && workload.rl.staleness == 0 && device_count(*job.cluster) > 1)
      ideas.push_back({"Generating one step ahead, which changes what is learned,",
                       {"workload.rl.staleness", 1}});
    if (!trains(workload) && !workload.generation.precision &&
        job.stack.precision != Precision::fp8 && peak_of(device, Precision::fp8))
      ideas.push_back({"fp8 weights", {"workload.generation.precision", "fp8"}});
    return;
  }
  if (job.stack.precision == Precision::bf16 && workload.model.layer_stack != nullptr &&
      workload.finetune.method == FinetuneMethod::full && peak_of(device, Precision::fp8))
    ideas.push_back({"fp8", {"workload.precision", "fp8"}});
  if (workload.finetune.method == FinetuneMethod::qlora)
    ideas.push_back({"LoRA", {"workload.finetune.method", "lora"}});
  if (could_use_liger(job)) ideas.push_back({"Liger's kernels", with_liger()});
  if (!job.stack.compiled && device.kind == DeviceKind::gpu)
    ideas.push_back({"Compiling", {"workload.software.compiled", true}});
  if (job.strategy.gradient_precision != Precision::fp32 || replica_count(job.strategy) == 1)
    return;
  const std::string type =
      peak_of(device, Precision::bf16) && job.stack.precision != Precision::fp16 ? "bf16" : "fp16";
  ideas.push_back({type + " gradients", {"strategy.gradient_precision", type}});
}

/// The provider's machine with the same devices and the fastest NICs, and reducers.
void add_networks(const Job& job, const Scenario& scenario, const Catalog& catalog,
                  std::vector<Idea>& ideas) {
  const Cluster& cluster = *job.cluster;
  if (cluster.pools.size() > 1 || kind_of(cluster) != DeviceKind::gpu || node_count(cluster) == 1 ||
      cluster.servers || cluster.sites)
    return;
  const Machine& own = cluster.pools.front().machine;
  const Machine* fastest = &own;
  for (const Machine& other : catalog.machines.entries()) {
    const bool is_alike = !own.provider.empty() && other.provider == own.provider &&
                          !other.retired && other.accelerator &&
                          other.accelerator->name == own.accelerator->name &&
                          other.devices == own.devices;
    if (is_alike && other.nics && own.nics && other.nics->total() > fastest->nics->total())
      fastest = &other;
  }
  if (fastest != &own)
    ideas.push_back({"A faster network", {"cluster.machine", flow_text(fastest->name)}});
  if (generates(*job.workload) || validate_for_vertex(cluster, *job.workload, catalog) ||
      (cluster.platform && !scenario.describes_strategy))
    return;
  const Count reducers = usual_servers(cluster, catalog).nodes;
  Change change = cluster.platform ? Change() : Change("cluster.platform", "vertex");
  if (scenario.describes_strategy)
    change = change + Change("strategy.sync", "reduction_server") +
             Change("cluster.servers.nodes", reducers);
  ideas.push_back(
      {fmt::format("{} reducers{}", reducers, cluster.platform ? "" : " on Vertex AI"), change});
}

/// Whether software sets the strategy up, and not only launches it.
bool is_exported(const Result& plan) {
  return std::ranges::any_of(all_of<Target>(), [&](Target target) {
    return is_current_software(target) && runs_with(plan, target);
  });
}

}  // namespace

std::vector<Suggestion> suggestions_for(const Result& plan, const Scenario& scenario,
                                        Objective objective, const Solver& solve,
                                        const Context& context) {
  constexpr double kLeastSaving = 0.05;
  std::vector<Idea> ideas;
  // Other software would only seem faster for being less like what was measured.
  if (!plan.is_unexplained()) add_software(plan.job, ideas);
  if (scenario.cluster) add_networks(plan.job, scenario, context.catalog, ideas);
  if (scenario.cluster && scenario.cluster->sites && plan.job.strategy.sync != Sync::diloco)
    ideas.push_back(
        {"DiLoCo, which changes how the model converges,", {"strategy.sync", "diloco"}});
  // Without the length of the run, preemptions cannot be counted.
  if (plan.job.cluster->pricing != Pricing::spot && plan.whole_run &&
      plan.price > DollarsPerSecond{})
    ideas.push_back(
        {"Spot machines", {scenario.cluster ? "cluster.pricing" : "limits.pricing", "spot"}});

  std::vector<std::optional<Result>> outcomes(ideas.size());
  context.host.for_each(ideas.size(), [&](std::size_t index) {
    outcomes[index] = outcome_of(ideas[index].change, scenario, solve, context.catalog);
  });
  std::vector<Suggestion> found;
  for (std::size_t index = 0; index < ideas.size(); ++index) {
    const std::optional<Result>& result = outcomes[index];
    if (!result || result->memory.fit() > plan.memory.fit() ||
        result->runs_with.empty() != plan.runs_with.empty() ||
        (is_exported(plan) && !is_exported(*result) && island_count(result->job) == 1) ||
        (plan.price && !result->price))
      continue;
    const auto gain_by = [&](Objective its) {
      return 1 - measure_of(its, result->time_in_all(),
                            plan.price ? result->cost_in_all() : std::nullopt) /
                     measure_of(its, plan.time_in_all(), plan.cost_in_all());
    };
    // Spot prices are a way to pay less for the same, and many other machines have them too.
    const bool is_spot = result->job.cluster->pricing != plan.job.cluster->pricing;
    if (is_spot &&
        accelerator_of(*result->job.cluster).name != accelerator_of(*plan.job.cluster).name)
      continue;
    const Objective saves =
        is_spot || gain_by(Objective::cost) > gain_by(Objective::time) + kLeastSaving
            ? Objective::cost
            : Objective::time;
    if (gain_by(saves) > kLeastSaving && (scenario.cluster || gain_by(objective) > kLeastSaving))
      found.push_back({ideas[index].what, ideas[index].change, saves, gain_by(saves), *result});
  }
  std::ranges::stable_sort(found, {},
                           [](const Suggestion& its) { return std::pair(its.saves, -its.gain); });
  return found;
}

}  // namespace rehearse
