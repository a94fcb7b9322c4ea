#include "tools/analysis/predict/assumptions.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "models/training/uncertainty.hpp"
#include "tools/analysis/predict/critical_batch.hpp"
#include "tools/analysis/predict/ineffective_keys.hpp"
#include "tools/io/framework/frameworks.hpp"
#include "tools/io/hardware_phrases.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

void note_software(const Job& job, Notes& notes) {
  const Workload& workload = *job.workload;
  const SoftwareStack& stack = job.stack;
  std::vector<std::string> guessed;
  const Library library = stack.framework->library;
  if (library != Library::none && !workload.library)
    notes.assume(NoteKind::software, assumed_library(workload));
  if (!workload.names_framework) guessed.emplace_back(stack.framework->name);
  if (!workload.compiled) guessed.emplace_back(stack.compiled ? "compiled" : "not compiled");
  if (!workload.precision) guessed.emplace_back(name_of(stack.precision));
  if (!workload.weights && stack.weights != Weights::master && is_mixed(stack.precision))
    guessed.push_back(fmt::format("`weights: {}`", name_of(stack.weights)));
  if (!workload.attention && workload.model.layer_stack != nullptr) {
    guessed.push_back(fmt::format("{} attention", name_of(stack.attention)));
  }
  if (job.strategy.expert > 1 && !job.cluster->torus)
    guessed.push_back(fmt::format("{} dispatch", name_of(job.strategy.expert_dispatch)));
  if (stack.framework->kernel_age > 0)
    guessed.push_back(fmt::format("the slower kernels of {}", workload.year));
  if (!guessed.empty())
    notes.mention(NoteKind::software, fmt::format("software: {}", fmt::join(guessed, ", ")));
  if (job.cluster->torus && stack.precision == Precision::fp32)
    notes.mention(NoteKind::software, "fp32 matmuls run as one bf16 pass, as XLA does by default");
  const bool has_experts = experts_of(workload.model) != nullptr;
  if (job.strategy.expert > 1)
    notes.mention(NoteKind::software,
                  workload.routing == Routing::even
                      ? "tokens are routed evenly to experts"
                      : "routing is learned, so the fullest device of the experts sets the pace");
  if (stack.young)
    notes.assume(NoteKind::software,
                 "kernels that are not yet tuned for this hardware, so the range is wider");
  notes.mention(NoteKind::software,
                stack.tuned ? "a job tuned by experts"
                            : "an ordinary job, not a tuned benchmark (`software.tuned`)");
  if (has_experts && workload.finetune.method == FinetuneMethod::qlora &&
      !stack.framework->layers.quantizes_experts)
    notes.warn(NoteKind::software,
               "QLoRA saves next to no memory on this model. Its experts stay in 16 bits, since "
               "Transformers 5 quantizes only linear modules.");
  if (workload.mean_seq_len < workload.seq_len && workload.mean_seq_len && !generates(workload))
    notes.mention(NoteKind::software,
                  "short samples are the most common, and they come in random order");
  if (kind_of(workload.model) == ModelKind::encoder && predicts_tokens(workload.model) &&
      library == Library::none)
    notes.mention(NoteKind::software, "the loss covers 15% of the tokens");
}

/// Which kernel a layer's time is for, and whether any study has it.
void note_layers(const Job& job, const Coefficients& coefficients, Notes& notes) {
  if (!job.workload->model.layer_stack) return;
  const bool masks = !job.stack.framework->layers.skips_masked_work;
  if (masks && job.workload->model.details.runs_all_experts)
    notes.assume(NoteKind::software,
                 "each expert is timed as running on every token, as Transformers does");
  const std::map<std::string_view, std::string_view> kernels{
      {GatedDeltaNet::kName, "flash-linear-attention's kernel"},
      {Mamba2::kName, "mamba-ssm's kernel"},
      {"sparse_attention",
       masks ? "full attention under a mask" : "a sparse kernel such as FlashMLA"},
      {"chunked_attention",
       masks ? "full attention under a mask" : "a kernel that skips other chunks"}};
  std::vector<std::string> unmeasured;
  for (const std::string_view layer : special_layers(*job.workload->model.layer_stack)) {
    const auto kernel = kernels.find(layer);
    if (kernel != kernels.end())
      notes.assume(NoteKind::software, fmt::format("{} is timed as {}", layer, kernel->second));
    if (!coefficients.find(evidence_key({std::string(layer), 0}))) unmeasured.emplace_back(layer);
  }
  if (!unmeasured.empty())
    notes.assume(NoteKind::software, fmt::format("no measured run has {}, so the range is wider",
                                                 fmt::join(unmeasured, " or ")));
}

void note_strategy(const Job& job, Notes& notes) {
  const Strategy& strategy = job.strategy;
  if (effective_sharding(strategy) != strategy.sharding) {
    notes.mention(
        NoteKind::strategy,
        "a pipeline keeps each stage's weights and gradients whole, so only the optimizer is "
        "sharded");
  }
  if (strategy.sync == Sync::diloco)
    notes.warn(NoteKind::strategy,
               "DiLoCo changes how the model converges, which no step time shows. It may need more "
               "tokens for the same loss, so try it on a small model first.");
  if (strategy.embeddings == Embeddings::host)
    notes.assume(NoteKind::strategy,
                 "the cache is timed as uniform lookups would use it, and skewed ones miss less");
  if (strategy.sharding != Sharding::none && job.workload->model.recommender() != nullptr) {
    notes.mention(NoteKind::strategy,
                  "`sharding` applies to the dense layers, and `embeddings` to the tables");
  }

  if (strategy.overlap_tensor &&
      strategy.tensor > scale_up_domain_size(*job.cluster, job.cluster->pools.front())) {
    notes.mention(NoteKind::strategy, "tensor traffic that leaves the node cannot overlap");
  }
}

void note_generation(const Result& result, Notes& notes) {
  if (!result.rollout) return;
  const Workload& workload = *result.job.workload;
  if (workload.generation.longest_response() > workload.generation.response_len)
    notes.mention(NoteKind::workload,
                  "responses are log-normal in length, and a few run to the cap");
  if (!trains(workload)) return;
  notes.assume(
      NoteKind::workload,
      fmt::format(
          "responses keep their mean length as the model learns{}",
          workload.rl.reward_time > Seconds{} ? "" : ", and rewards are quick (`rl.reward_time`)"));
  if (generates_ahead(result.job))
    notes.warn(NoteKind::strategy,
               "The model learns from responses of an older policy, which no step time shows. Try "
               "it on a small run first.");
}

void note_input(const Result& result, Notes& notes) {
  const Workload& workload = *result.job.workload;
  const InputPipeline& input = workload.input;
  if (generates(workload) || input.cpu_per_sample ||
      (input.bytes_per_sample && input.storage_bandwidth))
    return;
  const double samples = result.samples_per_second();
  // Measured with tf.data 2.19 on one core of a 2.6 GHz Xeon, for JPEG files of ImageNet's size.
  constexpr double kImagesPerCore = 400;
  const Cluster& cluster = *result.job.cluster;
  const ModelKind kind = kind_of(workload.model);
  const double cores = cores_per_device(cluster.pools.front().machine) * device_count(cluster);
  if ((kind == ModelKind::convnet || kind == ModelKind::vision_transformer) &&
      samples > kImagesPerCore * cores)
    return notes.warn(
        NoteKind::input,
        fmt::format("The data loader has to deliver {} images a second, and {} host cores decode "
                    "about {} JPEG files. Decode them {}, or give `workload.input.cpu_per_sample` "
                    "to count the wait.",
                    count_text(samples), number_text(cores, 6), count_text(kImagesPerCore * cores),
                    cluster.torus ? "beforehand" : "on the GPUs"));
  std::string rate = has_tokens(workload.model)
                         ? count_text(samples * tokens_per_sample(workload)) + " tokens/s"
                         : count_text(samples) + " samples/s";
  if (input.bytes_per_sample)
    rate += ", " + rate_text(per(*input.bytes_per_sample * samples, Seconds{1}));
  notes.list.push_back({NoteKind::input,
                        has_tokens(workload.model) ? NoteWeight::minor : NoteWeight::major,
                        fmt::format("the data loader keeps up ({})", rate)});
}

void note_overheads(const Result& result, Notes& notes) {
  if (!result.whole_run) return;
  const Overheads& given = result.job.workload->overheads;
  const bool spot = result.job.cluster->pricing == Pricing::spot;
  notes.mention(NoteKind::overheads,
                fmt::format("a failure every {} device-hours{}, and {} to restart",
                            number_text(given.device_mtbf / kHour),
                            spot ? ", a spot machine lasts " + time_text(given.spot_lifetime) : "",
                            time_text(given.restart)));
}

void note_hardware(const Result& result, Notes& notes) {
  const Cluster& cluster = *result.job.cluster;
  const Machine& machine = cluster.pools.front().machine;
  const bool uses_cores =
      result.job.workload->input.cpu_per_sample || result.job.strategy.offload[Offload::optimizer];
  if (uses_cores && !machine.cpu_cores) {
    notes.mention(NoteKind::cluster,
                  fmt::format("{:.0f} host cores per device", cores_per_device(machine)));
  }
  for (const Occupancy& memory : {result.memory.device, result.memory.host, result.memory.server}) {
    if (memory.capacity || memory.needed == Bytes{}) continue;
    notes.assume(NoteKind::cluster,
                 fmt::format("{} of host memory is free (`host_memory` is not given)",
                             memory_text(memory.needed)));
  }
  if (falls_back_to_sockets(cluster))
    notes.assume(NoteKind::cluster, "the pools' transports differ, so all nodes use TCP");
  if (cluster.sites)
    notes.assume(
        NoteKind::cluster,
        "the link between the sites is the job's alone, with buffers large enough to fill it");
  if (machine.devices > 1 && machine.interconnect.goes_through_host())
    notes.mention(NoteKind::cluster,
                  "GPUs exchange data through host memory (`peer_to_peer: false`)");
  if (kind_of(result.job.workload->model) == ModelKind::convnet && result.mfu() > 0.8)
    notes.mention(
        NoteKind::cluster,
        "Winograd's method saves most multiplications of a 3 x 3 convolution, so the share of the "
        "peak can pass 100%");
}

void note_price(const Result& result, Notes& notes) {
  const Cluster& cluster = *result.job.cluster;
  const Machine& machine = cluster.pools.front().machine;
  const auto is_unverified = [&](const char* key) {
    return machine.provenance.built_in &&
           std::ranges::count(machine.provenance.unverified, key) > 0;
  };
  if (is_unverified("devices"))
    notes.assume(NoteKind::cluster, fmt::format("{} GPUs can be had in one machine, with their "
                                                "usual links (only the price of one is known)",
                                                machine.devices));
  if (const auto& servers = cluster.servers;
      servers && !servers->colocated && machine.price.on_demand &&
      !servers->machine.provider.empty() && !machine.provider.empty() &&
      servers->machine.provider != machine.provider)
    notes.warn(
        NoteKind::cluster,
        fmt::format("The workers are at {}, and the servers at {}. They are timed as if they "
                    "shared a network, which they do not. Name `cluster.servers.machine`.",
                    provider_title(machine.provider), provider_title(servers->machine.provider)));
  if (const std::optional<Count> most = exceeded_node_limit(cluster))
    notes.warn(NoteKind::price,
               fmt::format(
                   "{} sells at most {} for one job. More need a contract, at a price that we do "
                   "not know.",
                   capitalised(machine.provider.empty() ? "the provider" : provider_title(cluster)),
                   plural(*most, "such node")));
  const bool is_cluster =
      terms_of(machine.price, Pricing::on_demand, node_count(cluster)).min_nodes > 1;
  if (!result.price) {
    if (cluster.pricing == Pricing::on_demand && machine.price.availability == Availability::spot)
      notes.warn(NoteKind::price, "This machine is not sold on demand. Set `pricing: spot`.");
    else if (is_cluster)
      notes.assume(NoteKind::price, "its clusters are a product of their own, of unknown price");
    return;
  }
  const bool spot = cluster.pricing == Pricing::spot;
  if (result.availability >= Availability::reservation && result.min_term == Seconds{})
    notes.assume(NoteKind::price, "no minimum term, since none is known");
  const bool is_reserved = cluster.pricing == Pricing::reserved && machine.price.reserved;
  const std::string& date = spot ? machine.price.spot_date : machine.price.date;
  if (is_unverified(is_reserved ? "reserved" : "clusters") && (is_reserved || is_cluster)) {
    notes.assume(NoteKind::price,
                 fmt::format("a second-hand {} price", is_reserved ? "reserved" : "cluster"));
  } else if (!date.empty()) {
    notes.assume(NoteKind::price, fmt::format("{} prices, {}", spot ? "spot" : "list",
                                              date == "undated" ? date : "as of " + date));
  }
  if (cluster.platform)
    notes.mention(NoteKind::price,
                  fmt::format("Vertex AI adds {} to the prices, a second-hand figure",
                              percent_text(cluster.premium)));
}

void note_measurements(const Result& result, const Coefficients& coefficients, Notes& notes) {
  if (result.measured_runs > 0)
    std::erase_if(notes.list, [](const Note& its) { return its.text == kUnknownFlops; });
  if (result.is_measured) {
    notes.assume(NoteKind::profile, "the step time is the one measured for this plan");
  } else if (result.was_tried) {
    notes.assume(NoteKind::profile,
                 "the time follows a run of this plan on other data or hardware");
  } else if (result.measured_runs > 0) {
    notes.assume(
        NoteKind::profile,
        fmt::format("this plan was not measured, and its time follows {} as far as {} like it",
                    plural(result.measured_runs, "run"),
                    result.measured_runs > 1 ? "they are" : "that is"));
  } else if (coefficients.measurements() != nullptr) {
    notes.assume(NoteKind::profile, "no measured run is on this kind of device");
  } else if (coefficients.is_calibrated()) {
    notes.assume(NoteKind::profile, "calibrated by the profile");
  }
}

}  // namespace

Notes notes_on(const Result& result, const Coefficients& coefficients) {
  const Job& job = result.job;
  Notes notes = job.workload->model.notes;
  notes.append(job.workload->notes);
  notes.append(job.cluster->notes);
  if (auto warning = batch_warning(*job.workload, result.facts))
    notes.warn(NoteKind::batch, std::move(*warning));
  if (const MemoryReport& memory = result.memory;
      memory.tables_on_host > Bytes{} && memory.cached_share < 1)
    notes.warn(
        NoteKind::strategy,
        fmt::format("The GPUs cache {} of the tables. Misses cross the link to the host, and their "
                    "time counts as compute, which a faster GPU does not shorten.",
                    percent_text(memory.cached_share)));
  for (std::string& warning : ineffective_keys(job))
    notes.warn(NoteKind::unused_key, std::move(warning));
  if (trains(*job.workload)) note_software(job, notes);
  note_generation(result, notes);
  note_layers(job, coefficients, notes);
  note_strategy(job, notes);
  note_input(result, notes);
  note_overheads(result, notes);
  note_hardware(result, notes);
  note_price(result, notes);
  note_measurements(result, coefficients, notes);
  if (coefficients.is_outdated())
    notes.assume(NoteKind::profile,
                 "the profile is from a release with another fit, so calibrate again");
  if (coefficients.passes_calibration_over() && coefficients.measurements() == nullptr) {
    notes.assume(NoteKind::profile,
                 fmt::format("the profile has not seen the generation of {}, and is not applied",
                             accelerator_of(*job.cluster).name));
  }
  return notes;
}

}  // namespace rehearse
