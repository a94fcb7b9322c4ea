#include "tools/interop/launch/export_builder.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/interop/import.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/phrases.hpp"

namespace rehearse {
namespace {

template <class Enum>
void require_among(ExportBuilder& builder, Enum value, std::initializer_list<Enum> known,
                   const std::string& key) {
  std::vector<std::string_view> names;
  for (const Enum its : known) names.push_back(name_of(its));
  builder.require(std::ranges::count(known, value) > 0, key, name_of(value),
                  fmt::format("use {}", fmt::join(names, " or ")));
}

}  // namespace

void ExportBuilder::require(bool holds, const std::string& key, std::string_view what,
                            std::string help) {
  if (!holds)
    errors.push_back(
        {key, fmt::format("{} cannot express {} (`{}`)", software, what, key), std::move(help)});
}

void ExportBuilder::refuse_features(const Features& lacking) {
  std::ranges::move(errors_for(job, lacking | Features{Feature::reduction_server}, software),
                    std::back_inserter(errors));
  if (strategy.sync == Sync::reduction_server)
    notes.emplace_back(
        "The reducers need no change to the training code; `export --to vertex` starts them.");
}

void ExportBuilder::require_devices(bool tpus_too) {
  const DeviceKind kind = kind_of(cluster);
  require(kind == DeviceKind::gpu || (tpus_too && kind == DeviceKind::tpu),
          cluster.torus ? "cluster.tpu" : "cluster.machine",
          cluster.torus ? "training on TPUs" : "training on CPUs",
          cluster.torus ? "use GPUs, or `--to maxtext`" : "use GPUs");
  require(cluster.pools.size() == 1, "cluster.pools", "unlike machines in one job",
          "use one machine type");
}

const Transformer* ExportBuilder::require_decoder() {
  const Transformer* model = workload.model.transformer();
  require(model != nullptr && model->causal, "workload.model",
          "a model that is no causal transformer",
          "`--to deepspeed` and `--to slurm` take any model");
  require(workload.finetune.method == FinetuneMethod::full, "workload.finetune",
          name_of(workload.finetune.method), "use full training, or `--to deepspeed`");
  return model;
}

void ExportBuilder::require_optimizer(std::initializer_list<Optimizer> known) {
  require_among(*this, workload.optimizer, known, "workload.optimizer");
}

void ExportBuilder::require_precision(std::initializer_list<Precision> known) {
  require_among(*this, job.stack.precision, known, "workload.precision");
}

bool ExportBuilder::trains(std::string_view name) const {
  const Model& known = *catalog.models.find(name);
  return known.provenance.built_in && has_same_shape(known, workload.model);
}

std::string ExportBuilder::heading() const {
  return comment_lines(fmt::format("For {}, from rehearse. {}", software,
                                   workload_sentence(workload, plan.facts))) +
         comment_lines(fmt::format("On {}: {}.", hardware_phrase(cluster), strategy_phrase(job))) +
         comment_lines(
             fmt::format("Predicted: {}; {}.", outcome_phrase(plan), memory_phrase(plan.memory)));
}

std::string continued(const std::vector<std::string>& lines) {
  return fmt::format("{}\n", fmt::join(lines, " \\\n  "));
}

std::string machine_hint(const Cluster& cluster) {
  return std::string(kMachineHint) +
         write_cluster(cluster)["machine"].dump(-1, ' ', true, Json::error_handler_t::replace) +
         "\n";
}

}  // namespace rehearse
