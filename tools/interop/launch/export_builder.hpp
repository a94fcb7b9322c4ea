#pragma once

#include "models/training/result.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/framework/frameworks.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/validation.hpp"

namespace rehearse {

/// How a launcher starts an export on each node, where NODE_RANK and MASTER_ADDR are set.
struct StartCommand {
  /// What the text is saved as.
  std::string file;
  /// The user's arguments may follow it.
  std::string command;
  /// As pip names them, where they depend on the plan.
  std::vector<std::string> packages{};
};

enum class Purpose : std::uint8_t {
  file,
  /// Of a launcher's file.
  part,
  /// Only the errors are wanted, and the plan holds nothing but its job.
  check
};

/// A launch configuration while it is written.
struct ExportBuilder {
  ExportBuilder(const Result& plan, const Catalog& catalog, const Framework& support,
                std::string software)
      : plan(plan),
        job(plan.job),
        strategy(job.strategy),
        workload(*job.workload),
        cluster(*job.cluster),
        catalog(catalog),
        support(support),
        software(std::move(software)) {}

  /// Records an error unless the target can express what `holds` is about.
  void require(bool holds, const std::string& key, std::string_view what, std::string help);
  /// Records one for each thing in the job that its framework does not support.
  void require_support();
  /// Records one for a pipeline whose schedule the writer has no words for.
  void require_schedule(std::initializer_list<std::string_view> written);

  /// Whether the model has the shape of the one that the shipped catalog names so.
  [[nodiscard]] bool trains(std::string_view name) const;

  /// What is planned and predicted, as `#` lines.
  [[nodiscard]] std::string heading() const;
  /// The comment from which `import` learns the scenario again.
  [[nodiscard]] std::string scenario_hint() const;
  /// Shell lines that write `text` to the file that `start` names.
  [[nodiscard]] std::string saving_command() const;
  /// A `torchrun` command for every node, up to the program.
  [[nodiscard]] std::string torchrun() const;
  [[nodiscard]] bool checks_only() const { return purpose == Purpose::check; }
  [[nodiscard]] Count devices_per_node() const { return cluster.pools.front().machine.devices; }

  const Result& plan;
  const Job& job;
  const Strategy& strategy;
  const Workload& workload;
  const Cluster& cluster;
  const Catalog& catalog;
  /// What the target can run.
  const Framework& support;
  /// With its version.
  std::string software;
  Purpose purpose = Purpose::file;

  std::string text;
  StartCommand start;
  /// What the user has to do beside using the text.
  std::vector<std::string> notes;
  std::vector<ValidationError> errors;
};

/// Each fills in `text`, unless it has errors.
void write_vertex(ExportBuilder& builder);
void write_transformers(ExportBuilder& builder);
void write_megatron(ExportBuilder& builder);
void write_deepspeed(ExportBuilder& builder);
void write_torchtitan(ExportBuilder& builder);
void write_torchtitan_toml(ExportBuilder& builder);
void write_maxtext(ExportBuilder& builder);
void write_pytorch(ExportBuilder& builder);
void write_torchrec(ExportBuilder& builder);
void write_tensorflow(ExportBuilder& builder);
void write_jax(ExportBuilder& builder);
void write_slurm(ExportBuilder& builder);
/// The second rents the machines around another export or, without one, the user's own program.
void check_skypilot(ExportBuilder& builder);
void write_skypilot(ExportBuilder& builder, const ExportBuilder* inner, std::string_view target);

/// The flags of `pretrain_gpt.py`, each with its value and quoted for a shell.
std::vector<std::string> megatron_flags(ExportBuilder& builder);
/// The `zero_optimization` of a DeepSpeed configuration.
Json zero_section(const Strategy& strategy);
/// The class of `tf.distribute` that goes with the hardware.
std::string_view tensorflow_strategy(const Job& job);
/// The `export` lines that Megatron's flags need.
std::string megatron_environment(const Job& job);

/// "train-" and the model, in letters, digits, points and dashes.
std::string job_name(const Model& model);
/// Words that a shell takes as they are, one to a line after the first.
std::string continued(const std::vector<std::string>& lines);
/// The comment from which `import` learns the hardware again.

std::string machine_hint(const Cluster& cluster);

/// Those without which Transformers runs the job's layers many times slower.
std::vector<std::string> kernel_packages(const Job& job);

/// For software whose options describe `kind: transformer` alone. Refuses any other decoder.
const Transformer* plain_transformer(ExportBuilder& builder);

inline bool uses_deepspeed(const Job& job) { return job.stack.framework->name == "deepspeed"; }

inline bool checkpoints_layers(const Strategy& strategy) {
  return strategy.recompute == Recompute::full && strategy.recompute_layers != 0;
}

}  // namespace rehearse
