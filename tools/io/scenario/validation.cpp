#include "tools/io/scenario/validation.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "models/collective/algorithms.hpp"
#include "tools/io/scenario/generation_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using Finding = std::optional<ValidationError>;

Finding error(std::string key, std::string message, std::string help) {
  return ValidationError{std::move(key), std::move(message), std::move(help)};
}

std::string use_a_divisor_of(Count number) {
  std::vector<Count> divisors = divisors_of(number);
  if (divisors.size() > 12) divisors.resize(12);
  return fmt::format("use a divisor of {}, such as {}", number, fmt::join(divisors, ", "));
}

Finding check_device(const Workload& workload, const SoftwareStack& stack,
                     const Accelerator& device) {
  if (!peak_of(device, stack.precision)) {
    std::vector<std::string_view> supported;
    for (const Precision precision : all_of<Precision>()) {
      if (peak_of(device, precision)) supported.push_back(name_of(precision));
    }
    return error("workload.precision",
                 fmt::format("{} has no {} arithmetic", device.name, name_of(stack.precision)),
                 fmt::format("use other hardware, or one of {}", fmt::join(supported, ", ")));
  }
  if (const auto own = workload.generation.precision; own && !peak_of(device, *own))
    return error("workload.generation.precision",
                 fmt::format("{} has no {} arithmetic", device.name, name_of(*own)),
                 "use other hardware, or remove it");
  const bool fused = stack.attention != AttentionKernel::unfused;
  if (fused && workload.model.layer_stack != nullptr &&
      std::min(stack.attention, AttentionKernel::flash2) > device.best_attention) {
    return error("workload.software.attention",
                 fmt::format("{} cannot run {} attention", device.name, name_of(stack.attention)),
                 fmt::format("use `attention: {}`", name_of(device.best_attention)));
  }
  if (workload.library.value_or(Library::none) != Library::none &&
      stack.framework->library == Library::none) {
    return error("workload.software.library",
                 fmt::format("{} does not run on {}, the usual framework of {}",
                             name_of(*workload.library), stack.framework->name, device.name),
                 "use GPUs, add `framework: pytorch`, or remove `library`");
  }
  if (device.kind == DeviceKind::tpu && !workload.needs.empty()) {
    return error("workload.needs",
                 workload.needs.front() == Need::custom_ops
                     ? "the workload needs custom_ops, and a TPU runs no CUDA or C++ kernels"
                     : "the workload needs dynamic_shapes, and a TPU compiles anew for each shape",
                 "use GPUs or CPUs");
  }
  return std::nullopt;
}

Finding check_shares(const Job& job) {
  const Strategy& s = job.strategy;
  const std::vector<Pool>& pools = job.cluster->pools;
  const auto refuse = [](std::string message, std::string help) {
    return error("strategy.batch_shares", std::move(message), std::move(help));
  };
  if (s.batch_shares.size() != pools.size())
    return refuse(fmt::format("the list has {} for {}", plural(std::ssize(s.batch_shares), "share"),
                              plural(std::ssize(pools), "pool")),
                  "give one for each of `cluster.pools`");
  if (s.order != kDataOutermost && (s.pipeline > 1 || s.order != all_of<Axis>()))
    return refuse("unequal shares need each replica within one pool", "remove `order`");
  if (s.pipeline_flushes > 1 || shards_tables(s) || s.sync == Sync::diloco)
    return refuse("unequal shares are not modelled with several flushes, sharded tables or DiLoCo",
                  "remove `batch_shares`");
  // These groups meet in every pass, so that their members need as many passes.
  const Count shards = effective_sharding(s) >= Sharding::gradients ? s.shard_group * s.tensor : 1;
  const Count together =
      std::lcm(std::lcm(shards, s.expert * s.expert_tensor), s.tensor * s.context) * s.pipeline;
  Count sum = 0;
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    const Count devices = pools[pool].nodes * pools[pool].machine.devices;
    if (devices % together != 0)
      return refuse(
          fmt::format(
              "{} devices work on each micro-batch together, and do not divide the {} of pool {}",
              together, devices, pool + 1),
          shards > 1 ? "use a `shard_group` that divides every pool, or `sharding: optimizer`"
                     : "use degrees that divide every pool");
    if (s.batch_shares[pool] % s.micro_batch != 0)
      return error("strategy.micro_batch",
                   fmt::format("micro_batch {} does not divide the share of {}", s.micro_batch,
                               s.batch_shares[pool]),
                   use_a_divisor_of(largest_micro_batch(job)));
    sum += devices / devices_per_replica(s) * s.batch_shares[pool];
  }
  if (sum == job.workload->global_batch) return std::nullopt;
  return refuse(fmt::format("over all replicas the shares add up to {}, and global_batch is {}",
                            sum, job.workload->global_batch),
                "each is the samples of one replica in its pool; without `strategy`, `rehearse "
                "advise` chooses them");
}

Finding check_degrees(const Job& job) {
  const Strategy& s = job.strategy;
  const Count devices = training_devices(job);
  const Count model_parallel = s.tensor * s.pipeline * s.context;
  if (devices % model_parallel != 0 || s.data != devices / model_parallel) {
    const bool divides = devices % model_parallel == 0;
    return error(divides        ? "strategy.data"
                 : s.tensor > 1 ? "strategy.tensor"
                                : (s.pipeline > 1 ? "strategy.pipeline" : "strategy.context"),
                 fmt::format("data {} x tensor {} x pipeline {} x context {} is {:.0f}, but the "
                             "cluster has {} devices",
                             s.data, s.tensor, s.pipeline, s.context,
                             static_cast<double>(s.data) * model_parallel, devices),
                 divides ? fmt::format("use `data: {}`, or leave it out", devices / model_parallel)
                         : fmt::format("make tensor x pipeline x context divide {}", devices));
  }
  if (replica_count(s) % s.shard_group != 0 && s.sync != Sync::diloco) {
    return error("strategy.shard_group",
                 fmt::format("shard_group {} does not divide data x context, which is {}",
                             s.shard_group, replica_count(s)),
                 use_a_divisor_of(replica_count(s)));
  }
  if (!s.batch_shares.empty()) return check_shares(job);
  const Count batch = update_batch(*job.workload);
  const Count unit = s.data * s.micro_batch;
  if (generates(*job.workload) && batch % s.data != 0)
    return error(
        "workload.global_batch",
        fmt::format("the {} responses of an update are no multiple of {} replicas", batch, s.data),
        "change `global_batch` or `rl.updates`, or use fewer replicas");
  if (batch % s.data != 0) {
    const Count below = std::max(batch / unit, Count{1}) * unit;
    return error("workload.global_batch",
                 fmt::format("global_batch {} is not a multiple of {} replicas", batch, s.data),
                 fmt::format("use {} or {}, or fewer replicas", below, below + unit));
  }
  if (batch % unit != 0) {
    return error("strategy.micro_batch",
                 fmt::format("micro_batch {} does not divide the {} samples of each replica",
                             s.micro_batch, batch / s.data),
                 use_a_divisor_of(batch / s.data));
  }
  if (const Count flushes = pipeline_shape(job).flushes; batch / unit % flushes != 0) {
    return error("strategy.pipeline_flushes",
                 fmt::format("pipeline_flushes {} does not divide the {} micro-batches of a step",
                             flushes, batch / unit),
                 use_a_divisor_of(batch / unit));
  }
  return std::nullopt;
}

Finding check_model_split(const Job& job) {
  const Strategy& s = job.strategy;
  const auto& model = job.workload->model.layer_stack;
  if (const Count heads = model && s.tensor > 1 ? splittable_heads(*model) : 0;
      heads % s.tensor != 0) {
    return error("strategy.tensor",
                 fmt::format("tensor {} does not divide the {} heads", s.tensor, heads),
                 use_a_divisor_of(heads));
  }
  const Count length = context_length(*job.workload);
  if (s.context > 1 && (!model || model->stack.patches)) {
    return error(
        "strategy.context",
        model ? "an image's patches are not split" : "only a transformer has a sequence to split",
        "remove `context`");
  }
  if (length % s.context != 0) {
    return error(
        "strategy.context",
        fmt::format("context {} does not divide {} {}", s.context,
                    has_tokens(job.workload->model) ? "seq_len" : "the sequence of", length),
        use_a_divisor_of(length));
  }
  if (shards_tables(s) && job.workload->model.recommender() == nullptr) {
    return error("strategy.embeddings", "only a recommender has tables to shard",
                 "remove `embeddings`");
  }
  if (s.embeddings == Embeddings::host && kind_of(*job.cluster) != DeviceKind::gpu) {
    return error("strategy.embeddings", "tables in host memory are modelled for GPUs alone",
                 "use `embeddings: sharded`");
  }
  return std::nullopt;
}

Finding check_experts(const Job& job) {
  const Strategy& s = job.strategy;
  const Experts* experts = experts_of(job.workload->model);
  if (experts == nullptr) {
    if (s.expert == 1 && s.expert_tensor == s.tensor) return std::nullopt;
    const char* key = s.expert > 1 ? "expert" : "expert_tensor";
    return error(fmt::format("strategy.{}", key), "the model has no experts",
                 fmt::format("remove `{}`", key));
  }
  if (experts->count % s.expert != 0) {
    return error("strategy.expert",
                 fmt::format("expert {} does not divide the {} experts", s.expert, experts->count),
                 use_a_divisor_of(experts->count));
  }
  const Count stage = replica_count(s) * s.tensor;
  if (stage % (s.expert * s.expert_tensor) != 0) {
    return error(
        "strategy.expert",
        fmt::format("expert {} x expert_tensor {} does not divide the {} devices of a stage",
                    s.expert, s.expert_tensor, stage),
        "lower `expert` or `expert_tensor`");
  }
  return std::nullopt;
}

Finding check_pipeline(const Job& job) {
  const Strategy& s = job.strategy;
  const Count layers = layer_count(job.workload->model);
  const Count chunks = s.pipeline * s.virtual_stages;
  const Count own = s.schedule->chunks;
  if (own != kAnyChunks && s.virtual_stages != own) {
    return error("strategy.virtual_stages",
                 fmt::format("the {} schedule has {} a stage", name_of(s.schedule),
                             own == 1 ? "one chunk" : plural(own, "chunk")),
                 "use `schedule: interleaved`, or remove `virtual_stages`");
  }
  // The embedding and the output layer can each fill a chunk of their own.
  if (chunks > layers + 2 || (s.pipeline > layers && s.layers_per_stage.empty())) {
    return error(s.pipeline > layers ? "strategy.pipeline" : "strategy.virtual_stages",
                 fmt::format("{} stages of {} chunks are too many for {} layers", s.pipeline,
                             s.virtual_stages, layers),
                 fmt::format("keep pipeline x virtual_stages at {} or less", layers));
  }
  if (s.layers_per_stage.empty()) return std::nullopt;
  const auto entries = static_cast<Count>(s.layers_per_stage.size());
  if (entries != s.pipeline && entries != chunks) {
    return error("strategy.layers_per_stage",
                 fmt::format("the list has {} counts for {} stages", entries, s.pipeline),
                 fmt::format("give one for each stage, or for each of the {} chunks", chunks));
  }
  const Count sum = std::reduce(s.layers_per_stage.begin(), s.layers_per_stage.end());
  if (sum != layers) {
    return error("strategy.layers_per_stage",
                 fmt::format("the counts add up to {}, but the model has {} layers", sum, layers),
                 fmt::format("make them add up to {}", layers));
  }
  return std::nullopt;
}

Finding check_diloco(const Job& job) {
  const Strategy& s = job.strategy;
  if (s.sync != Sync::diloco) return std::nullopt;
  const Count sites = site_count(*job.cluster);
  if (sites == 1)
    return error("strategy.sync",
                 "diloco averages the weights of several equal `sites`, and the cluster has none",
                 "add `sites: {count: 2, bandwidth: 10 Gbit/s, latency: 20 ms}` to `cluster`");
  const bool keeps_replicas =
      s.order == kDataOutermost || (s.pipeline == 1 && s.order == all_of<Axis>());
  bool are_equal = true;
  for (Count site = 1; site < sites; ++site)
    are_equal =
        are_equal && device_count(*job.cluster) * site ==
                         first_device_of(*job.cluster, site * nodes_per_site(*job.cluster)) * sites;
  if (s.data % sites != 0 || !keeps_replicas || shards_tables(s) || !are_equal)
    return error("strategy.sync", "diloco needs as many whole replicas in each site",
                 "make tensor x pipeline x context divide a site's devices, and remove `order`");
  const Count replicas = replica_count(s) / sites;
  if (replicas % s.shard_group != 0)
    return error("strategy.shard_group",
                 fmt::format("shard_group {} does not divide the {} replicas of a site",
                             s.shard_group, replicas),
                 use_a_divisor_of(replicas));
  if (replicas * s.tensor % (s.expert * s.expert_tensor) != 0)
    return error("strategy.expert", "diloco needs all experts in each site", "lower `expert`");
  return std::nullopt;
}

Finding check_servers(const Job& job) {
  const Strategy& s = job.strategy;
  if (!uses_servers(s.sync)) return std::nullopt;
  const auto refuse = [&](const char* key, const char* category, const char* help) {
    return error(key, fmt::format("{} {}", name_of(s.sync), category), help);
  };
  const bool gpus = accelerator_of(job.cluster->pools.front()).kind == DeviceKind::gpu;
  if (job.cluster->torus || (s.sync == Sync::reduction_server && !gpus)) {
    return refuse("strategy.sync",
                  job.cluster->torus ? "is not for TPUs, which reduce over their own links"
                                     : "plugs into NCCL, which only GPUs use",
                  "use `sync: all_reduce`");
  }
  if (!job.cluster->servers) {
    return refuse("strategy.sync", "needs servers, and the cluster has none",
                  "add `servers: {machine: n1-highcpu-16, nodes: 4}` to `cluster`");
  }
  if (s.sharding != Sharding::none) {
    return refuse("strategy.sharding", "sums whole gradients, so it cannot serve sharded state",
                  "use `sharding: none`, or `sync: all_reduce`");
  }
  if (s.sync == Sync::parameter_server && s.offload[Offload::optimizer]) {
    return refuse("strategy.offload", "keeps the optimizer on the servers already",
                  "remove `optimizer` from `offload`");
  }
  return std::nullopt;
}

Finding check_options(const Job& job) {
  const Strategy& s = job.strategy;
  if (s.recompute_layers && s.recompute != Recompute::full) {
    return error("strategy.recompute_layers", "recompute_layers applies only to full recompute",
                 "add `recompute: full`, or remove `recompute_layers`");
  }
  if (Finding finding = validate_algorithm(s.collective, *job.cluster)) return finding;
  if (offloads(s) && job.workload->model.recommender() != nullptr) {
    return error("strategy.offload", "offload is not modelled for a recommender's tables",
                 "use `embeddings: host`");
  }
  if (offloads(s) && accelerator_of(job.cluster->pools.front()).kind == DeviceKind::cpu) {
    return error("strategy.offload", "a CPU already works in host memory", "remove `offload`");
  }
  return std::nullopt;
}

}  // namespace

std::optional<ValidationError> validate_algorithm(Algorithm algorithm, const Cluster& cluster) {
  if (can_run(algorithm, cluster)) return std::nullopt;
  return error("strategy.collective",
               algorithm == Algorithm::torus
                   ? "the cluster has no torus"
                   : "the cluster has no switch that can add: NVSwitch from Hopper on, or "
                     "InfiniBand between nodes",
               "use `collective: auto`");
}

std::optional<ValidationError> validate_hardware(const Workload& workload, const Cluster& cluster) {
  if (generates(workload) &&
      (kind_of(cluster) != DeviceKind::gpu || cluster.pools.size() > 1 || has_long_links(cluster) ||
       cluster.servers || !cluster.faults.empty()))
    return error("cluster",
                 "generation is modelled only on like, healthy GPUs in one site, without servers "
                 "or drawn links",
                 "give one `machine` with GPUs, and `nodes`");
  const SoftwareStack stack = stack_for(workload, cluster);
  for (const Pool& pool : cluster.pools) {
    if (Finding finding = check_device(workload, stack, accelerator_of(pool))) return finding;
  }
  return std::nullopt;
}

std::optional<ValidationError> validate_strategy(const Job& job) {
  if (Finding finding = validate_engine(*job.workload, *job.cluster, job.strategy.generation))
    return finding;
  if (!trains(*job.workload)) {
    if (devices_per_replica(job.strategy) * job.strategy.expert == 1) return std::nullopt;
    return error("strategy", "these degrees are for training, and the task only generates",
                 "give them under `strategy.generation`");
  }
  for (const auto check : {check_model_split, check_degrees, check_experts, check_pipeline,
                           check_diloco, check_servers, check_options}) {
    if (Finding finding = check(job)) return finding;
  }
  return std::nullopt;
}

}  // namespace rehearse
