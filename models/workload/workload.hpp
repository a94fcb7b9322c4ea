#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/software/framework_profile.hpp"
#include "models/workload/generation.hpp"
#include "models/workload/model.hpp"

namespace rehearse {

/// The year of a software stack that does not state one.
inline constexpr Count kDefaultSoftwareYear = 2026;

inline constexpr Count kMaxBatch = 1'000'000'000;

enum class Optimizer : std::uint8_t {
  sgd,
  momentum,
  adagrad,
  rowwise_adagrad,
  adam,
  adam_8bit,
  adafactor,
  lamb,
  none
};
constexpr auto names_of(Optimizer /*tag*/) {
  return spelled("sgd", "momentum", "adagrad", "rowwise_adagrad", "adam", "adam_8bit", "adafactor",
                 "lamb", "none");
}

/// The optimizer's own state for each parameter, in fp32, of a matrix with rows of `row` values.
constexpr Bytes state_per_parameter(Optimizer optimizer, double row) {
  const Table<Optimizer, double> bytes{{0, 4, 4, 4 / row, 8, 2, 8 / row, 8, 0}};
  return Bytes{bytes[optimizer]};
}

enum class FinetuneMethod : std::uint8_t { full, lora, qlora };
constexpr auto names_of(FinetuneMethod /*tag*/) { return spelled("full", "lora", "qlora"); }

enum class Projection : std::uint8_t { query, key, value, output, gate, up, down };
constexpr auto names_of(Projection /*tag*/) {
  return spelled("q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj");
}

enum class Quantization : std::uint8_t { nf4, gptq };
constexpr auto names_of(Quantization /*tag*/) { return spelled("nf4", "gptq"); }

struct Finetune {
  FinetuneMethod method = FinetuneMethod::full;
  Count rank = 16;
  Table<Projection, bool> targets{{true, true, true, true, true, true, true}};
  Quantization quantization = Quantization::nf4;
  /// On the input of each adapter.
  double dropout = 0;
  /// Whether the scenario has the key, and so starts from trained weights even with `full`.
  bool is_given = false;
};

/// `chunked` widens the logits a slice at a time, `sixteen_bit` never widens them, and `fused`
/// never holds them all.
enum class Loss : std::uint8_t { plain, chunked, fused, sixteen_bit };
constexpr auto names_of(Loss /*tag*/) { return spelled("plain", "chunked", "fused", "16bit"); }

/// Benchmarks force every expert to get the same number of tokens.
enum class Routing : std::uint8_t { learned, even };
constexpr auto names_of(Routing /*tag*/) { return spelled("learned", "even"); }

/// The type of the optimizer's moments, beside 16-bit weights.
enum class OptimizerPrecision : std::uint8_t { fp32, bf16 };
constexpr auto names_of(OptimizerPrecision /*tag*/) { return spelled("fp32", "bf16"); }

enum class Task : std::uint8_t { language_modeling, dpo, grpo, ppo, generation };
constexpr auto names_of(Task /*tag*/) {
  return spelled("language_modeling", "dpo", "grpo", "ppo", "generation");
}

enum class Need : std::uint8_t { custom_ops, dynamic_shapes };
constexpr auto names_of(Need /*tag*/) { return spelled("custom_ops", "dynamic_shapes"); }

struct InputPipeline {
  std::optional<Bytes> bytes_per_sample;
  std::optional<Seconds> cpu_per_sample;
  /// For the whole job.
  std::optional<BytesPerSecond> storage_bandwidth;
};

/// What a run spends beside its steps. docs/model.md has the source of each default.
struct Overheads {
  Seconds startup{600};
  /// From an interruption until training goes on from the last checkpoint.
  Seconds restart{600};
  Seconds device_mtbf = 50'000 * kHour;
  /// The mean time until one spot machine or slice is taken away.
  Seconds spot_lifetime = 10 * kDay;
  /// For the whole job.
  std::optional<BytesPerSecond> checkpoint_bandwidth;
  std::optional<Seconds> checkpoint_interval;
  /// Instead of the interval, as frameworks count it.
  std::optional<Count> steps_per_checkpoint;
  std::optional<Count> steps_per_evaluation;
  /// In one evaluation.
  std::optional<Count> evaluation_samples;
};

enum class LengthUnit : std::uint8_t { tokens, samples, steps, epochs };
constexpr auto names_of(LengthUnit /*tag*/) {
  return spelled("tokens", "samples", "steps", "epochs");
}

struct RunLength {
  LengthUnit unit = LengthUnit::steps;
  double amount = 0;
};

enum class TowerTraining : std::uint8_t { frozen, trained };
constexpr auto names_of(TowerTraining /*tag*/) { return spelled("frozen", "trained"); }

struct ImageSize {
  Count width = 0;
  Count height = 0;
};

/// The work to be done. What is optional here depends on the device, and is settled in
/// `SoftwareStack`.
struct Workload {
  Model model;
  Count global_batch = 1;
  /// 1 for models without tokens.
  Count seq_len = 1;
  /// Of samples of unequal length, of which `seq_len` is then the longest.
  std::optional<Count> mean_seq_len;
  /// Samples are joined into sequences of `seq_len`, which the batch then counts.
  bool packing = false;
  /// The decoder's tokens, where there is an encoder.
  std::optional<Count> target_len;
  /// In a sample of a vision-language model. Their tokens are part of `seq_len`.
  Count images = 0;
  std::optional<ImageSize> image_size;
  Count frames = 1;
  TowerTraining vision_tower = TowerTraining::frozen;
  Task task = Task::language_modeling;
  /// For a task that generates, these set `seq_len` and `mean_seq_len`.
  Generation generation;
  Reinforcement rl;
  std::optional<RunLength> length;
  std::optional<Count> dataset_samples;
  Optimizer optimizer = Optimizer::adam;
  OptimizerPrecision optimizer_precision = OptimizerPrecision::fp32;
  Routing routing = Routing::learned;
  Finetune finetune;
  /// The scenario names neither a fine-tune nor a library, whose users start from trained weights.
  bool is_pretraining = false;
  std::vector<Need> needs;
  InputPipeline input;
  Overheads overheads;
  /// The share of each memory that a safe plan leaves free; absent for the error of the prediction.
  std::optional<double> memory_headroom;
  Count year = kDefaultSoftwareYear;

  std::optional<Precision> precision;
  std::optional<Weights> weights;
  /// Whether the scenario names its framework, and the one that runs on each kind of device.
  bool names_framework = false;
  std::optional<Library> library;
  Table<DeviceKind, const FrameworkProfile*> frameworks;
  std::optional<AttentionKernel> attention;
  std::optional<bool> compiled;
  std::optional<bool> fused_kernels;
  Loss loss = Loss::plain;
  /// By experts, for its hardware, as vendors' benchmarks are.
  bool tuned = false;
  std::optional<bool> expandable_segments;
  /// The weights of fp8 matmuls have no 16-bit copy.
  std::optional<bool> fp8_weights;

  Notes notes;
};

inline bool generates(const Workload& workload) { return workload.task >= Task::grpo; }
inline bool trains(const Workload& workload) { return workload.task != Task::generation; }

/// The samples of one optimizer update.
inline Count update_batch(const Workload& workload) {
  return workload.global_batch / workload.rl.updates;
}

/// The sequences in one sample: two where a chosen answer is set against a rejected one.
inline Count sequences_per_sample(const Workload& workload) {
  return workload.task == Task::dpo ? 2 : 1;
}

/// The mean length of a sequence of the batch, without padding.
inline Count filled_length(const Workload& workload) {
  return workload.packing ? workload.seq_len : workload.mean_seq_len.value_or(workload.seq_len);
}

inline Count tokens_per_sample(const Workload& workload) {
  return sequences_per_sample(workload) * filled_length(workload);
}

/// The positions that a front end makes of one image, video or recording.
Count positions_of(const Patches& patches, const Workload& workload);
Count positions_of(const Latents& latents, const Workload& workload);
/// The pieces of a video that a vision tower takes one by one.
Count clips_of(const Patches& patches, const Workload& workload);
/// What all the images of a sample take of its sequence.
Count image_tokens(const Workload& workload);
/// The longest sequence that a stack of the workload's model works on.
Count length_of(const Stack& stack, const Workload& workload);
/// What context parallelism cuts; 1 for a model without a sequence.
Count context_length(const Workload& workload);

/// The expected length of the longest of that many sequences.
double longest_of(const Workload& workload, Count sequences);

/// What packed samples are taken to fill of a sequence, where their length is not given.
inline constexpr double kUsualPackedShare = 0.25;
/// The mean length of the sample that a token belongs to, which bounds its attention.
double attention_span(const Workload& workload);

/// Whole steps: a last, partial batch takes a step too.
std::optional<double> step_count(const Workload& workload);

}  // namespace rehearse
