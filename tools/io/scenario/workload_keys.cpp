#include "tools/io/scenario/workload_keys.hpp"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "models/workload/model_facts.hpp"
#include "tools/io/framework/frameworks.hpp"
#include "tools/io/scenario/generation_keys.hpp"
#include "tools/io/scenario/keys.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/scenario/samples.hpp"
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
      key("checkpoint_interval", &Overheads::checkpoint_interval, duration_type()),
      key("steps_per_checkpoint", &Overheads::steps_per_checkpoint, count_type(1, kMaxParameters)),
      key("steps_per_evaluation", &Overheads::steps_per_evaluation, count_type(1, kMaxParameters)),
      key("evaluation_samples", &Overheads::evaluation_samples, count_type(1, kMaxParameters))};
  return kKeys;
}

Overheads read_overheads(const Node& node, const Overheads* old, const Catalog& catalog) {
  Overheads overheads = old != nullptr ? *old : Overheads{};
  Fields fields(node);
  read_keys(fields, overhead_keys(), overheads, catalog);
  fields.at_most_one({"checkpoint_interval", "steps_per_checkpoint"},
                     "both say how often checkpoints are written");
  if (overheads.steps_per_evaluation) fields.expect("evaluation_samples");
  if (overheads.evaluation_samples) fields.expect("steps_per_evaluation");
  fields.finish();
  return overheads;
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

/// One number for a square, or `WIDTHxHEIGHT`, or a list of the two.
ImageSize read_image_size(const Node& node) {
  std::vector<Node> sides = node.children;
  if (node.is_scalar()) {
    std::vector<std::string> texts;
    boost::split(texts, boost::replace_all_copy(node.text, "×", "x"), boost::is_any_of("xX*"));
    for (const std::string& text : texts) sides.emplace_back(node).text = boost::trim_copy(text);
  }
  if (sides.empty() || sides.size() > 2 || node.is_map())
    fail(node.at, "`image_size` must be one side, or a width and a height",
         "write it like `1024` or `1280x720`");
  return {read_count(sides.front(), 1, kMaxPixels), read_count(sides.back(), 1, kMaxPixels)};
}

ValueType<ImageSize> image_size_type() {
  return plain_type(
      [] {
        return either({list_type(count_type(1, kMaxPixels)).format(), text_type().format()});
      },
      read_image_size,
      [](const ImageSize& its) { return Json(fmt::format("{}x{}", its.width, its.height)); });
}

const Keys<Workload>& workload_keys() {
  static const Keys<Workload> kKeys{
      key("model", &Workload::model, model_type()).required().shortened(),
      key("seq_len", &Workload::seq_len, length_type())
          .shortened()
          .written_if([](const Workload& its) { return reads_text(its.model) && !generates(its); }),
      key("target_len", &Workload::target_len, length_type()).shortened(),
      key("images", &Workload::images, count_type(0, 10'000))
          .shortened()
          .written_if([](const Workload& its) { return its.images > 0; }),
      key("image_size", &Workload::image_size, image_size_type()).shortened(),
      key("frames", &Workload::frames, count_type(1, 10'000))
          .shortened()
          .written_if([](const Workload& its) { return its.frames > 1; }),
      key("vision_tower", &Workload::vision_tower, enum_type<TowerTraining>())
          .shortened()
          .written_if([](const Workload& its) { return its.images > 0; }),
      key("mean_seq_len", &Workload::mean_seq_len, length_type())
          .shortened()
          .written_if(std::not_fn(generates)),
      key("packing", &Workload::packing, flag_type())
          .shortened()
          .written_if([](const Workload& its) { return its.packing; }),
      key("task", &Workload::task,
          with_reader(enum_type<Task>(), [](const Node& node, const Task*,
                                            const Catalog&) { return read_task(node); }))
          .shortened()
          .written_if([](const Workload& its) { return its.task != Task::language_modeling; }),
      key("generation", &Workload::generation, generation_type()).written_if(generates),
      key("rl", &Workload::rl, reinforcement_type()).written_if([](const Workload& its) {
        return generates(its) && trains(its);
      }),
      key("global_batch", &Workload::global_batch, count_type(1, kMaxBatch)).shortened("gbs"),
      length_key(LengthUnit::tokens).shortened(),
      length_key(LengthUnit::samples),
      length_key(LengthUnit::steps),
      length_key(LengthUnit::epochs),
      key("dataset_samples", &Workload::dataset_samples, count_type(1, kMaxParameters)),
      key("precision", &Workload::precision, enum_type<Precision>()).shortened(),
      key("weights", &Workload::weights, enum_type<Weights>()).shortened(),
      key("optimizer", &Workload::optimizer, enum_type<Optimizer>()).shortened(),
      key("optimizer_precision", &Workload::optimizer_precision, enum_type<OptimizerPrecision>())
          .shortened()
          .written_if([](const Workload& its) {
            return its.optimizer_precision != OptimizerPrecision::fp32;
          }),
      key("routing", &Workload::routing, enum_type<Routing>())
          .shortened()
          .written_if([](const Workload& its) { return experts_of(its.model) != nullptr; }),
      key("finetune", &Workload::finetune, finetune_type()).shortened(),
      software_key(),
      key("needs", &Workload::needs, list_type(enum_type<Need>()))
          .written_if([](const Workload& its) { return !its.needs.empty(); }),
      key("input", &Workload::input, with_reader(map_type(input_keys), read_input)),
      key("overheads", &Workload::overheads, with_reader(map_type(overhead_keys), read_overheads))
          .written_if([](const Workload& its) {
            return its.length || its.overheads.steps_per_checkpoint ||
                   its.overheads.checkpoint_interval;
          })};
  return kKeys;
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
  for (const std::string_view online : {"gdpo", "rloo", "onlinedpo", "rlhf"}) {
    if (normalised(node.text) == online)
      fail(node.at, fmt::format("`{}` is not modelled", node.text),
           "the nearest task is `grpo`, or `ppo` with a critic");
  }
  return read_enum<Task>(node);
}

Task read_offline_task(const Node& node) {
  const Task task = read_task(node);
  if (task >= Task::grpo)
    fail(node.at,
         fmt::format("`{}` generates text, and this tool's settings for that are not read",
                     node.text),
         "write a scenario with that `task` and `generation`, as docs/grpo.md shows");
  return task;
}

Format workload_format() { return map_format(workload_keys()); }

Json write_workload(Workload workload, const SoftwareStack& stack) {
  workload.precision = stack.precision;
  workload.frameworks.values.fill(stack.framework);
  workload.attention = stack.attention;
  workload.compiled = stack.compiled;
  workload.fused_kernels = stack.fused_kernels;
  workload.loss = stack.loss;
  if (workload.expandable_segments || stack.expandable_segments)
    workload.expandable_segments = stack.expandable_segments;
  workload.fp8_weights =
      stack.precision == Precision::fp8 ? std::optional(stack.fp8_weights) : std::nullopt;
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

  workload.finetune.is_given = fields.find("finetune") != nullptr;
  set_framework(workload, workload.names_framework ? &framework_of(workload) : nullptr);
  workload.is_pretraining = !workload.finetune.is_given && library_of(workload) == Library::none &&
                            workload.task == Task::language_modeling;
  settle_generation(workload, fields);
  if (!generates(workload)) settle_samples(workload, fields);
  const ModelFacts facts = checked_facts(node, workload);
  Notes& notes = workload.notes;
  if (fields.find("global_batch") == nullptr && !generates(workload)) {
    workload.global_batch = usual_batch(workload, facts.parameters);
    notes.assume(NoteKind::batch, fmt::format("global_batch {}", workload.global_batch));
  }
  if (fields.find("overheads") != nullptr && !workload.length)
    notes.warn(NoteKind::unused_key,
               "`overheads` have no effect on the time without the length of the run.");
  if (workload.dataset_samples && fields.find("epochs") == nullptr)
    notes.warn(NoteKind::unused_key, "`dataset_samples` has no effect without `epochs`.");
  if (workload.packing && !workload.mean_seq_len)
    notes.assume(
        NoteKind::workload,
        fmt::format(
            "packed samples of {:.0f} tokens in the mean, which bound attention (`mean_seq_len`)",
            kUsualPackedShare * workload.seq_len));
  if (workload.weights && workload.precision && !is_mixed(*workload.precision))
    notes.warn(NoteKind::unused_key, "`weights` has no effect without 16-bit precision.");
  if (fields.find("optimizer") == nullptr && trains(workload))
    notes.mention(NoteKind::workload, "the Adam optimizer");
  // Nobody pre-trains on fewer tokens than there are parameters.
  if (workload.is_pretraining && workload.length && workload.length->unit == LengthUnit::tokens &&
      workload.length->amount < static_cast<double>(facts.active_parameters) &&
      !workload.names_framework)
    notes.assume(NoteKind::workload,
                 "training from random weights (`--finetune full` starts from trained ones)");
  if (has_tokens(workload.model)) {
    const Stack& stack = workload.model.layer_stack->stack;
    if (stack.max_positions > 0 && length_of(stack, workload) > stack.max_positions)
      notes.assume(NoteKind::model,
                   fmt::format("the model's {} learned positions are stretched over the sequence",
                               stack.max_positions));
  }
  return workload;
}

}  // namespace rehearse
