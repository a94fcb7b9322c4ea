#include "tools/interop/launch/export_builder.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "tools/interop/launch/imported.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {

void ExportBuilder::require(bool holds, const std::string& key, std::string_view what,
                            std::string help) {
  if (!holds) errors.push_back(cannot_express(software, what, key, std::move(help)));
}

void ExportBuilder::require_written(bool holds, const std::string& key, std::string_view what,
                                    std::string help) {
  if (!holds)
    errors.push_back(
        cannot_express("rehearse's export for " + software, what, key, std::move(help)));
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
  if (!known.provenance.built_in || layer_count(known) != layer_count(workload.model) ||
      !has_same_shape(known, workload.model))
    return false;
  const ModelDetails& own = workload.model.details;
  const ModelDetails& its = known.details;
  const bool is_gated = known.transformer()->gated_ffn;
  const auto computation = [&](const ModelDetails& details) {
    ExpertRouter router = details.router;
    router.aux_loss = 0;
    return std::tuple(function_of(details.activation, is_gated), details.rotary_fraction,
                      details.yarn.has_value(), details.parallel_residual,
                      details.scaled_embeddings, details.zero_centered_norms, router,
                      details.other_operations);
  };
  const bool is_shape_alone = own.family.empty() && computation(own) == computation({});
  return is_shape_alone ||
         (computation(own) == computation(its) && own.softcapped_logits == its.softcapped_logits);
}

std::string_view tensorflow_strategy(const Job& job) {
  if (job.cluster->torus) return "TPUStrategy";
  if (job.strategy.sync == Sync::parameter_server) return "ParameterServerStrategy";
  if (node_count(*job.cluster) > 1) return "MultiWorkerMirroredStrategy";
  return device_count(*job.cluster) > 1 && kind_of(*job.cluster) == DeviceKind::gpu
             ? "MirroredStrategy"
             : "OneDeviceStrategy";
}

std::string plain_name(const std::string& given) {
  std::string name = given.substr(0, 40);
  std::ranges::replace_if(
      name,
      [](unsigned char letter) {
        return letter > 'z' || (std::isalnum(letter) == 0 && letter != '.');
      },
      '-');
  return name;
}

std::string machine_hint(const Cluster& cluster) {
  if (cluster.pools.size() > 1) return {};
  return std::string(kMachineHint) +
         write_cluster(cluster)["machine"].dump(-1, ' ', true, Json::error_handler_t::replace) +
         "\n";
}

std::string megatron_layout(const std::vector<Count>& layers) {
  std::vector<std::string> chunks;
  chunks.reserve(layers.size());
  for (const Count count : layers) chunks.push_back(count > 0 ? fmt::format("t*{}", count) : "");
  return fmt::format("E{}L", fmt::join(chunks, "|"));
}

void require_plain_engine(ExportBuilder& builder) {
  const Generation& asked = builder.workload.generation;
  const Precision own = builder.job.stack.precision;
  builder.require_written(asked.precision.value_or(own) == own, "workload.generation.precision",
                          "an engine in another precision", "remove it");
  builder.require_written(asked.kv_precision.value_or(own) == own,
                          "workload.generation.kv_precision", "a KV cache in another precision",
                          "remove it");
  builder.require_written(asked.tool_time == Seconds{}, "workload.generation.tool_time", "tools",
                          "remove it, and add the tools to the export");
}

const Transformer* plain_transformer(ExportBuilder& builder) {
  const Model& model = builder.workload.model;
  if (kind_of(model) == ModelKind::decoder && model.transformer() == nullptr) {
    const std::vector<std::string_view> layers = special_layers(*model.layer_stack);
    builder.require_written(
        false, "workload.model",
        layers.empty() ? "layers of several shapes" : fmt::format("`{}` layers", layers.front()),
        "`--to transformers`, `--to pytorch` and `--to slurm` take any layers, and `--to "
        "automodel` has expert parallelism for most");
  }
  if (const std::string& other = model.details.other_operations; !other.empty())
    builder.require(false, "workload.model", "this model with " + other,
                    "`--to transformers` and `--to pytorch` run the model's own code");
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
