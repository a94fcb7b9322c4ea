#include "tools/interop/launch/export_builder.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/interop/launch/imported.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {

void ExportBuilder::require(bool holds, const std::string& key, std::string_view what,
                            std::string help) {
  if (!holds) errors.push_back(cannot_express(software, what, key, std::move(help)));
}

void ExportBuilder::require_support() {
  std::ranges::move(Support::for_export(support).refusals(job, software),
                    std::back_inserter(errors));
  if (strategy.sync == Sync::reduction_server)
    notes.emplace_back(
        "The reducers need no change to the training code; `export --to vertex` starts them.");
}

void ExportBuilder::require_schedule(std::initializer_list<std::string_view> written) {
  require(strategy.pipeline == 1 || !errors.empty() ||
              std::ranges::count(written, name_of(strategy.schedule)) > 0,
          "strategy.schedule", strategy.schedule->description, "use another schedule");
}

bool ExportBuilder::trains(std::string_view name) const {
  const Model& known = *catalog.models.find(name);
  // Most are told apart without the full comparison.
  return known.provenance.built_in && layer_count(known) == layer_count(workload.model) &&
         has_same_shape(known, workload.model);
}

std::string ExportBuilder::heading() const {
  if (checks_only()) return {};
  return comment_lines(fmt::format("For {}, from rehearse. {}", software,
                                   workload_sentence(workload, plan.facts))) +
         comment_lines(fmt::format("On {}: {}.", hardware_phrase(cluster), strategy_phrase(job))) +
         comment_lines(
             fmt::format("Predicted: {}; {}.", outcome_phrase(plan), memory_phrase(plan)));
}

std::string ExportBuilder::scenario_hint() const {
  if (purpose != Purpose::file) return {};
  return "\n# For `rehearse import`:\n" + std::string(kScenarioHint) +
         write_scenario(job).dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::string ExportBuilder::saving_command() const {
  return fmt::format("cat >{} <<'END_OF_FILE'\n{}END_OF_FILE\n", start.file, text);
}

std::string ExportBuilder::torchrun() const {
  const Count nodes = node_count(cluster);
  return fmt::format(
      "torchrun --nnodes {} --nproc_per_node {} {}", nodes, devices_per_node(),
      nodes == 1 ? "--standalone" : R"(--rdzv_backend c10d --rdzv_endpoint "$MASTER_ADDR:29500")");
}

std::string_view tensorflow_strategy(const Job& job) {
  if (job.cluster->torus) return "TPUStrategy";
  if (job.strategy.sync == Sync::parameter_server) return "ParameterServerStrategy";
  if (node_count(*job.cluster) > 1) return "MultiWorkerMirroredStrategy";
  return device_count(*job.cluster) > 1 && kind_of(*job.cluster) == DeviceKind::gpu
             ? "MirroredStrategy"
             : "OneDeviceStrategy";
}

std::string job_name(const Model& model) {
  std::string name = model.name.substr(0, 40);
  std::ranges::replace_if(
      name,
      [](unsigned char letter) {
        return letter > 'z' || (std::isalnum(letter) == 0 && letter != '.');
      },
      '-');
  return "train-" + name;
}

std::string continued(const std::vector<std::string>& lines) {
  return fmt::format("{}\n", fmt::join(lines, " \\\n  "));
}

std::string machine_hint(const Cluster& cluster) {
  return std::string(kMachineHint) +
         write_cluster(cluster)["machine"].dump(-1, ' ', true, Json::error_handler_t::replace) +
         "\n";
}

const Transformer* plain_transformer(ExportBuilder& builder) {
  const Model& model = builder.workload.model;
  if (kind_of(model) == ModelKind::decoder && model.transformer() == nullptr) {
    const std::vector<std::string_view> layers = special_layers(*model.layer_stack);
    builder.require(
        false, "workload.model",
        layers.empty() ? "layers of several shapes" : fmt::format("`{}` layers", layers.front()),
        "`--to transformers`, `--to pytorch` and `--to slurm` take any layers");
  }
  return model.transformer();
}

std::vector<std::string> kernel_packages(const Job& job) {
  const auto& model = job.workload->model.layer_stack;
  if (!model || kind_of(*job.cluster) != DeviceKind::gpu) return {};
  std::vector<std::string> packages;
  for (const std::string_view layer : special_layers(*model)) {
    if (layer == GatedDeltaNet::kName) packages.emplace_back("flash-linear-attention");
    if (layer == Mamba2::kName) packages.emplace_back("mamba-ssm");
  }
  if (!packages.empty()) packages.emplace_back("causal-conv1d");
  return packages;
}

}  // namespace rehearse
