#include "tools/analysis/measured/similarity.hpp"

#include <algorithm>
#include <cmath>

#include <boost/container_hash/hash.hpp>

#include "models/training/cost/stages.hpp"

namespace rehearse {
namespace {

// Standard deviations of the error of each part of a step, and of a plan as a whole. These and the
// weights below minimise the error on a study's other runs, over all studies.
constexpr double kOperatorError = 0.09;
constexpr double kTrafficError = 0.6;
constexpr double kRestError = 0.6;
constexpr double kPlanError = 0.11;
constexpr double kFarOffError = 3;

struct FeatureWeights {
  double operators = 0;
  double plan = 0;
  double traffic = 0;
};

template <class... Values>
JobFeature category(FeatureWeights weights, const Values&... values) {
  std::size_t hash = 0;
  (boost::hash_combine(hash, values), ...);
  return {static_cast<double>(hash % (1ULL << 52U)), true, weights.operators, weights.plan,
          weights.traffic};
}

JobFeature amount(FeatureWeights weights, double value) {
  return {value, false, weights.operators, weights.plan, weights.traffic};
}

JobFeature doublings(FeatureWeights weights, double value) {
  return amount(weights, std::log2(std::max(value, 1e-9)));
}

double distance(const JobFeatures& a, const JobFeatures& b, double JobFeature::*weight) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i].value != b[i].value)
      sum += a[i].*weight * (a[i].is_category ? 1 : std::abs(a[i].value - b[i].value));
  }
  return sum;
}

double share_of(const Result& result, std::initializer_list<TimeCategory> categories) {
  Seconds sum;
  for (const TimeCategory its : categories) sum += result.breakdown[its];
  return sum / result.step_time;
}

}  // namespace

WorkFeatures::WorkFeatures(const Job& job) {
  const Workload& workload = *job.workload;
  const SoftwareStack& stack = job.stack;
  const Machine& machine = job.cluster->pools.front().machine;
  const ModelFacts facts = facts_of(workload);
  const Generation& asked = workload.generation;
  flops = facts.flops_per_sample;
  samples = {filled_length(workload), workload.packing,
             experts_of(workload.model) != nullptr && workload.routing == Routing::even};
  features = {
      category({.operators = 0.6, .traffic = 0.2}, machine.accelerator->name, machine.device_share),
      category({.operators = 0.85, .traffic = 1.3}, stack.framework->name,
               stack.framework->library),
      category({.operators = 0.85}, kind_of(workload.model), experts_of(workload.model) != nullptr),
      category({.operators = 0.5}, stack.compiled),
      category({.operators = 0.2}, stack.attention),
      category({.operators = 0.15}, stack.precision),
      category({.operators = 0.15}, stack.fused_kernels, stack.loss, stack.tuned, workload.year,
               workload.optimizer, stack.weights, stack.fp8_weights, stack.bf16_moments),
      category({.operators = 0.15}, workload.finetune.method, workload.task),
      category({.operators = 0.1}, asked.engine, asked.prompt_len, asked.response_len,
               asked.longest_response(), asked.samples_per_prompt,
               asked.precision.value_or(stack.precision),
               asked.kv_precision.value_or(stack.precision), asked.cuda_graphs,
               asked.tool_time.count(), workload.rl.updates, workload.rl.reference_model,
               workload.rl.staleness, workload.rl.reward_time.count()),
      category({.operators = 0.03}, facts.parameters, facts.trainable_parameters),
      doublings({.operators = 0.035}, facts.parameters),
      doublings({.operators = 0.05}, workload.seq_len)};
}

PlanFeatures::PlanFeatures(const Job& job) {
  const Strategy& s = job.strategy;
  const Cluster& cluster = *job.cluster;
  const Machine& machine = cluster.pools.front().machine;
  const Nics nics = node_count(cluster) > 1 ? machine.nics.value_or(Nics{}) : Nics{};
  const bool has_replicas = replica_count(s) > 1 || (experts_of(job.workload->model) != nullptr &&
                                                     expert_replica_count(s) > 1);
  const Sharding sharding = has_replicas ? s.sharding : Sharding::none;
  const PipelineShape shape = pipeline_shape(job);
  const EngineStrategy engine = s.generation.value_or(EngineStrategy{});
  const Fabric fabric = cluster.fabric.value_or(Fabric{});
  layout = {
      category({.traffic = 0.2}, nics.total().count(), nics.transport,
               machine.devices > 1 ? machine.interconnect.bandwidth.count() : 0),
      category({.traffic = 0.7}, effective_sync(job), s.sync_steps.value_or(1),
               site_count(cluster)),
      category({.traffic = 0.2}, fabric.oversubscription, fabric.core_oversubscription,
               fabric.routing.value_or(FabricRouting::adaptive), fabric.queue_pairs,
               fabric.placement),
      category({.plan = 0.035, .traffic = 0.3}, sharding),
      category({.plan = 0.1, .traffic = 0.8}, s.expert > 1 ? s.expert_dispatch : ExpertDispatch{}),
      category({.plan = 0.15}, s.recompute),
      category({.plan = 0.3}, engine_devices(s), engine.tensor.value_or(1),
               engine.expert.value_or(1), engine.memory.value_or(0),
               engine.max_sequences.value_or(0)),
      category({.plan = 0.08}, s.offload.values, s.embeddings),
      category({.plan = 0.2}, shape.schedule->name, shape.chunks > 1),
      category({.plan = 0.1}, has_replicas && !s.overlap_gradients,
               s.tensor > 1 && s.overlap_tensor, s.tensor > 1 && s.sequence_parallel,
               overlaps_experts(s)),
      doublings({.plan = 0.015, .traffic = 0.1}, device_count(cluster)),
      doublings({.plan = 0.2, .traffic = 1.2}, s.tensor),
      doublings({.plan = 0.65, .traffic = 0.65}, s.pipeline),
      doublings({.plan = 0.3}, s.context),
      doublings({.plan = 0.4, .traffic = 0.3}, s.expert),
      category({}, machine.devices, device_memory(machine).value_or(Bytes{}).count(),
               sharding != Sharding::none ? s.shard_group : 1, s.recompute_layers.value_or(-1),
               s.expert > 1 ? s.expert_tensor : 1,
               s.pipeline > 1 ? layers_per_chunk(job) : std::vector<Count>{},
               s.pipeline_flushes.value_or(1), s.order, s.gradient_precision, s.batch_shares,
               cluster.pools.size())};
  batching = {doublings({.plan = 0.03}, shape.micro_batches),
              doublings({.plan = 0.055}, s.micro_batch)};
}

SimulatedJob::SimulatedJob(const Result& result)
    : work(result.job),
      plan(result.job),
      operators(share_of(result,
                         {TimeCategory::compute, TimeCategory::recompute, TimeCategory::bubble,
                          TimeCategory::generation, TimeCategory::tail, TimeCategory::log_probs})),
      traffic(share_of(result, {TimeCategory::tensor_comm, TimeCategory::data_comm,
                                TimeCategory::pipeline_comm, TimeCategory::context_comm,
                                TimeCategory::expert_comm, TimeCategory::embedding_comm})),
      rest(share_of(result,
                    {TimeCategory::optimizer, TimeCategory::host, TimeCategory::input,
                     TimeCategory::offload, TimeCategory::weight_sync, TimeCategory::rewards})) {
  const MemoryReport& memory = result.memory;
  timing = {
      doublings({.plan = 0.17}, result.mfu()),
      doublings({.plan = 0.1}, result.step_time.count() / micro_batch_count(result.job)),
      amount({.plan = 0.3, .traffic = 1.4}, traffic), amount({.plan = 0.8}, rest),
      amount({.plan = 0.6}, memory.device.capacity ? memory.held() / *memory.device.capacity : 0)};
}

double correlation_of_work(const WorkFeatures& a, const WorkFeatures& b) {
  return std::exp(-distance(a.features, b.features, &JobFeature::in_operators));
}

double operator_covariance(const WorkFeatures& a, const WorkFeatures& b, bool may_be_far_off) {
  return kOperatorError * kOperatorError * correlation_of_work(a, b) +
         (may_be_far_off && a.flops == b.flops ? kFarOffError * kFarOffError : 0);
}

double plan_covariance(const SimulatedJob& a, const SimulatedJob& b) {
  const auto correlation = [&](double JobFeature::*weight) {
    return std::exp(-distance(a.work.features, b.work.features, weight) -
                    distance(a.plan.layout, b.plan.layout, weight) -
                    distance(a.plan.batching, b.plan.batching, weight) -
                    distance(a.timing, b.timing, weight));
  };
  const double work = correlation_of_work(a.work, b.work);
  return kTrafficError * kTrafficError * a.traffic * b.traffic *
             correlation(&JobFeature::in_traffic) +
         kRestError * kRestError * a.rest * b.rest * std::pow(work, 0.2) +
         kPlanError * kPlanError * work * correlation(&JobFeature::in_plan);
}

}  // namespace rehearse
