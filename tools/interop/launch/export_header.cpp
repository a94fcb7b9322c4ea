#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/interop/launch/export_builder.hpp"
#include "tools/interop/launch/imported.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/scenario/scenario.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {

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
  if (checks_only()) return 1;
  // Only after an outer step do the sites agree.
  const Count unit = strategy.sync == Sync::diloco ? *strategy.sync_steps : 1;
  return ceil_div(RunModel(job, plan.facts).steps_per_checkpoint(plan.step_time), unit) * unit;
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
  if (nodes_of_launch(job) == 1) return;
  if (cluster.pools.size() > 1 || (cluster.sites && island_count(job) == 1))
    needs.push_back(fmt::format("Nodes that are numbered {0} by {0}, in the order of the plan.",
                                cluster.pools.size() > 1 ? "pool" : "site"));
  if (!cluster.torus)
    needs.emplace_back(
        framework_of(job).launcher == Launcher::tensorflow
            ? "TF_CONFIG on every node, as `--to slurm` and `--to skypilot` set it."
            : "NODE_RANK (from 0) and MASTER_ADDR (the first node's address) on every node.");
  needs.emplace_back(cluster.torus
                         ? "OUTPUT_DIR=gs://BUCKET/FOLDER, or another folder that all hosts share."
                         : "A folder for the checkpoints that all nodes share.");
}

std::string ExportBuilder::instructions() const {
  const auto steps = step_count(workload);
  const std::string when =
      steps && *steps <= static_cast<double>(save_steps())
          ? "at the end"
          : fmt::format("every {} and at the end", plural(save_steps(), "step"));
  const std::string usual = fmt::format(
      "It saves {}, into output/ or the folder that OUTPUT_DIR names, and resumes from there when "
      "it is started again. "
      "It stops at once unless the devices {}are those of the plan, or if the folder holds other "
      "work.",
      when, checks_data ? "and the data " : "");
  std::string text = "#\n" + comment_lines(saving.empty() ? usual : saving);
  if (!needs.empty()) text += "#\n# You supply:\n";
  return text + comment_list(needs) + "#\n";
}

std::string comment_list(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items)
    text += boost::replace_all_copy("# - " + comment_lines(item).substr(2), "\n# ", "\n#   ");
  return text;
}

std::string ExportBuilder::script(std::string_view name) const {
  return "#!/usr/bin/env bash\n" + heading() + instructions() +
         comment_lines(
             fmt::format("Start it{} as in:", node_count(cluster) > 1 ? " on every node" : "")) +
         comment_lines(fmt::format("  bash {} {}", name, start.example)) +
         comment_lines(
             "Each start writes the files below into rehearse-job/ again, so change them here.") +
         script_prelude() + start.setup(job) + start.command(job);
}

void need_assumed_model(ExportBuilder& builder) {
  const SoftwareStack& stack = builder.job.stack;
  const auto need = [&](bool holds, std::string what) {
    if (holds) builder.needs.push_back(std::move(what));
  };
  need(has_own_layers(builder.job), fmt::format("Model code with {}.", kOwnLayers));
  need(stack.framework->library != Library::none,
       "The model as Transformers has it, for which the plan is timed.");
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

}  // namespace rehearse
