#include "tools/io/scenario/workload_keys.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "models/workload/model_facts.hpp"
#include "tools/io/framework/frameworks.hpp"
#include "tools/io/scenario/keys.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/scenario/software_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

ValueType<Table<Projection, bool>> targets_type() {
  constexpr auto kNames = names_of(Projection{});
  std::vector<std::string_view> names(kNames.begin(), kNames.end());
  names.emplace_back("all-linear");
  const auto read = [names](const Node& node) {
    Table<Projection, bool> targets;
    for (const std::size_t index :
         nonempty_list_of([&](const Node& item) { return read_choice(item, names); })(node)) {
      if (index == kCountOf<Projection>) return Finetune{}.targets;
      targets.values[index] = true;
    }
    return targets;
  };
  return plain_type([names] { return list_format(choice_format(names)); }, read,
                    names_set_in<Projection>);
}

bool has_adapters(const Finetune& finetune) { return finetune.method != FinetuneMethod::full; }

const Keys<Finetune>& finetune_keys() {
  static const Keys<Finetune> kKeys{
      key("method", &Finetune::method, enum_type<FinetuneMethod>()).shortened("finetune.method"),
      key("rank", &Finetune::rank, count_type(1, 65536)).shortened().written_if(has_adapters),
      key("targets", &Finetune::targets, targets_type()).written_if(has_adapters),
      key("dropout", &Finetune::dropout, number_type(0, 1)).written_if([](const Finetune& its) {
        return has_adapters(its) && its.dropout > 0;
      }),
      key("quantization", &Finetune::quantization, enum_type<Quantization>())
          .written_if([](const Finetune& its) { return its.method == FinetuneMethod::qlora; })};
  return kKeys;
}

/// A bare word is the method.
ValueType<Finetune> finetune_type() {
  return {[] {
            return either({enum_type<FinetuneMethod>().format(), map_format(finetune_keys())});
          },
          [](const Node& node, const Finetune*, const Catalog& catalog) {
            if (node.is_scalar()) return Finetune{read_enum<FinetuneMethod>(node)};
            Finetune finetune;
            Fields fields(node);
            read_keys(fields, finetune_keys(), finetune, catalog);
            if (fields.find("method") == nullptr &&
                (fields.find("rank") != nullptr || fields.find("targets") != nullptr ||
                 fields.find("dropout") != nullptr)) {
              fields.refuse("", "`rank`, `targets` and `dropout` have no effect on full training",
                            "add `method: lora` or `method: qlora`");
            }
            if (fields.find("quantization") != nullptr && finetune.method != FinetuneMethod::qlora)
              fields.refuse("quantization", "`quantization` is for QLoRA",
                            "use `method: qlora`, or remove it");
            fields.finish();
            return finetune;
          },
          map_type(finetune_keys).write};
}

const Keys<InputPipeline>& input_keys() {
  static const Keys<InputPipeline> kKeys{
      key("bytes_per_sample", &InputPipeline::bytes_per_sample, size_type()),
      key("cpu_per_sample", &InputPipeline::cpu_per_sample, duration_type(true)),
      key("storage_bandwidth", &InputPipeline::storage_bandwidth, bandwidth_type())};
  return kKeys;
}

InputPipeline read_input(const Node& node, const InputPipeline* /*old*/, const Catalog& catalog) {
  InputPipeline input;
  Fields fields(node);
  read_keys(fields, input_keys(), input, catalog);
  if (fields.find("storage_bandwidth") != nullptr) fields.expect("bytes_per_sample");
  fields.finish();
  return input;
}

const Keys<Overheads>& overhead_keys() {
  static const Keys<Overheads> kKeys{
      key("startup", &Overheads::startup, duration_type(true)),
      key("restart", &Overheads::restart, duration_type(true)),
      key("device_mtbf", &Overheads::device_mtbf, duration_type()),
      key("spot_lifetime", &Overheads::spot_lifetime, duration_type()),
      key("checkpoint_bandwidth", &Overheads::checkpoint_bandwidth, bandwidth_type()),
      key("checkpoint_interval", &Overheads::checkpoint_interval, duration_type())};
  return kKeys;
}

Key<Workload> length_key(LengthUnit unit) {
  const double least = unit == LengthUnit::epochs ? 1e-6 : 1;
  return {name_of(unit), number_type(least, 1e18).format,
          [=](const Node& node, Workload& workload, const Catalog&) {
            workload.length = {
                unit, read_number(unit == LengthUnit::epochs ? node : without_point_thousands(node),
                                  least, 1e18)};
          },
          [=](const Workload& workload) {
            return workload.length && workload.length->unit == unit
                       ? number_json(workload.length->amount)
                       : Json();
          }};
}

const Keys<Workload>& workload_keys() {
  static const Keys<Workload> kKeys{
      key("model", &Workload::model, model_type()).required().shortened(),
      key("seq_len", &Workload::seq_len, length_type())
          .shortened()
          .written_if([](const Workload& its) { return its.model.transformer() != nullptr; }),
      key("mean_seq_len", &Workload::mean_seq_len, length_type()).shortened(),
      key("packing", &Workload::packing, flag_type())
          .shortened()
          .written_if([](const Workload& its) { return its.packing; }),
      key("task", &Workload::task,
          with_reader(enum_type<Task>(), [](const Node& node, const Task*,
                                            const Catalog&) { return read_task(node); }))
          .shortened()
          .written_if([](const Workload& its) { return its.task != Task::language_modeling; }),
      key("global_batch", &Workload::global_batch, count_type(1, kMaxBatch)).shortened("gbs"),
      length_key(LengthUnit::tokens).shortened(),
      length_key(LengthUnit::samples),
      length_key(LengthUnit::steps),
      length_key(LengthUnit::epochs),
      key("dataset_samples", &Workload::dataset_samples, count_type(1, kMaxParameters)),
      key("precision", &Workload::precision, enum_type<Precision>()).shortened(),
      key("weights", &Workload::weights, enum_type<Weights>()).shortened(),
      key("optimizer", &Workload::optimizer, enum_type<Optimizer>()).shortened(),
      key("finetune", &Workload::finetune, finetune_type()).shortened(),
      software_key(),
      key("needs", &Workload::needs, list_type(enum_type<Need>()))
          .written_if([](const Workload& its) { return !its.needs.empty(); }),
      key("input", &Workload::input, with_reader(map_type(input_keys), read_input)),
      key("overheads", &Workload::overheads, map_type(overhead_keys))
          .written_if([](const Workload& its) { return its.length.has_value(); })};
  return kKeys;
}

Count usual_seq_len(const Model& model) {
  const Count table = model.transformer()->max_positions;
  const auto fitting = static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(table)));
  return model.usual_seq_len.value_or(table > 0 ? std::min<Count>(fitting, 4096) : 4096);
}

/// Published runs use half a million tokens a step below 1B parameters, and four million from 7B.
Count usual_batch(const Workload& workload, Count parameters) {
  if (workload.finetune.method != FinetuneMethod::full || workload.task == Task::dpo ||
      library_of(workload) != Library::none)
    return 32;
  if (workload.model.usual_batch) return *workload.model.usual_batch;
  if (workload.model.transformer() == nullptr)
    return workload.model.recommender() != nullptr ? 8192 : 256;
  const Count tokens = Count{1} << (parameters < 1'000'000'000   ? 19U
                                    : parameters < 6'000'000'000 ? 21U
                                                                 : 22U);
  return static_cast<Count>(
      std::bit_ceil(static_cast<std::uint64_t>(ceil_div(tokens, workload.seq_len))));
}

void check_against_transformer(const Node& node, const Workload& workload) {
  if (workload.mean_seq_len > workload.seq_len) {
    fail(node.locate("mean_seq_len"),
         fmt::format("`mean_seq_len` is above the `seq_len` of {}, which is the longest",
                     workload.seq_len),
         "raise `seq_len`, or count the samples as they are cut");
  }
  const Transformer& model = *workload.model.transformer();
  if (workload.task != Task::dpo) return;
  if (!model.causal || model.head != Head::language)
    fail(node.locate("task"), "DPO needs a decoder with its language head",
         "remove `task`, or use such a model");
  if (workload.packing)
    fail(node.locate("packing"), "DPO compares whole pairs, which cannot be packed",
         "remove `packing`");
}

void check_against_model(const Node& node, const Workload& workload) {
  if (workload.model.transformer() != nullptr) return check_against_transformer(node, workload);
  const auto refuse = [&](const char* key, const char* help) {
    fail(node.locate(key), fmt::format("`{}` is for transformers, and the model is not one", key),
         help);
  };
  if (workload.seq_len > 1) refuse("seq_len", "remove it");
  if (workload.mean_seq_len) refuse("mean_seq_len", "remove it");
  if (workload.packing) refuse("packing", "remove it");
  if (workload.task != Task::language_modeling) refuse("task", "remove it");
  if (workload.loss != Loss::plain) refuse("software.loss", "remove it");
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

Task read_task(const Node& node) {
  for (const std::string_view online : {"grpo", "gdpo", "ppo", "rloo", "onlinedpo", "rlhf"}) {
    if (normalised(node.text) != online) continue;
    fail(node.at,
         fmt::format("`{}` is not modelled: most of its step generates text, and only training "
                     "passes are simulated",
                     node.text),
         "the tasks are `language_modeling`, for pretraining and SFT, and `dpo`");
  }
  return read_enum<Task>(node);
}

Format workload_format() { return map_format(workload_keys()); }

Json write_workload(Workload workload, const SoftwareStack& stack) {
  workload.precision = stack.precision;
  workload.frameworks.values.fill(stack.framework);
  workload.attention = stack.attention;
  workload.compiled = stack.compiled;
  workload.fused_kernels = stack.fused_kernels;
  workload.weights = is_mixed(stack.precision) ? std::optional(stack.weights) : std::nullopt;
  return write_keys(workload_keys(), workload);
}

Workload read_workload(const Node& node, const Catalog& catalog) {
  Workload workload;
  set_framework(workload, nullptr);
  Fields fields(node);
  fields.at_most_one({"tokens", "samples", "steps", "epochs"}, "both give the length of the run");
  read_keys(fields, workload_keys(), workload, catalog);
  if (fields.find("epochs") != nullptr) fields.expect("dataset_samples");
  fields.finish();

  set_method(workload, workload.finetune.method);
  const bool has_seq_len = fields.find("seq_len") != nullptr;
  const bool has_batch = fields.find("global_batch") != nullptr;
  const Transformer* transformer = workload.model.transformer();
  if (!has_seq_len && transformer != nullptr) workload.seq_len = usual_seq_len(workload.model);
  check_against_model(node, workload);
  const ModelFacts facts = checked_facts(node, workload);
  if (!has_batch) workload.global_batch = usual_batch(workload, facts.parameters);
  std::vector<std::string>& notes = workload.assumptions;
  if (transformer != nullptr && !has_seq_len)
    notes.push_back(fmt::format("seq_len {}", workload.seq_len));
  if (!has_batch) notes.push_back(fmt::format("global_batch {}", workload.global_batch));
  if (fields.find("overheads") != nullptr && !workload.length)
    workload.warnings.emplace_back("`overheads` have no effect without the length of the run.");
  if (workload.dataset_samples && fields.find("epochs") == nullptr)
    workload.warnings.emplace_back("`dataset_samples` has no effect without `epochs`.");
  if (workload.packing && !workload.mean_seq_len)
    workload.warnings.emplace_back(
        "Without `mean_seq_len`, each packed sequence is timed as one sample.");
  if (workload.weights && workload.precision && !is_mixed(*workload.precision))
    workload.warnings.emplace_back("`weights` has no effect without 16-bit precision.");
  if (fields.find("optimizer") == nullptr) notes.emplace_back("the Adam optimizer");
  if (transformer != nullptr && transformer->max_positions > 0 &&
      workload.seq_len > transformer->max_positions) {
    notes.push_back(fmt::format("the model's {} learned positions are stretched over the sequence",
                                transformer->max_positions));
  }
  return workload;
}

}  // namespace rehearse
