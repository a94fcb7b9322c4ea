#include "tools/io/framework/supports.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rehearse {
namespace {

/// Those that a pin of another key leaves no way around.
Features forced_by(const StrategyRequest& pinned, const Features& lacking, Count layers) {
  const Offloads offload = pinned.offload.value_or(Offloads{});
  Features forced;
  if (layers % pinned.pipeline.value_or(1) != 0) forced.add(Feature::uneven_stages);
  if (pinned.pipeline > 1 && (pinned.context > 1 || pinned.expert > 1))
    forced.add(Feature::unsharded_context);
  if (offload[Offload::parameters] ? lacking.has(Feature::zero3) || pinned.pipeline > 1
                                   : offload[Offload::optimizer] && lacking.has(Feature::zero1) &&
                                         lacking.has(Feature::zero3))
    forced.add(Feature::offload_unsharded);
  return forced;
}

bool mixes_packed_samples(const Job& job) {
  return job.workload->packing &&
         !serves_family(job.stack.framework->packs_samples_of, job.workload->model.details.family);
}

Features lacking_for(const Framework& framework, const Job& job) {
  Features lacking = framework.lacking;
  if (!serves_family(framework.pipelined_families, job.workload->model.details.family))
    lacking.add(Feature::pipeline);
  return lacking;
}

/// Collects what is refused.
struct Refusals {
  std::string_view software;
  std::vector<ValidationError> list{};

  void require(bool holds, const std::string& key, std::string_view what, std::string help) {
    if (!holds) list.push_back(cannot_express(software, what, key, std::move(help)));
  }

  template <class Enum>
  void require_among(Enum value, const std::vector<Enum>& known, const std::string& key) {
    std::vector<std::string_view> names;
    names.reserve(known.size());
    for (const Enum its : known) names.push_back(name_of(its));
    require(known.empty() || std::ranges::count(known, value) > 0, key, name_of(value),
            fmt::format("use {}", fmt::join(names, " or ")));
  }

  void check_hardware(const Job& job, const Framework& framework) {
    const bool tpu = job.cluster->torus.has_value();
    require(framework.devices[kind_of(*job.cluster)], tpu ? "cluster.tpu" : "cluster.machine",
            tpu ? "training on TPUs" : "training on CPUs",
            tpu ? "use GPUs, or `--to maxtext`" : "use GPUs");
    const Accelerator& device = accelerator_of(*job.cluster);
    require(std::ranges::count(framework.not_on, device.architecture) == 0,
            tpu ? "cluster.tpu" : "cluster.machine", "training on " + device.name,
            "use other hardware");
    if (auto unlike = refuse_unlike_machines(job, software, framework.unlike_machines))
      list.push_back(std::move(*unlike));
    require_among(job.workload->optimizer, framework.optimizers, "workload.optimizer");
    require_among(job.stack.precision, framework.precisions, "workload.precision");
  }

  void check_training(const Job& job, const Framework& framework) {
    const std::vector<Precision>& known = framework.gradient_precisions;
    const Precision sent = job.strategy.gradient_precision;
    require(known.empty() || std::ranges::count(known, sent) > 0, "strategy.gradient_precision",
            known.size() == 1
                ? fmt::format("gradients that are sent in other than {}", name_of(known.front()))
                : fmt::format("{} gradients", name_of(sent)),
            "remove it");
    require(!framework.fused_attention_only || job.stack.attention != AttentionKernel::unfused ||
                job.stack.precision == Precision::fp32,
            "workload.software.attention", "unfused attention", "remove it");
    const ModelKind kind = kind_of(job.workload->model);
    const FinetuneMethod method = job.workload->finetune.method;
    require(framework.models.empty() || std::ranges::count(framework.models, kind) > 0,
            "workload.model", fmt::format("a model of the kind `{}` in this export", name_of(kind)),
            "`--to transformers` takes most models, and `--to pytorch` and `--to slurm` any");
    require(framework.methods.empty() || std::ranges::count(framework.methods, method) > 0,
            "workload.finetune", name_of(method), "use full training, or `--to pytorch`");
    require(method != FinetuneMethod::qlora || kind_of(*job.cluster) == DeviceKind::gpu,
            "workload.finetune", "4-bit weights without a GPU", "use GPUs");
    if (is_mixed(job.stack.precision))
      require_among(job.stack.weights, framework.weights, "workload.weights");
    require(framework.low_precision_state || !job.stack.bf16_moments,
            "workload.optimizer_precision", "optimizer state in bf16", "remove it");
    require(framework.low_precision_state || !job.stack.fp8_weights,
            "workload.software.fp8_weights", "weights in fp8 alone", "set it to false");
    require(
        !generates(*job.workload) || std::ranges::count(framework.tasks, job.workload->task) > 0,
        "workload.task", fmt::format("the task `{}`", name_of(job.workload->task)),
        "use `--to verl`, with `framework: pytorch` for PPO");
    check_family(job, framework);
    check_packing(job);
    if (framework.pretraining_only) check_pretraining(*job.workload);
  }

  void check_family(const Job& job, const Framework& framework) {
    if (framework.families.empty()) return;
    const std::string& family = job.workload->model.details.family;
    const bool has_family = std::ranges::count(framework.families, family) > 0;
    require(has_family, "workload.model",
            family.empty() ? "a model of no known family, since it builds each from its config.json"
                           : fmt::format("expert parallelism for `{}` models", family),
            "use `--to transformers`");
    require(!has_family || job.strategy.pipeline == 1 ||
                serves_family(framework.pipelined_families, family),
            "strategy.pipeline", fmt::format("a pipeline for `{}` models in this export", family),
            "use `pipeline: 1`");
  }

  void check_packing(const Job& job) {
    if (!mixes_packed_samples(job)) return;
    require(false, "workload.packing",
            fmt::format("packing for `{}` models, whose packed samples may see each other",
                        job.workload->model.details.family),
            "remove it, and each sample is a sequence of its own");
  }

  void check_pretraining(const Workload& workload) {
    const char* help = "remove it, or use `--to transformers`";
    require(workload.task == Task::language_modeling, "workload.task", name_of(workload.task),
            help);
    require(workload.loss == Loss::plain, "workload.software.loss",
            fmt::format("a {} loss", name_of(workload.loss)),
            workload.loss == Loss::fused ? help : "remove it");
    require(filled_length(workload) == workload.seq_len, "workload.mean_seq_len",
            "samples of unequal length", "add `packing: true`, or use `--to transformers`");
    require(!has_tokens(workload.model) || predicts_tokens(workload.model), "workload.model.head",
            "a classification head", help);
  }

  void refuse_schedule(const Schedule& schedule, const std::vector<const Schedule*>& known) {
    const auto best = std::ranges::find(known, &kOneFOneB);
    const std::string help =
        schedule.chunks == kAnyChunks ? "use another, with one chunk a stage"
        : schedule.defers_weight_gradients && schedule.chunks == 1
            ? "use another schedule"
            : fmt::format("use `schedule: {}`",
                          name_of(best != known.end() ? *best : known.front()));
    require(false, "strategy.schedule", schedule.description, help);
  }
};

}  // namespace

ValidationError cannot_express(std::string_view software, std::string_view what,
                               const std::string& key, std::string help) {
  return {key, fmt::format("{} cannot express {} (`{}`)", software, what, key), std::move(help)};
}

std::optional<ValidationError> refuse_unlike_machines(const Job& job, std::string_view software,
                                                      bool takes_pools) {
  const Cluster& cluster = *job.cluster;
  if (cluster.pools.size() == 1) return std::nullopt;
  if (!takes_pools)
    return cannot_express(software, "unlike machines in one job", "cluster.pools",
                          "use one machine type, or `--to pytorch`");
  const auto library_of = [](const Pool& its) {
    return std::pair(accelerator_of(its).kind, needs_rocm(accelerator_of(its)));
  };
  if (std::ranges::count(cluster.pools, library_of(cluster.pools.front()), library_of) ==
      std::ssize(cluster.pools))
    return std::nullopt;
  return cannot_express(software, "devices that share no library of collectives", "cluster.pools",
                        "use the GPUs of one maker");
}

Support Support::for_export(const Framework& framework) {
  Support support(&framework, true);
  support.lacking_ = framework.lacking;
  if (!support.lacks(Feature::pipeline) && !framework.schedules.empty())
    support.lacking_.add(Feature::schedule);
  support.lacking_.add(Feature::reduction_server);
  return support;
}

Support Support::for_search(const Job& job, const StrategyRequest& pinned) {
  const bool is_known =
      job.workload->names_framework || job.stack.framework->library != Library::none;
  // A library sets up no split model, so whoever pins one brings code of their own.
  const bool splits = std::max({pinned.tensor, pinned.pipeline, pinned.context, pinned.expert}) > 1;
  const Framework* framework = !is_known ? nullptr
                               : splits  ? &framework_of(job)
                                         : &software_of(*job.stack.framework);
  Support support(framework, false);
  Features lacking;
  if (framework != nullptr) lacking = lacking_for(*framework, job) | framework->only_if_pinned;
  if (framework != nullptr && !framework->schedules.empty()) lacking.add(Feature::schedule);
  // Google documents its servers for plain data parallelism alone.
  if (job.cluster->platform) lacking.add(Feature::split_beside_servers);
  const Features forced = forced_by(pinned, lacking, layer_count(job.workload->model));
  for (const FeatureDefinition& its : feature_definitions()) {
    // Pinned offload still leaves the search the sharding that it needs.
    const std::string_view key = its.feature == Feature::offload_unsharded ? "sharding" : its.key;
    if (lacking.has(its.feature) && !forced.has(its.feature) && !is_pinned(key, pinned))
      support.lacking_.add(its.feature);
  }
  return support;
}

Support Support::for_advice(const Framework& software, const Job& job,
                            const StrategyRequest& pinned) {
  Support support(&software, false);
  support.lacking_ = lacking_for(software, job);
  if (!software.schedules.empty()) support.lacking_.add(Feature::schedule);
  if (job.cluster->servers) support.lacking_.add(Feature::split_beside_servers);
  for (const FeatureDefinition& its : feature_definitions()) {
    if (software.only_if_pinned.has(its.feature) && !is_pinned(its.key, pinned))
      support.lacking_.add(its.feature);
  }
  return support;
}

bool Support::allows_own_code(const Framework& framework, const Job& job) {
  const DeviceKind kind = kind_of(*job.cluster);
  if (!framework.devices[kind] && !framework.ports_to[kind]) return false;
  if (job.workload->finetune.method == FinetuneMethod::qlora && kind != DeviceKind::gpu)
    return false;
  if (mixes_packed_samples(job)) return false;
  Support support(&framework, false);
  support.lacking_ = framework.lacking;
  if (!framework.schedules.empty()) support.lacking_.add(Feature::schedule);
  return support.supports(job);
}

bool Support::has(const Schedule* schedule) const {
  return lacks(Feature::schedule) ? std::ranges::count(framework_->schedules, schedule) > 0
                                  : schedule->searched_by_default;
}

std::vector<const Schedule*> Support::schedules_to_search() const {
  std::vector<const Schedule*> found;
  for (const Schedule* schedule : schedules()) {
    if (has(schedule) && (schedule->superseded_by == nullptr || !has(schedule->superseded_by)))
      found.push_back(schedule);
  }
  return found;
}

bool Support::refuses(const Job& job, Feature feature) const {
  if (!lacks(feature) || !uses(job, feature)) return false;
  if (feature == Feature::schedule) return !has(job.strategy.schedule);
  // Reducers are a plugin of NCCL, which the platform starts beside any framework.
  return feature != Feature::reduction_server || !job.cluster->platform;
}

bool Support::supports(const Job& job, Feature last) const {
  if (for_launch_) return refusals(job, "").empty();
  for (std::size_t index = 0; index <= static_cast<std::size_t>(last); ++index) {
    if (const auto feature = static_cast<Feature>(index); lacks(feature) && refuses(job, feature))
      return false;
  }
  return true;
}

std::vector<ValidationError> Support::refusals(const Job& job, std::string_view software) const {
  Refusals found{software};
  if (for_launch_) found.check_hardware(job, *framework_);
  for (const FeatureDefinition& its : feature_definitions()) {
    if (!refuses(job, its.feature)) continue;
    if (its.feature == Feature::schedule) {
      found.refuse_schedule(*job.strategy.schedule, framework_->schedules);
    } else {
      found.require(false, fmt::format("strategy.{}", its.key), its.what, std::string(its.instead));
    }
  }
  if (for_launch_) found.check_training(job, *framework_);
  return std::move(found.list);
}

bool is_pinned(std::string_view name, const StrategyRequest& pinned) {
  // Several chunks imply a schedule, and servers rule out sharding.
  bool found = (name == "schedule" && pinned.virtual_stages > 1) ||
               (name == "sharding" && pinned.sync && uses_servers(*pinned.sync));
  for_each_key(
      [&](const auto& key, const auto& value) { found = found || (value && key.name == name); },
      pinned);
  return found;
}

}  // namespace rehearse
