#include "tools/interop/launch/export_builder.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/interop/launch/imported.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/scenario/scenario.hpp"
#include "tools/io/text/words.hpp"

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
  if (!known.provenance.built_in || layer_count(known) != layer_count(workload.model) ||
      !has_same_shape(known, workload.model))
    return false;
  const ModelDetails& own = workload.model.details;
  const ModelDetails& its = known.details;
  const bool is_gated = known.transformer()->gated_ffn;
  ExpertRouter router = own.router;
  router.aux_loss = its.router.aux_loss;
  // A model of no family was described by its shape alone.
  return own.other_operations.empty() &&
         ((own.family.empty() && own.activation == Activation::usual) ||
          (function_of(own.activation, is_gated) == function_of(its.activation, is_gated) &&
           own.rotary_fraction == its.rotary_fraction &&
           own.yarn.has_value() == its.yarn.has_value() &&
           own.parallel_residual == its.parallel_residual && router == its.router));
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

Count ExportBuilder::save_steps() const {
  return checks_only() ? 1 : steps_per_checkpoint(job, plan.facts, plan.step_time);
}

void ExportBuilder::need_setup() {
  // A launcher sees to these itself.
  if (purpose != Purpose::file) return;
  const std::string rocm =
      needs_rocm(accelerator_of(cluster)) ? ", in an image with the framework's ROCm build" : "";
  if (!start.packages.empty())
    needs.push_back(
        fmt::format("The packages{}: pip install {}", rocm, fmt::join(start.packages, " ")));
  if (!start.image.empty())
    needs.push_back("An environment such as the container " + start.image + ".");
  if (node_count(cluster) == 1) return;
  if (!cluster.torus)
    needs.emplace_back(
        framework_of(job).launcher == Launcher::tensorflow
            ? "TF_CONFIG on every node, as `--to slurm` and `--to skypilot` set it."
            : "NODE_RANK (from 0) and MASTER_ADDR (the first node's address) on every node.");
  needs.emplace_back(cluster.torus
                         ? "OUTPUT_DIR=gs://BUCKET/FOLDER, or another folder that all hosts share."
                         : "A working folder or an OUTPUT_DIR that all nodes share.");
}

std::string ExportBuilder::instructions() const {
  const auto steps = step_count(workload);
  const std::string when =
      steps && *steps <= static_cast<double>(save_steps())
          ? "at the end"
          : fmt::format("every {} and at the end", plural(save_steps(), "step"));
  std::string text =
      "#\n" +
      comment_lines(!saving.empty()
                        ? saving
                        : fmt::format("It saves {}, into output/ or the folder that OUTPUT_DIR "
                                      "names, and resumes from "
                                      "there when it is started again. It stops at once unless the "
                                      "devices and the data are "
                                      "those of the plan, or if the folder holds other work.",
                                      when));
  if (!needs.empty()) text += "#\n# You supply:\n";
  for (const std::string& need : needs)
    text += boost::replace_all_copy("# - " + comment_lines(need).substr(2), "\n# ", "\n#   ");
  return text + "#\n";
}

std::string ExportBuilder::script(std::string_view name) const {
  return "#!/usr/bin/env bash\n" + heading() + instructions() +
         comment_lines(
             fmt::format("Start it{} as in:", node_count(cluster) > 1 ? " on every node" : "")) +
         comment_lines(fmt::format("  bash {} {}", name, start.example)) +
         comment_lines(
             "Each start writes the files below into rehearse-job/ again, so change them here.") +
         script_prelude() + start.setup() + start.command(job);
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
  if (const std::string& other = model.details.other_operations; !other.empty())
    builder.require(false, "workload.model", "this model with " + other,
                    "`--to transformers` and `--to pytorch` run the model's own code");
  return model.transformer();
}

void need_assumed_model(ExportBuilder& builder) {
  const SoftwareStack& stack = builder.job.stack;
  const auto need = [&](bool holds, std::string what) {
    if (holds) builder.needs.push_back(std::move(what));
  };
  need(stack.fused_kernels,
       "Fused kernels for norms and activations in the model, such as Liger's; else set "
       "`workload.software.fused_kernels` to false.");
  need(stack.loss != Loss::plain,
       fmt::format("A {} loss, without which the logits need more memory than planned.",
                   name_of(stack.loss)));
  need(builder.workload.packing, "Packed sequences in which the samples do not see each other.");
  need(experts_of(builder.workload.model) != nullptr &&
           builder.workload.finetune.method == FinetuneMethod::full,
       "A loss that keeps the experts' loads even. Most models of Transformers add one under "
       "`output_router_logits`.");
  need(!step_count(builder.workload), "The length of the run, since the plan has none.");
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
