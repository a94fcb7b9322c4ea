#pragma once

#include "tools/io/document/document_writer.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// Starts the comment in which an exported script names its hardware.
inline constexpr std::string_view kMachineHint = "# rehearse machine: ";

/// Starts the one that holds the whole scenario, in a format whose settings `import` does not read.
inline constexpr std::string_view kScenarioHint = "# rehearse scenario: ";

/// A setting of the file that the scenario has no key for.
struct Leftover {
  std::string setting;
  Location at;
  /// Where it may change time or memory by much, its kind in `configs/imports/kinds.yaml`. The
  /// import is then refused.
  std::string kind{};
};

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library's null value cannot throw.
struct Imported {
  std::string format;
  Json scenario;
  /// What may change speed or memory, and what is known not to. See `unread_settings.hpp`.
  std::vector<Leftover> unmapped;
  std::vector<Leftover> ignored;
  std::vector<std::string> assumed;

  /// What the file tells of the hardware.
  std::optional<Count> devices;
  std::optional<Count> devices_per_node;
  std::optional<Count> nodes;
  /// The parallel degrees need a multiple of this many devices.
  Count least_devices = 1;
  /// Where the file leaves the global batch or the micro-batch to follow from the replicas.
  std::optional<Count> samples_per_replica;
  std::optional<Count> micro_batches;
  /// State is sharded within each node, however many devices that has.
  bool shards_within_node = false;
  /// A model that the file names, but whose shape is not known.
  std::string unknown_model;
  /// As `--set` takes it; empty where the file names none.
  std::string machine;
  /// False for a guess from a label.
  bool machine_is_named = false;
};

/// These three give nothing for a script without such a command.
std::optional<Imported> from_megatron(const std::shared_ptr<const Source>& source,
                                      const Catalog& catalog);
std::optional<Imported> from_trainer_command(const std::shared_ptr<const Source>& source,
                                             const Catalog& catalog);
std::optional<Imported> from_verl(const std::shared_ptr<const Source>& source,
                                  const Catalog& catalog);
Imported from_deepspeed(const Node& config);
Imported from_accelerate(const Node& config, const Catalog& catalog);
Imported from_axolotl(const Node& config, const Catalog& catalog);
Imported from_llama_factory(const Node& config, const Catalog& catalog);
Imported from_llama_factory_v1(const Node& config, const Catalog& catalog);
Imported from_trl(const Node& config, const Catalog& catalog);
Imported from_torchtitan(const Node& config, const Catalog& catalog);

}  // namespace rehearse
