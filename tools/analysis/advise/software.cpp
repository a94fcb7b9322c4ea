#include "tools/analysis/advise/software.hpp"

#include <algorithm>

#include "tools/io/framework/supports.hpp"

namespace rehearse {
namespace {

Target export_of(Library library) {
  const auto targets = all_of<Target>();
  return *std::ranges::find(targets, library, [](Target its) { return library_of(its); });
}

/// A library's users write no pipelines of their own, so only what they ask for goes beyond it.
bool stays_in_library(const Job& job, const StrategyRequest& pinned, const Catalog& catalog) {
  const Library library = job.stack.framework->library;
  if (!has_export(library) ||
      std::max({pinned.tensor, pinned.pipeline, pinned.context, pinned.expert}) > 1)
    return true;
  constexpr std::string_view kPrefix = "strategy.";
  return std::ranges::all_of(
      refusals_of(export_of(library), job, catalog), [&](const ValidationError& its) {
        return !its.key.starts_with(kPrefix) || is_pinned(its.key.substr(kPrefix.size()), pinned);
      });
}

/// The library's own export, on each framework that the scenario allows.
std::vector<Software> software_of(Library library, const Workload& given) {
  std::vector<Software> found;
  for (const std::string& name : frameworks_under(library)) {
    if (given.names_framework && name != framework_of(given).name) continue;
    Workload workload = workload_for(export_of(library), given);
    if (library != library_of(given))
      workload.notes.assume(NoteKind::software,
                            assumed_library(generates(given) ? workload : given));
    set_framework(workload, &framework_named(name));
    found.push_back({std::make_shared<const Workload>(std::move(workload)), export_of(library)});
  }
  return found;
}

}  // namespace

bool Software::runs_on(const std::shared_ptr<const Cluster>& cluster, const Scenario& scenario,
                       const Catalog& catalog) const {
  const SoftwareStack stack = stack_for(*workload, *cluster);
  const Job job{
      workload, cluster, stack,
      with_defaults({.gradient_precision = scenario.strategy.gradient_precision}, stack, *cluster)};
  const auto could_take = [&](Target its) {
    return std::ranges::all_of(refusals_of(its, job, catalog), [](const ValidationError& refusal) {
      return refusal.key.starts_with("strategy.") && refusal.key != "strategy.gradient_precision";
    });
  };
  if (!target) return is_open(framework_of(job)) || job.cluster->torus || could_take(Target::slurm);
  const std::vector<DeviceKind>& usual = support_of(*target, *stack.framework)->usual_on;
  return (!is_unasked || usual.empty() || std::ranges::count(usual, kind_of(*cluster)) > 0) &&
         could_take(*target);
}

bool Software::takes(const Job& job, const Scenario& scenario, const Catalog& catalog) const {
  if (!target)
    return is_open(framework_of(job)) || (!targets_for(job, catalog).empty() &&
                                          stays_in_library(job, scenario.strategy, catalog));
  // Reducers need no change to the program, but only Vertex AI starts them.
  const bool has_reducers = job.strategy.sync == Sync::reduction_server;
  if ((has_reducers || job.cluster->platform) && !refusals_of(Target::vertex, job, catalog).empty())
    return false;
  return std::ranges::all_of(refusals_of(*target, job, catalog), [&](const ValidationError& its) {
    return has_reducers && its.key == "strategy.sync";
  });
}

const Framework* Software::support_on(DeviceKind kind) const {
  const FrameworkProfile& own = *workload->frameworks[kind];
  const Framework* support = target ? support_of(*target, own) : &framework_named(own.name);
  return is_open(*support) ? nullptr : support;
}

bool Software::is_usual_for(const Workload& given, DeviceKind kind) const {
  const FrameworkProfile& own = *workload->frameworks[kind];
  const FrameworkProfile& usual = *given.frameworks[kind];
  return !target ||
         (own.library != Library::none ? own.name == usual.name : builds_on(*target, usual));
}

std::vector<Software> software_for(const Scenario& scenario, OwnCode own_code,
                                   std::optional<Target> target) {
  const Workload& given = *scenario.workload;
  if (own_code >= OwnCode::program || is_open(framework_of(given))) return {{scenario.workload}};
  const DeviceKind kind = scenario.cluster ? kind_of(*scenario.cluster) : DeviceKind::gpu;
  const bool has_chosen = target && !is_launcher(*target);
  if (generates(given)) {
    std::vector<Software> found;
    for (const Library library : {Library::verl, Library::transformers}) {
      if (given.library.value_or(library) == library &&
          (!has_chosen || library_of(*target) == library))
        std::ranges::move(software_of(library, given), std::back_inserter(found));
    }
    return found;
  }
  // To name the framework that a library runs on is not to leave the library.
  const StrategyRequest& pinned = scenario.strategy;
  const bool splits = std::max({pinned.tensor, pinned.pipeline, pinned.context, pinned.expert}) > 1;
  const Library library = given.library || splits || kind == DeviceKind::tpu
                              ? given.frameworks[kind]->library
                              : usual_library(given);
  std::vector<Software> found;
  if (library != Library::none && (!has_chosen || library_of(*target) != Library::none))
    found = software_of(library, given);
  // Beside an assumed library, only software competes that starts from the same checkpoints.
  const bool has_library = !found.empty();
  if (has_library && (has_chosen || given.library)) return found;
  const FrameworkProfile& usual = *given.frameworks[kind];
  for (const Target each : all_of<Target>()) {
    if (has_chosen ? each != target
                   : !is_current_software(each) || library_of(each) != Library::none)
      continue;
    const Framework& support = *support_of(each, usual);
    const bool shares_pools = wraps_any_model(each) && support.unlike_machines &&
                              scenario.cluster && scenario.cluster->pools.size() > 1;
    if (has_library && support.families.empty() && !shares_pools) continue;
    const bool competes = given.names_framework ? builds_on(each, usual)
                                                : has_chosen || own_code == OwnCode::model ||
                                                      support.has_models[kind_of(given.model)];
    if (competes)
      found.push_back({std::make_shared<const Workload>(workload_for(each, given)), each,
                       !given.names_framework && !has_chosen && own_code == OwnCode::none});
  }
  return found;
}

Port port_to(const Cluster& cluster, const Workload& workload) {
  const Accelerator& device = accelerator_of(cluster);
  if (device.kind == DeviceKind::tpu)
    return framework_of(workload).devices[DeviceKind::tpu] ? Port::none : Port::xla;
  if (device.kind == DeviceKind::cpu)
    return std::ranges::count(workload.needs, Need::custom_ops) > 0 ? Port::cpu : Port::none;
  return needs_rocm(device) ? Port::rocm : device.arm_host ? Port::arm : Port::none;
}

}  // namespace rehearse
