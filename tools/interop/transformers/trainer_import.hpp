#pragma once

#include <span>

#include "models/training/job/strategy.hpp"
#include "models/workload/workload.hpp"
#include "tools/interop/launch/config_reader.hpp"

namespace rehearse {

/// FSDP 1's strategies, in its order. The last two shard within a node.
inline constexpr std::array kFsdpLevels{Sharding::full, Sharding::gradients, Sharding::none,
                                        Sharding::full, Sharding::gradients};

/// What the configurations of Accelerate, Axolotl, LLaMA-Factory and TRL have in common.
class TrainerImport : protected ConfigReader {
 protected:
  TrainerImport(const Node& config, const Catalog& catalog);

  /// Without case and separators; empty where it is absent.
  std::string word(const std::string& key);
  /// The same, for the key to be left unread.
  [[nodiscard]] std::string word_at(const std::string& key) const;

  void read_model(const std::string& key);
  void read_batch(const std::string& micro_batch_key, Count usual);
  /// After the batch, whose `max_steps` goes first.
  void read_epochs(const std::string& key, double usual);
  void read_length(const std::string& key, Count usual, bool packs);
  void read_optimizer(const std::string& key);
  void read_attention(const std::string& key);
  /// A list of modules, their names with commas between, or a regular expression.
  void read_targets(const std::string& key);
  /// After the adapters: a checkpoint that is already quantized makes them QLoRA.
  void read_quantized_base();
  /// `evaluation_key` has the size of the validation set.
  void read_intervals(const std::string& evaluation_key);
  void read_adapter_dropout(const std::string& key = "lora_dropout");
  /// The Trainer's `deepspeed` and `fsdp`.
  void read_sharding();
  /// `fsdp_config`, whose keys may start with `fsdp_`. `level` is in `kFsdpLevels`.
  void read_fsdp(std::size_t level = 0);
  /// The Trainer's `fsdp`: a flag, a list of options, or their names with spaces between. Returns
  /// the level, if it turns FSDP on.
  std::optional<std::size_t> read_fsdp_options();
  /// `shards` and `copies` are the two axes of data parallelism, where the file gives them.
  void set_degrees(Count tensor, Count context, std::optional<Count> shards,
                   std::optional<Count> copies);
  void add_offload(std::string_view what);
  /// Says that images are left out, if the model takes them or the file has one of these keys.
  void note_images(std::initializer_list<std::string_view> keys);
  /// A DeepSpeed configuration in place, or its path.
  void read_deepspeed(const std::string& key);
  void use_deepspeed();

  /// For values that the trainer knows.
  static void refuse_unmodelled(const Node& given, std::span<const std::string_view> values,
                                std::string_view modelled);

 private:
  const Node* find_fsdp(const std::string& key);
  void adopt_deepspeed(const Node& config);

  const Catalog& catalog_;
  std::string model_key_;
  bool has_tower_ = false;
  /// Of the checkpoint, as `quantization_in_name` gives it.
  std::string quantization_;
};

}  // namespace rehearse
