#include "models/generation/engine.hpp"

#include <cmath>
#include <numeric>

#include "models/collective/folded_cluster.hpp"

namespace rehearse {
namespace {

/// Those of one pass, whose logits are held in fp32 and sorted.
constexpr double kSampledAtOnce = 256;

SoftwareStack engine_stack(const Job& job) {
  static const FrameworkProfile kProfile = [] {
    FrameworkProfile profile;
    profile.fitted_as = profile.host_fitted_as = "other";
    return profile;
  }();
  // Inference kernels are the best tuned that there are, once the hardware is no longer new.
  return {
      .precision = job.workload->generation.precision.value_or(job.stack.precision),
      .framework = &kProfile,
      .attention = std::max(accelerator_of(*job.cluster).best_attention, AttentionKernel::flash1),
      .compiled = true,
      .tuned = !job.stack.young,
      .young = job.stack.young,
      .runs_graphs = true};
}

/// Each token is a sample. Attention to earlier tokens is left to the cache.
Workload token_by_token(const Job& job) {
  Workload workload = *job.workload;
  workload.task = Task::language_modeling;
  workload.seq_len = 1;
  workload.mean_seq_len.reset();
  workload.tuned = true;
  workload.finetune.dropout = 0;
  if (job.stack.framework->merges_adapters) {
    workload.finetune.targets = {};
    if (workload.finetune.method == FinetuneMethod::lora)
      workload.finetune.method = FinetuneMethod::full;
  }
  return workload;
}

/// As an engine runs it: in one kernel, which reads only the experts that have a token.
Operator for_inference(Operator op, double active_share, Bytes width) {
  op.launches = op.kind == OperatorKind::fused_attention ? 3 : std::min(op.launches, 1.0);
  op.stalls = 0;
  if (op.kind == OperatorKind::fused_attention) return {.name = op.name, .launches = op.launches};
  if (op.kind != OperatorKind::linear) return op;
  MatrixShape& shape = op.shape;
  if (op.group == ParameterGroup::expert) {
    const double rows = shape.batch * shape.rows;
    shape.batch = std::max(1.0, shape.batch * active_share);
    shape.rows = rows / shape.batch;
  }
  shape.rows = std::max(1.0, shape.rows);
  const Operator plain = matmul(op.name, op.kind, shape, width);
  op.flops = plain.flops;
  op.moved = plain.moved;
  if (op.in_fp8)
    op.moved -= shape.batch * shape.columns * shape.depth * (width - width_of(Precision::fp8));
  return op;
}

/// One collective among the first devices of a cluster.
class GroupTimer {
 public:
  GroupTimer(const Cluster& cluster, Count devices, Operation operation,
             const Coefficients& coefficients)
      : operation_(operation) {
    if (devices == 1) return;
    const Network network(std::make_shared<const Cluster>(first_devices(cluster, devices)),
                          coefficients);
    Group group{std::vector<Count>(devices)};
    std::iota(group.members.begin(), group.members.end(), 0);
    folded_.emplace(
        network, Period{network.devices(), network.devices()},
        std::vector{ProcessGroups{{operation}, {group}}},
        [](Count /*device*/) { return sim::Colour{0}; }, TransferOptions{}, coefficients, true);
    // Within a domain, engines have kernels of their own for small buffers.
    if (network.domain_of(devices - 1) == 0 &&
        !cluster.pools.front().machine.interconnect.goes_through_host())
      saved_ = idle_time(Bytes{1}) * (1 - coefficients("engine.latency"));
  }

  [[nodiscard]] Seconds time(const Volume& volume) const {
    if (!folded_ || volume.calls == 0) return {};
    return (idle_time(volume.bytes / volume.calls) - saved_) * volume.calls;
  }

 private:
  [[nodiscard]] Seconds idle_time(Bytes bytes) const {
    return folded_->choose(0, {operation_, bytes}).idle_time;
  }

  Operation operation_;
  std::optional<FoldedCluster> folded_;
  Seconds saved_;
};

}  // namespace

Engine::Engine(const Job& job, EngineDegrees degrees, const Coefficients& c, double slowdown)
    : cache_(job.workload->model.layer_stack->stack, degrees.tensor,
             width_of(job.workload->generation.kv_precision.value_or(
                 job.stack.precision == Precision::fp8 ? Precision::bf16 : job.stack.precision))) {
  const Generation& asked = job.workload->generation;
  const SoftwareStack stack = engine_stack(job);
  const DeviceModel device(job.cluster->pools.front().machine, stack, c,
                           slowdown * (job.workload->tuned ? 1 : c("engine.kernels")));
  const Workload workload = token_by_token(job);
  const GroupTimer sums(*job.cluster, degrees.tensor, Operation::all_reduce, c);
  const GroupTimer dispatch(*job.cluster, degrees.expert > degrees.tensor ? degrees.expert : 1,
                            Operation::all_to_all, c);
  for (std::size_t point = 0; point < layers_.size(); ++point) {
    const Blocks blocks = blocks_of(workload, {.micro_batch = Count{1} << point,
                                               .tensor = degrees.tensor,
                                               .expert = degrees.expert,
                                               .expert_tensor = degrees.devices() / degrees.expert,
                                               .precision = stack.precision,
                                               .fp8_weights = stack.precision == Precision::fp8});
    add_pass(point, blocks, device, workload, degrees);
    for (const Blocks::Run& run : blocks.runs) {
      const auto& traffic = blocks.kinds[run.kind].forward_traffic;
      layers_[point] += (sums.time(traffic[Exchange::tensor_reduce]) +
                         dispatch.time(traffic[Exchange::expert_dispatch])) *
                        run.count;
    }
    if (point > 0) layers_[point] = std::max(layers_[point], layers_[point - 1]);
  }
  const Operator attention{.name = "attention",
                           .kind = OperatorKind::fused_attention,
                           .shape = {32, 8192, 4096, 128},
                           .flops = Flops{1e12}};
  attention_rate_ = per(attention.flops, device.time(attention).forward);
  cache_rate_ = per(kGiB * c("engine.cache_efficiency"), device.stream(kGiB) * slowdown);

  const std::string_view name = name_of(asked.engine);
  const Seconds host = kMicrosecond * host_slowdown(accelerator_of(*job.cluster), c);
  // The schedulers of the other two work a step ahead of the device.
  overlaps_host_ = asked.engine == EngineKind::sglang || asked.engine == EngineKind::tensorrt_llm;
  const double age = workload.year < 2025 && !overlaps_host_ ? c("engine.age") : 1;
  per_iteration_ = host * c("engine.iteration") * age;
  per_sequence_ = host * c("engine.sequence", name) * age;
  if (!asked.cuda_graphs || asked.engine == EngineKind::transformers)
    per_launch_ = host * c("engine.launch", name);
}

void Engine::add_pass(std::size_t point, const Blocks& blocks, const DeviceModel& device,
                      const Workload& workload, EngineDegrees degrees) {
  const Bytes width = working_width(
      workload.generation.precision.value_or(workload.precision.value_or(Precision::bf16)));
  const double tokens = std::exp2(point);
  const Experts* experts = experts_of(workload.model);
  const double active =
      experts == nullptr
          ? 1
          : 1 - std::pow(1 - static_cast<double>(experts->per_token) / experts->count,
                         tokens * degrees.devices() / degrees.tensor);
  launches_ = 0;
  weights_ = workspace_ = {};
  Bytes logits;
  for (const Blocks::Run& run : blocks.runs) {
    const Block& block = blocks.kinds[run.kind];
    logits +=
        block.logits / tokens * degrees.tensor * kSampledAtOnce * 2 * width_of(Precision::fp32);
    for (const Operator& written : block.operators) {
      const Operator op = for_inference(written, active, width);
      (block.logits > 0 ? head_ : layers_)[point] += device.time(op).forward * run.count;
      launches_ += op.launches * run.count;
      weights_ += (op.trainable * (op.in_fp8 ? width_of(Precision::fp8) : width) +
                   op.frozen * op.frozen_width) *
                  run.count;
      if (block.logits == 0)
        workspace_ = std::max(workspace_, 1.5 * op.shape.batch * op.shape.rows *
                                              (op.shape.columns + op.shape.depth) * width);
    }
  }
  workspace_ += logits;
}

Seconds Engine::at(const Curve& curve, double tokens) {
  const double most = std::exp2(curve.size() - 1);
  if (tokens >= most) return curve.back() * (tokens / most);
  if (tokens <= 1) return curve.front();
  const int below = std::ilogb(tokens);
  return curve[below] + (curve[below + 1] - curve[below]) * (std::scalbn(tokens, -below) - 1);
}

BatchCosts Engine::costs() const {
  return {[this](double sequences, Seconds attention) {
            const Seconds device = at(layers_, sequences) + at(head_, sequences) + attention;
            const Seconds pass = std::max(device, per_launch_ * launches_);
            const Seconds host = per_iteration_ + per_sequence_ * sequences;
            return overlaps_host_ ? std::max(pass, host) : pass + host;
          },
          [this](double tokens, double context) {
            return at(layers_, tokens) + tokens * cache_.prefill_flops(context) / attention_rate_;
          },
          [this](double context) {
            return std::max(cache_.read(context) / cache_rate_,
                            cache_.decode_flops(context) / attention_rate_);
          },
          [this](double context) { return cache_.held(context); }};
}

}  // namespace rehearse
