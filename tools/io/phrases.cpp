#include "tools/io/phrases.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include <fmt/format.h>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using Words = std::vector<std::string>;

std::string joined(const Words& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

Words degrees(const Strategy& s, bool brief) {
  const std::array<std::tuple<std::string_view, std::string_view, Count>, 5> all{
      {{"data", "DP", s.data},
       {"tensor", "TP", s.tensor},
       {"context", "CP", s.context},
       {"pipeline", "PP", s.pipeline},
       {"expert", "EP", s.expert}}};
  Words words;
  for (const auto& [name, letters, degree] : all) {
    if (degree > 1)
      words.push_back(brief ? fmt::format("{} {}", letters, degree)
                            : fmt::format("{} parallel {}", name, degree));
  }
  return words;
}

void add_pipeline_words(const Strategy& s, Words& words) {
  if (s.pipeline == 1) return;
  words.push_back(s.schedule->chunks == kAnyChunks && s.virtual_stages > 1
                      ? fmt::format("{} in {} chunks", name_of(s.schedule), s.virtual_stages)
                      : fmt::format("{} schedule", name_of(s.schedule)));
  if (s.pipeline_flushes > 1)
    words.push_back(fmt::format("{} pipeline flushes per step", *s.pipeline_flushes));
  if (!s.layers_per_stage.empty()) {
    words.push_back(
        s.layers_per_stage.size() > 8
            ? "uneven stages"
            : fmt::format("{}{} layers",
                          std::ssize(s.layers_per_stage) == s.pipeline ? "stages of " : "split as ",
                          fmt::join(s.layers_per_stage, "+")));
  }
}

void add_memory_words(const Strategy& s, Words& words) {
  constexpr Table<Sharding, std::string_view> kSharded{
      {"", "sharded optimizer (ZeRO-1)", "sharded gradients (ZeRO-2)", "fully sharded (ZeRO-3)"}};
  if (s.sharding != Sharding::none && replica_count(s) > 1) {
    words.emplace_back(kSharded[effective_sharding(s)]);
    if (s.shard_group < replica_count(s))
      words.back() += fmt::format(" in groups of {}", s.shard_group);
  }
  if (s.recompute != Recompute::none) {
    words.push_back(
        s.recompute_layers
            ? fmt::format("activation checkpointing of {}", plural(*s.recompute_layers, "layer"))
            : fmt::format("{} activation checkpointing", name_of(s.recompute)));
  }
  for (const Offload part : all_of<Offload>()) {
    if (s.offload[part]) words.push_back(fmt::format("{} offloaded to the host", name_of(part)));
  }
}

std::string engine_phrase(const Job& job) {
  const EngineStrategy its = job.strategy.generation.value_or(EngineStrategy{});
  const std::string_view title = title_of(job.workload->generation.engine);
  const Count each = std::max(its.tensor.value_or(1), its.expert.value_or(1));
  Words words{!trains(*job.workload) ? plural(device_count(*job.cluster) / each, "engine")
              : its.devices ? fmt::format("{} on {} of its own", title, plural(*its.devices, "GPU"))
                            : fmt::format("{} on the same GPUs", title)};
  if (its.tensor > 1) words.push_back(fmt::format("tensor parallel {}", *its.tensor));
  if (its.expert > 1) words.push_back(fmt::format("expert parallel {}", *its.expert));
  if (its.memory) words.push_back(percent_text(*its.memory) + " of memory");
  return joined(words, ", ");
}

std::string length_phrase(const Workload& workload) {
  const std::string pair = workload.task == Task::dpo ? "2 x " : "";
  if (!workload.mean_seq_len) return fmt::format("{}{} tokens", pair, exact_text(workload.seq_len));
  return fmt::format(fmt::runtime(workload.packing ? "{}{} tokens, packed from samples of about {}"
                                                   : "{}up to {} tokens, {} on average"),
                     pair, exact_text(workload.seq_len), exact_text(*workload.mean_seq_len));
}

std::string sample_phrase(const Workload& workload) {
  if (const auto& size = workload.image_size; kind_of(workload.model) == ModelKind::diffusion)
    return fmt::format(
        " {} of {} x {} ({} tokens each)",
        workload.frames > 1 ? fmt::format("videos of {} frames", workload.frames) : "images",
        size->width, size->height, exact_text(context_length(workload)));
  if (!has_tokens(workload.model)) return " samples";
  if (generates(workload)) {
    const Generation& its = workload.generation;
    return fmt::format(" responses of {} tokens{}, to {} of {}", exact_text(its.response_len),
                       its.longest_response() > its.response_len
                           ? fmt::format(" (up to {})", exact_text(its.longest_response()))
                           : "",
                       plural(workload.global_batch / its.samples_per_prompt, "prompt"),
                       exact_text(its.prompt_len));
  }
  std::string text = " x " + length_phrase(workload);
  if (workload.target_len) text += fmt::format(" in and {} out", exact_text(*workload.target_len));
  return workload.images > 0
             ? text + ", with " + plural(workload.images, workload.frames > 1 ? "video" : "image")
             : text;
}

std::string peak_phrase(const Result& result) {
  const Workload& workload = *result.job.workload;
  return generates(workload) && trains(workload)
             ? fmt::format(" during {}", phase_phrase(result.memory.phase))
             : "";
}

template <class Enum, class Amount>
std::vector<Enum> largest_first(const Table<Enum, Amount>& amounts) {
  const auto all = all_of<Enum>();
  std::vector<Enum> keys(all.begin(), all.end());
  std::ranges::stable_sort(keys, std::greater<>(), [&](Enum key) { return amounts[key]; });
  return keys;
}

}  // namespace

std::string_view title_of(Optimizer optimizer) {
  constexpr Table<Optimizer, std::string_view> kTitles{{"SGD", "SGD with momentum", "Adagrad",
                                                        "row-wise Adagrad", "Adam", "8-bit Adam",
                                                        "Adafactor", "LAMB", "no optimizer"}};
  return kTitles[optimizer];
}

std::string_view title_of(EngineKind engine) {
  return Table<EngineKind, std::string_view>{
      {"vLLM", "SGLang", "TensorRT-LLM", "Transformers"}}[engine];
}

std::string workload_sentence(const Workload& workload, const ModelFacts& facts) {
  const auto count = [](Count parameters) { return count_text(static_cast<double>(parameters)); };
  std::string text = fmt::format("{}: {} parameters", workload.model.name, count(facts.parameters));
  if (facts.active_parameters < facts.parameters)
    text += fmt::format(" ({} active)", count(facts.active_parameters));
  text += !trains(workload) ? ", generation"
          : workload.finetune.method == FinetuneMethod::full
              ? ", full training"
              : fmt::format(", {} of {} parameters",
                            workload.finetune.method == FinetuneMethod::lora ? "LoRA" : "QLoRA",
                            count(facts.trainable_parameters));
  const auto steps = step_count(workload);
  text += Table<Task, const char*>{{"", " by DPO", " by GRPO", " by PPO", ""}}[workload.task];
  text += fmt::format(
      " with {}. {} of {}",
      trains(workload) ? title_of(workload.optimizer) : title_of(workload.generation.engine),
      steps ? number_text(*steps, 9) + (*steps == 1 ? " step" : " steps") : "Steps",
      exact_text(workload.global_batch));
  return text + sample_phrase(workload) + ".";
}

std::string strategy_phrase(const Job& job) {
  const Strategy& s = job.strategy;
  if (!trains(*job.workload)) return engine_phrase(job);
  Words words{training_devices(job) == 1 ? "one device" : joined(degrees(s, false), ", ")};
  if (s.expert_tensor != s.tensor)
    words.push_back(fmt::format("expert tensor parallel {}", s.expert_tensor));
  if (s.sequence_parallel && s.tensor > 1) words.emplace_back("sequence parallel");
  if (s.overlap_tensor && s.tensor > 1) words.emplace_back("overlapped tensor traffic");
  if (overlaps_experts(s)) words.emplace_back("overlapped expert traffic");
  add_pipeline_words(s, words);
  add_memory_words(s, words);
  if (s.embeddings == Embeddings::sharded) words.emplace_back("sharded tables");
  if (s.embeddings == Embeddings::host) words.emplace_back("tables on the host");
  if (!s.batch_shares.empty())
    words.push_back(fmt::format("{} samples a replica by pool", fmt::join(s.batch_shares, " / ")));
  if (s.sync == Sync::diloco) words.push_back("DiLoCo every " + plural(*s.sync_steps, "step"));
  if (uses_servers(s.sync))
    words.emplace_back(s.sync == Sync::reduction_server ? "reduction server" : "parameter server");
  if (s.order != all_of<Axis>()) {
    words.push_back(fmt::format("order {}-{}-{}-{}", name_of(s.order[0]), name_of(s.order[1]),
                                name_of(s.order[2]), name_of(s.order[3])));
  }
  words.push_back(fmt::format("micro-batch {}", s.micro_batch));
  words.emplace_back(name_of(job.stack.precision));
  return joined(words, ", ") + (generates(*job.workload) ? "; " + engine_phrase(job) : "");
}

std::string strategy_cell(const Job& job) {
  const Strategy& s = job.strategy;
  Words words = degrees(s, true);

  if (s.sharding != Sharding::none && replica_count(s) > 1)
    words.push_back(fmt::format("ZeRO-{}", static_cast<int>(effective_sharding(s))));
  if (s.embeddings == Embeddings::sharded) words.emplace_back("sharded tables");
  if (s.embeddings == Embeddings::host) words.emplace_back("tables on the host");
  if (!s.batch_shares.empty())
    words.push_back(fmt::format("shares {}", fmt::join(s.batch_shares, "/")));
  if (s.sync == Sync::diloco) words.emplace_back("DiLoCo");
  if (uses_servers(s.sync))
    words.push_back(fmt::format("{} {}", job.cluster->servers->nodes,
                                s.sync == Sync::reduction_server ? "reducers" : "servers"));
  if (offloads(s)) words.emplace_back("offload");
  if (engine_devices(s) > 0) words.push_back(fmt::format("{} generate", engine_devices(s)));
  return words.empty() ? "one device" : joined(words, ", ");
}

std::string ranged_time(Seconds time, TimeRange range) {
  const int digits = range.width() < 1.05 ? 3 : 2;
  const std::string middle = time_text(time, digits);
  std::array ends{time_text(range.low(time), digits), time_text(range.high(time), digits)};
  const std::string unit = middle.substr(middle.find(' '));
  if (ends[0].ends_with(unit) && ends[1].ends_with(unit)) {
    for (std::string& end : ends) end.resize(end.size() - unit.size());
  }
  return fmt::format("{} (likely {} to {})", middle, ends[0], ends[1]);
}

std::string_view operation_phrase(Operation operation) {
  constexpr Table<Operation, std::string_view> kPhrases{
      {"all-reduce", "all-gather", "reduce-scatter", "all-to-all", "broadcast", "ring exchange",
       "send", "copy to host", "copy from host", "sum by reducers", "push", "pull"}};
  return kPhrases[operation];
}

std::string_view memory_part_phrase(MemoryPart part) {
  constexpr Table<MemoryPart, std::string_view> kNames{
      {"weights", "gradients", "optimizer", "activations", "logits", "gathered weights", "buffers",
       "allocator slack and cache", "runtime", "engine", "KV cache"}};
  return kNames[part];
}

std::string_view category_phrase(TimeCategory category) {
  constexpr Table<TimeCategory, std::string_view> kPhrases{
      {"compute", "recompute", "optimizer", "tensor traffic", "gradient and weight traffic",
       "pipeline traffic", "context traffic", "expert traffic", "embedding traffic", "idle bubble",
       "host overhead and jitter", "waiting for input", "offload", "generation",
       "waiting for the longest responses", "log-probabilities", "weight transfer", "rewards"}};
  return kPhrases[category];
}

std::string name_of(const StepTrace::Span& span) {
  if (!span.pass || span.category > TimeCategory::recompute)
    return std::string(name_of(span.category));
  return fmt::format(
      "{} {}",
      span.category == TimeCategory::compute ? name_of(span.pass->phase) : name_of(span.category),
      span.pass->micro_batch + 1);
}

std::string breakdown_phrase(const Result& result) {
  Words parts;
  for (const TimeCategory category : largest_first(result.breakdown)) {
    const double share = result.breakdown[category] / result.step_time;
    if (parts.size() < 3 && share >= 0.015)
      parts.push_back(fmt::format("{} {}", percent_text(share), category_phrase(category)));
  }
  return joined(parts, ", ");
}

std::string_view phase_phrase(StepPhase phase) {
  return Table<StepPhase, std::string_view>{{"generation", "rewards", "log-probabilities",
                                             "the critic", "training", "weight transfer"}}[phase];
}

std::string phases_sentence(const Result& result) {
  Words parts;
  for (const StepPhase phase : largest_first(result.phases)) {
    if (result.phases[phase] >= 0.015 * result.step_time)
      parts.push_back(fmt::format("{} {}{}", phase_phrase(phase),
                                  parts.empty() ? "takes longest, at " : "",
                                  time_text(result.phases[phase], 2)));
  }
  std::string text = trains(*result.job.workload) ? capitalised(joined(parts, "; ")) + ". " : "";
  if (generates_ahead(result.job)) text += "Generation runs beside the rest. ";
  if (result.breakdown[TimeCategory::tail] >= 0.01 * result.step_time)
    text += fmt::format("The GPUs wait {} for the longest responses. ",
                        time_text(result.breakdown[TimeCategory::tail], 2));
  text += fmt::format(
      "An engine runs up to {} at once{}.",
      plural(std::llround(std::ceil(result.rollout->sequences - 1e-6)), "response"),
      result.rollout->preemptions >= 1 ? ", and its cache is so full that it preempts some" : "");
  return text + (result.offloads_state ? " The trainer's state waits on the host meanwhile." : "");
}

std::string memory_phrase(const Result& result) {
  const MemoryReport& memory = result.memory;
  const Occupancy& device = memory.device;
  const std::string_view noun = device_noun(*result.job.cluster);
  std::string held = memory_text(memory.held());
  if (!device.capacity) return fmt::format("{} per {}", held, noun);
  const std::string capacity = memory_text(*device.capacity);
  if (const std::string unit = held.substr(held.find(' ')); capacity.ends_with(unit))
    held.resize(held.size() - unit.size());
  return fmt::format("{} of {} per {}", held, capacity, noun);
}

std::string fit_sentence(const Result& result) {
  const MemoryReport& memory = result.memory;
  std::string text = memory_phrase(result) + peak_phrase(result);
  if (memory.host.needed > Bytes{})
    text += fmt::format(", and {}{} per host", memory_text(memory.host.needed),
                        memory.host.capacity ? " of " + memory_text(*memory.host.capacity) : "");
  if (memory.fit() == Fit::safe) return text;
  if (memory.is_beyond_failure)
    return text + ". This is tight: a plan that should need no more has run out of memory.";
  if (memory.did_fit) return text + ". This is tight: it has run, with little to spare.";
  if (const auto headroom = result.job.workload->memory_headroom)
    return fmt::format("{}. This is tight: it leaves less than {} free.", text,
                       percent_text(*headroom));
  if (memory.device.capacity && memory.high() > *memory.device.capacity)
    return fmt::format("{}. This is tight: it may need {}, and then runs out of memory.", text,
                       memory_text(memory.high()));
  return text + ". This is tight: a host may run out of memory.";
}

std::string outcome_phrase(const Result& result) {
  const auto& total = result.whole_run;
  std::string text = ranged_time(total ? total->time() : result.step_time, result.range) +
                     (total ? " in all" : " per step");
  if (!result.price) return text + ", no known price";
  return text + ", " +
         (total ? "about " + money_text(*result.whole_cost(), 2)
                : money_text(*result.price * kHour) + " per hour");
}

std::string terms_phrase(const Result& result) {
  constexpr Table<Availability, const char*> kWays{
      {"on demand", "on spot machines", "by reservation", "by contract"}};
  return kWays[result.availability] +
         (result.min_term > Seconds{} ? ", for at least " + time_text(result.min_term) : "");
}

std::string whole_run_sentence(const Result& result) {
  const WholeRun& run = *result.whole_run;
  if (run.failures + run.preemptions > 100 * run.steps)
    return "It is interrupted faster than it can restart and save, and would never finish.";
  Words parts{time_text(run.startup, 2) + " to start"};
  const auto add = [&](Seconds time, const std::string& words) {
    if (time >= 0.001 * run.time()) parts.push_back(time_text(time, 2) + words);
  };
  add(run.checkpoints, run.checkpoint_interval == run.steps
                           ? " to save"
                           : " for checkpoints every " + time_text(run.checkpoint_interval, 2));
  add(run.evaluation, " for evaluation");
  add(run.failures, " lost to failures");
  add(run.preemptions, " lost to preemption");
  return fmt::format("{}{}, with {}.", time_text(run.time(), 2),
                     result.price ? " and about " + money_text(*result.whole_cost(), 2) : "",
                     joined(parts, ", "));
}

std::string ratio_phrase(double ratio, std::string_view more, std::string_view less) {
  const double factor = std::max(ratio, 1 / ratio);
  const std::string_view word = ratio >= 1 ? more : less;
  if (factor >= 2) return fmt::format("{} times {}", number_text(factor, 2), word);
  return fmt::format("{} {}", percent_text(std::abs(ratio - 1)), word);
}

std::string shortfall_sentence(const Result& result) {
  const MemoryReport& memory = result.memory;
  const auto overflow = [](std::string_view place, const Occupancy& its) {
    return fmt::format("{} needs {} and has {}: {} short", place, memory_text(its.needed),
                       memory_text(*its.capacity), memory_text(its.needed - *its.capacity));
  };
  if (memory.device.fits() && memory.host.fits() && memory.server.fits())
    return fmt::format("It ran out of memory in a measured run, though {} is predicted.",
                       memory_phrase(result));
  if (!memory.host.fits() && memory.device.fits())
    return overflow("What is offloaded to a host", memory.host) + ".";
  if (memory.device.fits()) return overflow("The fullest parameter server", memory.server) + ".";
  if (const auto& engine = result.rollout;
      engine && !engine->fits && memory.phase == StepPhase::generation)
    return fmt::format(
        "The engine needs {} for its weights and {} for one response, and has {} of each GPU: {}.",
        memory_text(engine->weights + engine->workspace), memory_text(engine->cache),
        percent_text(*engine->strategy.memory),
        memory_text(*engine->strategy.memory * accelerator_of(*result.job.cluster).memory));
  Words parts;
  for (const MemoryPart part : largest_first(memory.parts)) {
    if (memory.parts[part] < 0.03 * memory.device.needed) continue;
    parts.push_back(fmt::format("{} {}", name_of(part), memory_text(memory.parts[part])));
  }
  std::string text = fmt::format("{}{} ({}).", overflow("A device", memory.device),
                                 peak_phrase(result), joined(parts, ", "));
  if (const Recommender* model = result.job.workload->model.recommender()) {
    const auto size = [](const EmbeddingTables& table) {
      return width_of(Precision::fp32) * table.rows * table.dim;
    };
    const auto largest = std::ranges::max_element(model->tables, {}, size);
    text += fmt::format(" The largest table, `tables[{}]`, is {}.", largest - model->tables.begin(),
                        size_text(size(*largest)));
  }
  return text;
}

}  // namespace rehearse
