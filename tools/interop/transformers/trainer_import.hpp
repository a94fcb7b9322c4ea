#pragma once

#include "models/training/job/strategy.hpp"
#include "models/workload/workload.hpp"
#include "tools/interop/launch/config_reader.hpp"

namespace rehearse {

/// FSDP 1's strategies, in its order. The last two shard within a node.
inline constexpr std::array kFsdpLevels{Sharding::full, Sharding::gradients, Sharding::none,
                                        Sharding::full, Sharding::gradients};

/// What the configurations of Accelerate, Axolotl and LLaMA-Factory have in common.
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
  /// A list of modules, or their names with commas between.
  void read_targets(const std::string& key);
  void read_adapter_dropout();
  /// `fsdp_config`, whose keys may start with `fsdp_`. `level` is in `kFsdpLevels`.
  void read_fsdp(std::size_t level = 0);
  /// A DeepSpeed configuration in place, or its path.
  void read_deepspeed(const std::string& key);
  void use_deepspeed();

  /// For values that the trainer knows.
  static void refuse_unmodelled(const Node& given, std::span<const std::string_view> values,
                                std::string_view modelled);

  Imported done(std::string format) &&;

 private:
  const Node* find_fsdp(const std::string& key);
  void adopt_deepspeed(const Node& config);

  const Catalog& catalog_;
};

}  // namespace rehearse
