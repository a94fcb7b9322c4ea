#pragma once

#include "models/training/result.hpp"
#include "tools/interop/launch/start_command.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/framework/frameworks.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/validation.hpp"

namespace rehearse {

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
  /// The same for what the software has, but its export does not write.
  void require_written(bool holds, const std::string& key, std::string_view what, std::string help);
  /// Records one for each thing in the job that its framework does not support.
  void require_support();
  /// Records one for a pipeline whose schedule the writer has no words for.
  void require_schedule(std::initializer_list<std::string_view> written);

  /// Whether the model is the one that the shipped catalog names so, but for its rotary base.
  [[nodiscard]] bool trains(std::string_view name) const;

  /// What is planned and predicted, as `#` lines.
  [[nodiscard]] std::string heading() const;
  /// When and where it saves, what stops it, and all that the user has to supply.
  [[nodiscard]] std::string instructions() const;
  /// The whole of a script that runs `start`, and is saved as `name`.
  [[nodiscard]] std::string script(std::string_view name) const;
  /// The comment from which `import` learns the scenario again.
  [[nodiscard]] std::string scenario_hint() const;
  [[nodiscard]] Count save_steps() const;
  /// For what is easily overlooked.
  void need_and_note(const std::string& need) {
    needs.push_back(need);
    notes.push_back("You supply: " + need);
  }
  /// Adds what a user who starts it by hand has to install and set.
  void need_setup();
  [[nodiscard]] bool checks_only() const { return purpose == Purpose::check; }
  /// False for a check, and for a plan that is refused.
  [[nodiscard]] bool has_text() const { return !checks_only() && errors.empty(); }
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
  /// For a launcher: the best target that it can start. Empty where there is none.
  std::string_view inner_target;

  std::string text;
  StartCommand start;
  /// The items of the header's list of what the user has to supply.
  std::vector<std::string> needs;
  /// Where it writes, and who sees to that, as a sentence of the header. Empty for the usual.
  std::string saving;
  bool checks_data = true;
  /// Printed beside the text.
  std::vector<std::string> notes;
  std::vector<ValidationError> errors;
};

/// Each fills in `text`, unless it has errors.
void write_vertex(ExportBuilder& builder);
void write_transformers(ExportBuilder& builder);
void write_verl(ExportBuilder& builder);
void write_megatron(ExportBuilder& builder);
void write_automodel(ExportBuilder& builder);
void write_deepspeed(ExportBuilder& builder);
void write_torchtitan(ExportBuilder& builder);
void write_torchtitan_toml(ExportBuilder& builder);
void write_maxtext(ExportBuilder& builder);
void write_pytorch(ExportBuilder& builder);
void write_torchrec(ExportBuilder& builder);
void write_tensorflow(ExportBuilder& builder);
void write_jax(ExportBuilder& builder);
void write_slurm(ExportBuilder& builder);
void write_skypilot(ExportBuilder& builder);

/// A task that runs the script of a trial, with the builder's packages and image.
void write_skypilot_trial(ExportBuilder& builder, const std::string& heading,
                          const std::string& script);
/// The `#SBATCH` lines for one task on each node. A job that `resumes` may be started again.
std::string slurm_directives(const std::string& name, const Cluster& cluster,
                             std::optional<Seconds> limit, bool resumes);
/// A list with dashes, as `#` lines.
std::string comment_list(const std::vector<std::string>& items);

/// The `zero_optimization` of a DeepSpeed configuration.
Json zero_section(const Strategy& strategy);
/// The class of `tf.distribute` that goes with the hardware.
std::string_view tensorflow_strategy(const Job& job);

/// In letters, digits, points and dashes.
std::string plain_name(const std::string& given);
inline std::string job_name(const Model& model) { return "train-" + plain_name(model.name); }
/// The comment from which `import` learns the hardware again.
std::string machine_hint(const Cluster& cluster);

/// Those without which Transformers runs the job's layers many times slower.
std::vector<std::string> kernel_packages(const Job& job);

/// Records an error for what neither TRL's export nor verl's sets up of an engine.
void require_plain_engine(ExportBuilder& builder);

/// For software whose options describe `kind: transformer` alone. Refuses any other decoder.
const Transformer* plain_transformer(ExportBuilder& builder);

/// Whether the job is timed on layers that no library supplies, and what they are taken to have.
inline bool has_own_layers(const Job& job) {
  return job.workload->model.layer_stack && job.stack.framework->library == Library::none;
}
inline constexpr std::string_view kOwnLayers =
    "fused projections and the fastest kernels (for Hugging Face's, add `library: transformers`)";

/// Adds to `needs` what the prediction assumed of a model that the user brings.
void need_assumed_model(ExportBuilder& builder);

inline bool uses_deepspeed(const Job& job) { return job.stack.framework->name == "deepspeed"; }

inline bool checkpoints_layers(const Strategy& strategy) {
  return strategy.recompute == Recompute::full && strategy.recompute_layers != 0;
}

/// Megatron Core's `pipeline_model_parallel_layout`, from the layers of each chunk.
std::string megatron_layout(const std::vector<Count>& layers);

}  // namespace rehearse
