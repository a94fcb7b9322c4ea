#include "tools/io/scenario/generation_keys.hpp"

#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "tools/io/framework/frameworks.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

const Keys<Generation>& generation_keys() {
  static const Keys<Generation> kKeys{
      key("samples_per_prompt", &Generation::samples_per_prompt, count_type(1, 65536)).shortened(),
      key("prompt_len", &Generation::prompt_len, length_type()).shortened(),
      key("response_len", &Generation::response_len, length_type()).shortened(),
      key("max_prompt_len", &Generation::max_prompt_len, length_type()).shortened(),
      key("max_response_len", &Generation::max_response_len, length_type()).shortened(),
      key("engine", &Generation::engine, enum_type<EngineKind>()).shortened(),
      key("precision", &Generation::precision, enum_type<Precision>()),
      key("kv_precision", &Generation::kv_precision, enum_type<Precision>()).shortened(),
      key("cuda_graphs", &Generation::cuda_graphs, flag_type()).shortened(),
      key("sleep", &Generation::sleep, flag_type()),
      key("tool_time", &Generation::tool_time, duration_type(true)).shortened()};
  return kKeys;
}

const Keys<Reinforcement>& reinforcement_keys() {
  static const Keys<Reinforcement> kKeys{
      key("updates", &Reinforcement::updates, count_type(1, 65536)).shortened(),
      key("reference_model", &Reinforcement::reference_model, flag_type()).shortened(),
      key("staleness", &Reinforcement::staleness, count_type(0, 1024)).shortened(),
      key("partial_rollouts", &Reinforcement::partial_rollouts, flag_type()).shortened(),
      key("reward_time", &Reinforcement::reward_time, duration_type(true)).shortened()};
  return kKeys;
}

const Keys<EngineStrategy>& engine_keys() {
  static const Keys<EngineStrategy> kKeys{
      key("devices", &EngineStrategy::devices, count_type(1, kMaxDevices)),
      key("tensor", &EngineStrategy::tensor, count_type(1, 1024)),
      key("expert", &EngineStrategy::expert, count_type(1, 1024)),
      key("memory", &EngineStrategy::memory, share_type()),
      key("max_sequences", &EngineStrategy::max_sequences, count_type(1, kMaxBatch)),
      key("offload_trainer", &EngineStrategy::offload_trainer, flag_type())};
  return kKeys;
}

void refuse_idle_keys(const Workload& workload, Fields& fields) {
  const auto refuse = [&](const char* key, const char* help) {
    if (fields.find(key) != nullptr)
      fail(fields.node().locate(key),
           fmt::format("`{}` is not for the task `{}`", key, name_of(workload.task)), help);
  };
  if (!generates(workload)) refuse("generation", "add `task: grpo`, `ppo` or `generation`");
  if (!generates(workload) || !trains(workload)) refuse("rl", "use `task: grpo` or `ppo`");
  if (workload.library >= Library::verl && !(generates(workload) && trains(workload)))
    fail(fields.node().locate("software.library"),
         fmt::format("{} is for reinforcement learning", name_of(*workload.library)),
         "use `task: grpo` or `ppo`, or remove `library`");
  if (!generates(workload)) return;
  for (const char* key : {"seq_len", "mean_seq_len", "packing"})
    refuse(key, "give the lengths under `generation`, as `prompt_len` and `response_len`");
  refuse("input", "remove it");
  if (!trains(workload) && workload.finetune.method != FinetuneMethod::full)
    refuse("finetune", "remove it");
  if (kind_of(workload.model) != ModelKind::decoder || !predicts_tokens(workload.model) ||
      workload.images > 0)
    fail(fields.node().locate("task"),
         "generation is modelled for a decoder with its language head, on text",
         "remove `task`, or use such a model without `images`");
}

void settle_lengths(Workload& workload, const Node& node) {
  Generation& its = workload.generation;
  if (its.response_len == 0 && !its.max_response_len) {
    its.max_response_len = 4096;
    workload.notes.assume(NoteKind::workload, "max_response_len 4096");
  } else if (!its.max_response_len) {
    workload.notes.assume(
        NoteKind::workload,
        "responses of one length, which is too hopeful (give `max_response_len`)");
  }
  // In published runs the mean is between a twentieth and four fifths of the cap.
  const auto settle = [&](Count& mean, const std::optional<Count>& most, const char* name,
                          Count usual) {
    if (mean == 0) {
      mean = most ? ceil_div(*most, 3) : usual;
      workload.notes.assume(NoteKind::workload, fmt::format("{} {}", name, mean));
    }
    if (most && mean > *most)
      fail(node.locate(fmt::format("generation.{}", name)),
           fmt::format("`{0}` is above the `max_{0}` of {1}", name, *most),
           "the first is the mean, and the second the cap");
  };
  settle(its.prompt_len, its.max_prompt_len, "prompt_len", 256);
  settle(its.response_len, its.max_response_len, "response_len", 0);
  // Trainers pad to a multiple that context parallelism can cut.
  workload.seq_len = ceil_div(its.longest_prompt() + its.longest_response(), 16) * 16;
  workload.mean_seq_len = its.prompt_len + its.response_len;
}

/// A batch job hands its engines much at once, so that the last responses of a batch count little.
Count responses_at_once(const Workload& workload) {
  constexpr double kMost = 65536;
  const auto& length = workload.length;
  if (!length || length->unit == LengthUnit::steps) return 1024;
  const double each = length->unit == LengthUnit::tokens ? 1.0 / *workload.mean_seq_len
                      : length->unit == LengthUnit::epochs
                          ? static_cast<double>(workload.dataset_samples.value_or(1)) *
                                workload.generation.samples_per_prompt
                          : 1;
  const double all = length->amount * each;
  return std::llround(std::ceil(all / std::ceil(all / kMost)));
}

void settle_responses(Workload& workload, Fields& fields) {
  Count& samples = workload.generation.samples_per_prompt;
  if (samples == 0) {
    samples = trains(workload) ? 8 : 1;
    if (samples > 1) workload.notes.assume(NoteKind::workload, "samples_per_prompt 8");
  }
  const Count updates = workload.rl.updates;
  if (fields.find("global_batch") == nullptr) {
    const Count prompts = trains(workload) ? 64 : ceil_div(responses_at_once(workload), samples);
    workload.global_batch = std::min(kMaxBatch, samples * updates * ceil_div(prompts, updates));
    workload.notes.assume(NoteKind::workload,
                          fmt::format("global_batch {}", workload.global_batch));
  }
  for (const auto& [key, count] :
       {std::pair{"samples_per_prompt", samples}, {"updates", updates}}) {
    if (workload.global_batch % count != 0)
      fail(fields.node().locate("global_batch"),
           fmt::format("global_batch {} is no multiple of the {} `{}`", workload.global_batch,
                       count, key),
           "it counts the responses of a step: prompts x samples_per_prompt");
  }
}

}  // namespace

ValueType<Generation> generation_type() { return map_type(generation_keys); }
ValueType<Reinforcement> reinforcement_type() { return map_type(reinforcement_keys); }
ValueType<EngineStrategy> engine_strategy_type() { return map_type(engine_keys); }

void settle_generation(Workload& workload, Fields& fields) {
  refuse_idle_keys(workload, fields);
  if (!generates(workload)) return;
  settle_lengths(workload, fields.node());
  settle_responses(workload, fields);
  // verl cannot run ahead without them.
  if (workload.rl.staleness > 0 && workload.library.value_or(Library::verl) == Library::verl &&
      fields.find("rl")->find("partial_rollouts") == nullptr)
    workload.rl.partial_rollouts = true;
  // No trainer takes part.
  if (!trains(workload)) set_framework(workload, &framework_named("other"));
}

std::optional<ValidationError> validate_engine(const Workload& workload, const Cluster& cluster,
                                               const std::optional<EngineStrategy>& engine) {
  if (!engine) return std::nullopt;
  const auto error = [](const char* key, std::string message, std::string help) {
    return ValidationError{std::string("strategy.generation") + key, std::move(message),
                           std::move(help)};
  };
  if (!generates(workload))
    return error("", "the task does not generate", "remove `generation`, or add `task: grpo`");
  const Count all = device_count(cluster);
  const Count devices = engine->devices.value_or(all);
  if (engine->devices && !trains(workload))
    return error(".devices", "all devices generate in this task", "remove `devices`");
  if (engine->devices && devices >= all)
    return error(".devices",
                 fmt::format("{} for generation leave none of the {} to train",
                             plural(devices, "device"), all),
                 "give fewer, or remove `devices` to share them all");
  if (const Count each = cluster.pools.front().machine.devices; all > each && devices % each != 0)
    return error(".devices", "on several nodes, whole nodes are set apart",
                 fmt::format("use a multiple of {}", each));
  const Count tensor = engine->tensor.value_or(1);
  const Count expert = engine->expert.value_or(1);
  if (const Count both = std::gcd(devices, splittable_heads(*workload.model.layer_stack));
      both % tensor != 0)
    return error(
        ".tensor",
        fmt::format(
            "the engine's tensor {} does not divide both the heads and the {} that generate",
            tensor, plural(devices, "device")),
        fmt::format("use a divisor of {}", both));
  const Experts* experts = experts_of(workload.model);
  if (std::gcd(devices, experts != nullptr ? experts->count : 1) % expert != 0 ||
      std::max(tensor, expert) % std::min(tensor, expert) != 0)
    return error(
        ".expert",
        fmt::format(
            "the engine's expert {} does not suit the experts, the devices and its tensor degree",
            expert),
        "use a divisor of the first two that is a multiple or a divisor of the last");
  if (workload.generation.engine == EngineKind::transformers && tensor * expert > 1)
    return error(".tensor", "Transformers generates on each device by itself",
                 "use `engine: vllm`");
  return std::nullopt;
}

}  // namespace rehearse
