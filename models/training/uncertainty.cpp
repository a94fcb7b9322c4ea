#include "models/training/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rehearse {
namespace {

double value_or_zero(const Coefficients& coefficients, const std::string& name) {
  return coefficients.find(name).value_or(0);
}

}  // namespace

std::vector<JobProperty> properties_of(const Job& job) {
  const Cluster& cluster = *job.cluster;
  const Machine& machine = cluster.pools.front().machine;
  const Accelerator& device = *machine.accelerator;
  const Strategy& strategy = job.strategy;
  const Model& model = job.workload->model;
  std::vector<JobProperty> properties;
  const auto add = [&](bool has, std::string_view name, double weight) {
    if (has) properties.push_back({std::string(name), weight});
  };
  add(true, name_of(device.kind), device.kind == DeviceKind::cpu ? 12 : 3);
  add(!device.architecture.empty(), device.architecture, 2);
  add(true, device.name, 0.5);
  add(!device.provenance.built_in, "custom hardware", 2);
  add(true, job.stack.framework->fitted_as, 1);
  add(job.stack.framework->library != Library::none, name_of(job.stack.framework->library), 1);
  add(job.workload->task != Task::language_modeling, name_of(job.workload->task), 1);
  add(generates(*job.workload), "engine " + std::string(name_of(job.workload->generation.engine)),
      2);
  add(job.workload->mean_seq_len.has_value(), "unequal lengths", 2);
  add(true, kModelKinds[model.layer_stack ? 0 : model.shape.index()], 3);
  if (model.layer_stack) {
    for (const std::string_view layer : special_layers(*model.layer_stack)) add(true, layer, 3);
  }
  add(job.stack.precision == Precision::fp8 || job.stack.precision == Precision::fp64,
      name_of(job.stack.precision), 1);
  add(experts_of(model) != nullptr, "experts", 2);
  add(job.workload->finetune.method != FinetuneMethod::full, name_of(job.workload->finetune.method),
      1.5);
  add(machine.devices > 1 && !cluster.torus, name_of(machine.interconnect.kind), 1);
  if (device_count(cluster) > scale_up_domain_size(cluster, cluster.pools.front()) &&
      machine.nics) {
    add(true, name_of(machine.nics->transport), 1);
  }
  add(strategy.sync != Sync::all_reduce, name_of(strategy.sync), 6);
  add(pipeline_shape(job).defers_weight_gradients(), name_of(strategy.schedule), 0.5);
  add(strategy.embeddings == Embeddings::host, "host tables", 6);
  add(strategy.context > 1, "context", 1);
  for (const Offload part : all_of<Offload>())
    add(strategy.offload[part], "offloaded " + std::string(name_of(part)), 2);
  add(cluster.network || cluster.pools.size() > 1 || !cluster.faults.empty(), "uneven cluster", 1);
  // It widens no range, but keeps that of a calibration to jobs of a like size.
  Count scale = 8;
  while (scale < device_count(cluster)) scale *= 8;
  add(true, "scale " + std::to_string(scale), 0);
  return properties;
}

double doubt_about(const Job& job, const Breakdown& breakdown, const Coefficients& coefficients) {
  // No number of studies tells how well this job's own software is tuned.
  const SoftwareStack& stack = job.stack;
  double variance = 1 + (stack.tuned ? 0 : 0.5) + (stack.young ? 2 : 0) +
                    (stack.framework->fitted_as == "other" ? 1 : 0);
  for (const JobProperty& property : properties_of(job)) {
    variance +=
        property.weight / std::pow(1 + value_or_zero(coefficients, evidence_key(property)), 2);
  }
  const Seconds step = std::accumulate(breakdown.values.begin(), breakdown.values.end(), Seconds{});
  const Seconds steady = breakdown[TimeCategory::compute] + breakdown[TimeCategory::recompute] +
                         breakdown[TimeCategory::bubble] + breakdown[TimeCategory::input];
  return std::sqrt(variance) * (2 - steady / step);
}

TimeRange range_of(const Job& job, const Breakdown& breakdown, const Coefficients& coefficients) {
  // A profile without runs, as format version 1 has it, stores the range of what it covers.
  const bool calibrated = std::ranges::all_of(properties_of(job), [&](const JobProperty& property) {
    return value_or_zero(coefficients, calibrated_key(property)) > 0;
  });
  if (calibrated && !coefficients.is_outdated()) {
    const double factor = std::exp(coefficients("range.calibrated"));
    return {factor, factor};
  }
  const double doubt = doubt_about(job, breakdown, coefficients);
  const std::string_view kind = generates(*job.workload) ? "generation" : "";
  return {std::exp(coefficients("range.below", kind) * doubt),
          std::exp(coefficients("range.above", kind) * doubt)};
}

}  // namespace rehearse
