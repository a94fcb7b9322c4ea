#include "tools/io/framework/frameworks.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <stdexcept>
#include <tuple>

#include <fmt/format.h>

#include "models/memo.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/text/embedded_files.hpp"

namespace rehearse {
namespace {

constexpr std::string_view kUsualBase = "other";

/// By name.
const std::map<std::string, Node, std::less<>>& framework_files() {
  static const auto kFiles = [] {
    std::map<std::string, Node, std::less<>> files;
    for (const auto& source : embedded_sources("frameworks/"))
      files[std::filesystem::path(source->name).stem()] = parse_json(source);
    return files;
  }();
  return kFiles;
}

template <class Enum>
Table<Enum, bool> read_set(const Node& node) {
  Table<Enum, bool> chosen;
  for (const Enum value : list_of(read_enum<Enum>)(node)) chosen[value] = true;
  return chosen;
}

/// The indices of the names in a list, or of all of them for `all`.
std::vector<std::size_t> read_some(const Node& node, const std::vector<std::string_view>& names) {
  if (node.text != "all")
    return list_of([&](const Node& item) { return read_choice(item, names); })(node);
  std::vector<std::size_t> all(names.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<Feature> read_features(const Node& node, bool capabilities) {
  std::vector<Feature> known;
  std::vector<std::string_view> names;
  for (const FeatureDefinition& definition : feature_definitions()) {
    if (definition.is_capability != capabilities) continue;
    known.push_back(definition.feature);
    names.push_back(definition.name);
  }
  std::vector<Feature> features;
  for (const std::size_t index : read_some(node, names)) features.push_back(known[index]);
  return features;
}

void read_supports(const Node& node, Framework& framework) {
  Fields fields(node);
  fields.require("devices", framework.devices, read_set<DeviceKind>);
  fields.read("ports_to", framework.ports_to, read_set<DeviceKind>);
  fields.read("schedules", framework.schedules, [](const Node& list) {
    std::vector<std::string_view> names;
    for (const Schedule* schedule : schedules()) names.push_back(schedule->name);
    std::vector<const Schedule*> listed;
    for (const std::size_t index : read_some(list, names)) listed.push_back(schedules()[index]);
    return listed;
  });
  const auto listed = [&](std::string_view key, bool capabilities) {
    return fields.optional(key, [&](const Node& list) { return read_features(list, capabilities); })
        .value_or(std::vector<Feature>{});
  };
  for (const FeatureDefinition& definition : feature_definitions()) {
    if (definition.is_capability) framework.lacking.add(definition.feature);
  }
  for (const Feature feature : listed("features", true)) framework.lacking.remove(feature);
  for (const Feature feature : listed("except", false)) framework.lacking.add(feature);
  for (const Feature feature : listed("only_if_pinned", true))
    framework.only_if_pinned.add(feature);
  fields.read("precisions", framework.precisions, list_of(read_enum<Precision>));
  fields.read("gradient_precisions", framework.gradient_precisions, list_of(read_enum<Precision>));
  fields.read("optimizers", framework.optimizers, list_of(read_enum<Optimizer>));
  fields.read("fused_attention_only", framework.fused_attention_only, read_flag);
  fields.read("weights", framework.weights, list_of(read_enum<Weights>));
  fields.read("unlike_machines", framework.unlike_machines, read_flag);
  fields.read("low_precision_state", framework.low_precision_state, read_flag);
  fields.read("pretraining_only", framework.pretraining_only, read_flag);
  fields.read("methods", framework.methods, list_of(read_enum<FinetuneMethod>));
  fields.read("tasks", framework.tasks, list_of(read_enum<Task>));
  fields.read("models", framework.models, list_of(read_enum<ModelKind>));
  fields.read("has_models", framework.has_models, read_set<ModelKind>);
  fields.read("usual_on", framework.usual_on, list_of(read_enum<DeviceKind>));
  fields.read("has_fused_models", framework.has_fused_models, read_flag);
  fields.read("families", framework.families, list_of(read_text));
  fields.read("pipelined_families", framework.pipelined_families, list_of(read_text));
  fields.read("not_on", framework.not_on, list_of(read_text));
  fields.finish();
}

Framework read_framework(const std::string& name, const Node& file) {
  Framework framework;
  framework.name = framework.title = framework.software = name;
  Fields fields(file);
  fields.read("title", framework.title, read_text);
  fields.read("software", framework.software, read_text);
  fields.read("aliases", framework.aliases, list_of(read_text));
  fields.read("launcher", framework.launcher, read_enum<Launcher>);
  fields.read("default_on", framework.default_on, read_set<DeviceKind>);
  Node supports;
  fields.require("supports", supports, [](const Node& node) { return node; });
  fields.read("base", framework.base, read_text);
  framework.has_own_traits = fields.find("traits") != nullptr;
  fields.find("before");
  fields.finish();
  read_supports(supports, framework);
  return framework;
}

void read_traits(const Node& node, FrameworkProfile& profile) {
  Fields fields(node);
  fields.read("fitted_as", profile.fitted_as, read_text);
  fields.read("host_fitted_as", profile.host_fitted_as, read_text);

  fields.read("gradient_bucket", profile.gradient_bucket, read_memory);
  fields.read("scales_buckets", profile.scales_buckets, read_flag);
  fields.read("bucket_buffers", profile.bucket_buffers, count_in(0, 10));
  fields.read("sends_fp32_gradients", profile.sends_fp32_gradients, read_set<Precision>);
  fields.read("pipelines_in_fp32", profile.pipelines_in_fp32, read_set<Precision>);
  fields.read("widens_gradients", profile.widens_gradients, read_set<Precision>);
  fields.read("stores_gradients_as_sent", profile.stores_gradients_as_sent, read_flag);
  fields.read("keeps_narrow_gradients", profile.keeps_narrow_gradients, read_flag);
  fields.read("overlaps_gather", profile.overlaps_gather, read_flag);
  fields.read("gathers_by_tensor", profile.gathers_by_tensor, read_flag);
  fields.read("communicators", profile.communicators, count_in(0, 20));
  fields.read("prefetches", profile.prefetches, read_flag);
  fields.read("slices_sends", profile.slices_sends, read_flag);
  fields.read("flat_rings", profile.flat_rings, read_flag);
  fields.read("negotiates", profile.negotiates, read_flag);
  fields.read("expert_dispatch", profile.expert_dispatch, read_enum<ExpertDispatch>);
  fields.read("kernels", profile.kernels, read_enum<Fusion>);
  fields.read("newest_attention", profile.newest_attention, read_enum<AttentionKernel>);
  fields.read("kernel_age", profile.kernel_age, count_in(0, 10));
  fields.read("convolution_age", profile.convolution_age, count_in(0, 10));
  fields.read("stream_k", profile.stream_k, read_flag);
  fields.read("recompute_stops_early", profile.recompute_stops_early, read_flag);
  fields.read("recomputes_dense_mlp", profile.recomputes_dense_mlp, read_flag);
  fields.read("selective_by_operator", profile.selective_by_operator, read_flag);
  fields.read("offloads_gradients", profile.offloads_gradients, read_flag);
  fields.read("compiles", profile.compiles, read_flag);
  fields.read("overlaps_in_pipeline", profile.overlaps_in_pipeline, read_flag);
  fields.read("hooks_sharded_units", profile.hooks_sharded_units, read_flag);
  fields.read("offloads_projections", profile.offloads_projections, read_flag);
  fields.read("compiles_to_graphs", profile.compiles_to_graphs, read_flag);
  fields.read("expandable_segments", profile.expandable_segments, read_flag);
  fields.read("tunes_fp8_weights", profile.tunes_fp8_weights, read_flag);
  fields.read("autocasts", profile.autocasts, read_flag);
  fields.read("weights", profile.weights, read_enum<Weights>);
  fields.read("frees_gradients", profile.frees_gradients, read_flag);
  fields.read("copies_gradients", profile.copies_gradients, read_flag);
  fields.read("compiles_loss", profile.compiles_loss, read_flag);
  fields.read("chunks_loss", profile.chunks_loss, read_flag);
  fields.read("shifts_logits", profile.shifts_logits, read_flag);
  fields.read("keeps_frozen_inputs", profile.keeps_frozen_inputs, read_flag);
  fields.read("optimizer_kernel", profile.optimizer_kernel, read_enum<OptimizerKernel>);
  fields.read("plain_modules", profile.layers.plain_modules, read_flag);
  fields.read("loops_over_experts", profile.layers.loops_over_experts, read_flag);
  fields.read("skips_masked_work", profile.layers.skips_masked_work, read_flag);
  fields.read("gathers_logits", profile.layers.gathers_logits, read_flag);
  fields.read("quantizes_experts", profile.layers.quantizes_experts, read_flag);
  fields.read("sequence_parallel", profile.sequence_parallel, read_flag);
  fields.read("offloads_for_engine", profile.offloads_for_engine, read_enum<StateOffload>);
  fields.read("holds_reference", profile.layers.holds_reference, read_flag);
  fields.read("removes_padding", profile.removes_padding, read_flag);
  fields.read("engine_sleeps", profile.engine_sleeps, read_flag);
  fields.read("merges_adapters", profile.merges_adapters, read_flag);
  fields.read("fuses_kernels_of", profile.fuses_kernels_of, list_of(read_text));
  fields.read("fuses_loss_of", profile.fuses_loss_of, list_of(read_text));
  fields.read("packs_samples_of", profile.packs_samples_of, list_of(read_text));
  fields.finish();
}

void read_traits_of_year(const Node& file, Count year, FrameworkProfile& profile) {
  if (const Node* traits = file.find("traits")) read_traits(*traits, profile);
  if (const Node* before = file.find("before")) {
    std::map<Count, const Node*, std::greater<>> latest_first;
    for (const Node& traits : before->children)
      latest_first[read_count({Node::Kind::scalar, traits.key, traits.key_at}, 0, 9999)] = &traits;
    for (const auto& [until, traits] : latest_first) {
      if (year < until) read_traits(*traits, profile);
    }
  }
}

const Node& library_file(Library library) {
  static Memo<Library, Node> files;
  return files.get(library, [&] {
    return parse_json(embedded_sources(fmt::format("libraries/{}.yaml", name_of(library))).at(0));
  });
}

FrameworkProfile resolve(const std::string& name, Count year) {
  const Node& file = framework_files().at(name);
  const Node* base = file.find("base");
  if (base != nullptr && !framework_files().contains(base->text))
    fail(base->at, "unknown framework `" + base->text + "`", "name a file of configs/frameworks/");
  FrameworkProfile profile =
      name == kUsualBase ? FrameworkProfile{}
                         : resolve(base != nullptr ? base->text : std::string(kUsualBase), year);
  profile.name = name;
  read_traits_of_year(file, year, profile);
  return profile;
}

FrameworkProfile resolve(const std::string& name, Library library, Count year) {
  FrameworkProfile profile = resolve(name, year);
  if (library == Library::none) return profile;
  profile.library = library;
  read_traits_of_year(library_file(library), year, profile);
  read_traits_of_year(*library_file(library).find("frameworks")->find(name), year, profile);
  return profile;
}

}  // namespace

const std::vector<Framework>& frameworks() {
  static const auto kFrameworks = [] {
    std::vector<Framework> all;
    for (const auto& [name, file] : framework_files()) all.push_back(read_framework(name, file));
    return all;
  }();
  return kFrameworks;
}

const Framework& framework_named(std::string_view name) {
  const auto found = std::ranges::find(frameworks(), name, &Framework::name);
  if (found == frameworks().end()) throw std::logic_error("a framework without a file");
  return *found;
}

const Framework& export_named(std::string_view name) {
  static Memo<std::string, Framework> exports;
  return exports.get(std::string(name), [&] {
    return read_framework(std::string(name),
                          parse_json(embedded_sources(fmt::format("exports/{}.yaml", name)).at(0)));
  });
}

std::vector<std::string> frameworks_under(Library library) {
  std::vector<std::string> names;
  for (const Node& framework : library_file(library).find("frameworks")->children)
    names.push_back(framework.key);
  return names;
}

std::vector<std::string> aliases_of(Library library) {
  return list_of(read_text)(*library_file(library).find("aliases"));
}

const Framework& software_of(const FrameworkProfile& profile) {
  return !has_export(profile.library)
             ? framework_named(profile.name)
             : export_named(fmt::format("{}-{}", name_of(profile.library), profile.name));
}

Library usual_library(const Workload& workload) {
  if (generates(workload)) {
    if (!trains(workload)) return Library::none;
    const bool needs_trl = workload.finetune.method == FinetuneMethod::qlora ||
                           workload.generation.engine == EngineKind::transformers ||
                           (workload.names_framework && framework_of(workload).name == "deepspeed");
    return needs_trl ? Library::transformers : Library::verl;
  }
  // The Trainer's export takes neither video nor diffusion.
  const bool has_job = workload.model.layer_stack && workload.frames == 1 &&
                       kind_of(workload.model) != ModelKind::diffusion;
  return has_job && (workload.finetune.is_given || workload.task == Task::dpo)
             ? Library::transformers
             : Library::none;
}

std::string assumed_library(const Workload& workload) {
  if (generates(workload))
    return fmt::format("{}, since no library is named",
                       library_of(workload) == Library::verl ? "verl" : "TRL");
  return fmt::format("Hugging Face Transformers{}, since no library is named",
                     workload.finetune.method != FinetuneMethod::full ? " and PEFT" : "");
}

void set_framework(Workload& workload, const Framework* framework) {
  static Memo<std::tuple<const Framework*, Library, Count>, FrameworkProfile> profiles;
  workload.names_framework = framework != nullptr;
  // A full fine-tune may split the model, which no library sets up.
  const bool is_plain =
      workload.finetune.method == FinetuneMethod::full && workload.task != Task::dpo;
  const Library wanted = workload.library.value_or(
      generates(workload) || (framework == nullptr && !is_plain) ? usual_library(workload)
                                                                 : Library::none);
  for (const DeviceKind kind : all_of<DeviceKind>()) {
    const Framework* own = framework != nullptr
                               ? framework
                               : &*std::ranges::find_if(frameworks(), [&](const Framework& its) {
                                   return its.default_on[kind];
                                 });
    const Library library =
        wanted != Library::none && std::ranges::count(frameworks_under(wanted), own->name) > 0
            ? wanted
            : Library::none;
    workload.frameworks[kind] = &profiles.get(
        {own, library, workload.year}, [&] { return resolve(own->name, library, workload.year); });
  }
}

}  // namespace rehearse
