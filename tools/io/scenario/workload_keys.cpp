#include "tools/io/scenario/workload_keys.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "models/workload/model_facts.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr Count kMaxBatch = 1'000'000'000;

Table<Projection, bool> read_targets(const Node& node) {
  constexpr auto kNames = names_of(Projection{});
  std::vector<std::string_view> names(kNames.begin(), kNames.end());
  names.emplace_back("all-linear");
  Table<Projection, bool> targets;
  for (const std::size_t index :
       nonempty_list_of([&](const Node& item) { return read_choice(item, names); })(node)) {
    if (index == kNames.size()) return Finetune{}.targets;
    targets.values[index] = true;
  }
  return targets;
}

Finetune read_finetune(const Node& node) {
  Finetune finetune;
  if (node.is_scalar()) {
    finetune.method = read_enum<FinetuneMethod>(node);
    return finetune;
  }
  Fields fields(node);
  fields.read("method", finetune.method, read_enum<FinetuneMethod>);
  fields.read("rank", finetune.rank, count_in(1, 65536));
  const Node* given = fields.find("targets");
  fields.read("targets", finetune.targets, read_targets);
  if (fields.find("method") == nullptr && (fields.find("rank") != nullptr || given != nullptr)) {
    fields.refuse("", "`rank` and `targets` have no effect on full training",
                  "add `method: lora` or `method: qlora`");
  }
  fields.finish();
  return finetune;
}

InputPipeline read_input(const Node& node) {
  InputPipeline input;
  Fields fields(node);
  fields.require("bytes_per_sample", input.bytes_per_sample, read_size,
                 fields.find("storage_bandwidth") != nullptr);
  fields.read("cpu_per_sample", input.cpu_per_sample, read_duration_or_zero);
  fields.read("storage_bandwidth", input.storage_bandwidth, read_bandwidth);
  fields.finish();
  return input;
}

Overheads read_overheads(const Node& node) {
  Overheads overheads;
  Fields fields(node);
  fields.read("startup", overheads.startup, read_duration_or_zero);
  fields.read("restart", overheads.restart, read_duration_or_zero);
  fields.read("device_mtbf", overheads.device_mtbf, read_duration);
  fields.read("spot_lifetime", overheads.spot_lifetime, read_duration);
  fields.read("checkpoint_bandwidth", overheads.checkpoint_bandwidth, read_bandwidth);
  fields.read("checkpoint_interval", overheads.checkpoint_interval, read_duration);
  fields.finish();
  return overheads;
}

const Framework* read_framework_name(const Node& node) {
  std::vector<std::string_view> names;
  for (const Framework& framework : frameworks()) {
    if (std::ranges::count(framework.aliases, normalised(node.text), normalised) > 0)
      return &framework;
    names.push_back(framework.name);
  }
  return &frameworks()[read_choice(node, names)];
}

void read_software(const Node& node, Workload& workload) {
  Fields fields(node);
  const auto framework = fields.optional("framework", read_framework_name);
  fields.read("year", workload.year, count_in(2010, 2100));
  fields.read("attention", workload.attention, read_enum<AttentionKernel>);
  fields.read("compiled", workload.compiled, read_flag);
  fields.finish();
  set_framework(workload, framework.value_or(nullptr));
}

void read_run_length(Fields& fields, Workload& workload) {
  fields.at_most_one({"tokens", "samples", "steps", "epochs"}, "both give the length of the run");
  for (const LengthUnit unit : all_of<LengthUnit>()) {
    const double least = unit == LengthUnit::epochs ? 1e-6 : 1;
    const auto read = [&](const Node& node) {
      return read_number(unit == LengthUnit::epochs ? node : without_point_thousands(node), least,
                         1e18);
    };
    if (const auto amount = fields.optional(name_of(unit), read)) workload.length = {unit, *amount};
  }
  fields.require("dataset_samples", workload.dataset_samples, count_in(1, kMaxParameters),
                 fields.find("epochs") != nullptr);
}

Count usual_seq_len(const Model& model) {
  const Count table = model.transformer()->max_positions;
  const auto fitting = static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(table)));
  return model.usual_seq_len.value_or(table > 0 ? std::min<Count>(fitting, 4096) : 4096);
}

/// Published runs use half a million tokens a step below 1B parameters, and four million from 7B.
Count usual_batch(const Workload& workload, Count parameters) {
  if (workload.finetune.method != FinetuneMethod::full) return 32;
  if (workload.model.usual_batch) return *workload.model.usual_batch;
  if (workload.model.transformer() == nullptr)
    return workload.model.recommender() != nullptr ? 8192 : 256;
  const Count tokens = Count{1} << (parameters < 1'000'000'000   ? 19U
                                    : parameters < 6'000'000'000 ? 21U
                                                                 : 22U);
  return static_cast<Count>(
      std::bit_ceil(static_cast<std::uint64_t>(ceil_div(tokens, workload.seq_len))));
}

void check_against_model(const Node& node, const Workload& workload) {
  if (workload.model.transformer() != nullptr) return;
  const auto refuse = [&](const char* key, const char* help) {
    fail(node.locate(key), fmt::format("`{}` is for transformers, and the model is not one", key),
         help);
  };
  if (workload.seq_len > 1) refuse("seq_len", "remove it");
  if (workload.length && workload.length->unit == LengthUnit::tokens)
    refuse("tokens", "use `samples`, `steps` or `epochs`");
  if (workload.finetune.method != FinetuneMethod::full) refuse("finetune", "remove it");
}

ModelFacts checked_facts(const Node& node, const Workload& workload) {
  const ModelFacts facts = facts_of(workload);
  if (facts.parameters > kMaxParameters) {
    fail(node.locate("model"), "the model has more than 1,000 trillion parameters",
         "check its sizes");
  }
  if (facts.trainable_parameters == 0) {
    fail(node.locate(facts.parameters == 0 ? "model" : "finetune"),
         "the model has no parameter to train",
         facts.parameters == 0 ? "give a layer some `parameters`"
                               : "name `targets` that this model has");
  }
  return facts;
}

}  // namespace

Workload read_workload(const Node& node, const Catalog& catalog) {
  Workload workload;
  set_framework(workload, nullptr);
  Fields fields(node);
  fields.require("model", workload.model,
                 [&](const Node& model) { return read_model(model, catalog); });
  const auto batch = fields.optional("global_batch", count_in(1, kMaxBatch));
  const auto seq_len = fields.optional("seq_len", read_length);
  read_run_length(fields, workload);
  fields.read("precision", workload.precision, read_enum<Precision>);
  fields.read("optimizer", workload.optimizer, read_enum<Optimizer>);
  fields.read("finetune", workload.finetune, read_finetune);
  if (const Node* software = fields.find("software"))
    fields.attempt([&] { read_software(*software, workload); });
  fields.read("needs", workload.needs, list_of(read_enum<Need>));
  fields.read("input", workload.input, read_input);
  fields.read("overheads", workload.overheads, read_overheads);
  fields.finish();

  const Transformer* transformer = workload.model.transformer();
  workload.seq_len = seq_len.value_or(transformer != nullptr ? usual_seq_len(workload.model) : 1);
  check_against_model(node, workload);
  const ModelFacts facts = checked_facts(node, workload);
  workload.global_batch = batch.value_or(usual_batch(workload, facts.parameters));
  std::vector<std::string>& notes = workload.assumptions;
  if (transformer != nullptr && !seq_len)
    notes.push_back(fmt::format("seq_len {}", workload.seq_len));
  if (!batch) notes.push_back(fmt::format("global_batch {}", workload.global_batch));
  if (fields.find("overheads") != nullptr && !workload.length)
    notes.emplace_back("`overheads` have no effect without the length of the run");
  if (workload.dataset_samples && fields.find("epochs") == nullptr)
    notes.emplace_back("`dataset_samples` has no effect without `epochs`");
  if (fields.find("optimizer") == nullptr) notes.emplace_back("the adam optimizer");
  if (transformer != nullptr && transformer->max_positions > 0 &&
      workload.seq_len > transformer->max_positions) {
    notes.push_back(fmt::format("the model's {} learned positions are stretched over the sequence",
                                transformer->max_positions));
  }
  return workload;
}

}  // namespace rehearse
