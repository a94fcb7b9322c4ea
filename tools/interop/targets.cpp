#include "tools/interop/targets.hpp"

#include <algorithm>

#include "tools/io/framework/supports.hpp"

namespace rehearse {
namespace {

/// Whose code the model is.
enum class ModelCode : std::uint8_t { own, any, transformers };

struct TargetTraits {
  void (*write)(ExportBuilder&);
  std::string_view title;
  /// A file of `configs/frameworks/` or, if `has_own_file`, of `configs/exports/`.
  std::string_view file{};
  bool has_own_file = false;
  ModelCode model_code = ModelCode::own;
  bool is_superseded = false;
};

void write_skypilot_around_best(ExportBuilder& builder);

constexpr Table<Target, TargetTraits> kTargets{
    {{{write_transformers, "Transformers", "transformers-pytorch", true, ModelCode::transformers},
      {write_torchtitan, "torchtitan", "torchtitan"},
      {write_pytorch, "PyTorch", "pytorch", true, ModelCode::any},
      {write_torchrec, "TorchRec", "torchrec", true},
      {write_megatron, "Megatron-LM", "megatron"},
      {write_deepspeed, "DeepSpeed", "deepspeed", false, ModelCode::any},
      {write_maxtext, "MaxText", "jax"},
      {write_tensorflow, "TensorFlow", "tensorflow", true},
      {write_jax, "JAX", "jax", true},
      {write_torchtitan_toml, "torchtitan", "torchtitan-0.2", true, ModelCode::own, true},
      {write_slurm, "Slurm"},
      {write_vertex, "Vertex AI"},
      {write_skypilot_around_best, "SkyPilot"}}}};

/// These two are not for a launcher.
const Framework& file_of(Target target) {
  const TargetTraits& traits = kTargets[target];
  return traits.has_own_file ? export_named(traits.file) : framework_named(traits.file);
}

const Framework& framework_of(Target target) {
  return kTargets[target].has_own_file ? framework_named(file_of(target).base) : file_of(target);
}

ExportBuilder built(Target target, const Result& plan, const Catalog& catalog, Purpose purpose) {
  const Framework* support = support_of(target, *plan.job.stack.framework);
  ExportBuilder builder(plan, catalog, support != nullptr ? *support : framework_of(plan.job),
                        support != nullptr ? support->software : std::string(title_of(target)));
  builder.purpose = purpose;
  kTargets[target].write(builder);
  return builder;
}

void write_skypilot_around_best(ExportBuilder& builder) {
  check_skypilot(builder);
  if (builder.checks_only() || !builder.errors.empty()) return;
  for (const Target target : targets_for(builder.job, builder.catalog)) {
    if (is_launcher(target)) continue;
    const ExportBuilder inner = built(target, builder.plan, builder.catalog, Purpose::part);
    return write_skypilot(builder, &inner, name_of(target));
  }
  write_skypilot(builder, nullptr, {});
}

}  // namespace

const Framework* support_of(Target target, const FrameworkProfile& software) {
  if (is_launcher(target)) return nullptr;
  const bool has_library = library_of(target) != Library::none && is_for(target, software);
  return has_library ? &software_of(software) : &file_of(target);
}

bool is_launcher(Target target) { return kTargets[target].file.empty(); }

Library library_of(Target target) {
  return kTargets[target].model_code == ModelCode::transformers ? Library::transformers
                                                                : Library::none;
}

bool is_for(Target target, const FrameworkProfile& software) {
  if (is_launcher(target)) return true;
  if (kTargets[target].model_code != ModelCode::any && library_of(target) != software.library)
    return false;
  const Framework& own = framework_of(target);
  return library_of(target) != Library::none || own.name == software.name ||
         own.base == software.name;
}

Workload workload_for(Target target, Workload workload) {
  const Framework* framework = &framework_of(target);
  const Library library =
      kTargets[target].model_code == ModelCode::any ? library_of(workload) : library_of(target);
  if (library_of(target) != Library::none &&
      std::ranges::count(frameworks_under(library), framework_of(workload).name) > 0)
    framework = &framework_of(workload);
  if (library != Library::none && library == library_of(workload) && !workload.library)
    workload.assumptions.emplace_back(kAssumedLibrary);
  workload.library = library;
  set_framework(workload, framework);
  if (!workload.fused_kernels && library == Library::none)
    workload.fused_kernels = file_of(target).has_fused_models;
  return workload;
}

bool is_current_software(Target target) {
  return !is_launcher(target) && !kTargets[target].is_superseded;
}

std::string_view title_of(Target target) { return kTargets[target].title; }

std::string_view file_name_of(Target target) {
  constexpr Table<Target, std::string_view> kNames{
      {"train.sh", "rehearse_config.py", "parallel.py", "parallel.py", "pretrain.sh",
       "ds_config.json", "train.sh", "parallel.py", "parallel.py", "job.toml", "train.sbatch",
       "config.yaml", "task.yaml"}};
  return kNames[target];
}

ExportBuilder build_export(Target target, const Result& plan, const Catalog& catalog) {
  return built(target, plan, catalog, Purpose::file);
}

std::vector<ValidationError> refusals_of(Target target, const Job& job, const Catalog& catalog) {
  Result plan;
  plan.job = job;
  return built(target, plan, catalog, Purpose::check).errors;
}

std::vector<Target> targets_for(const Job& job, const Catalog& catalog) {
  const Framework& framework = framework_of(job);
  std::vector<Target> targets;
  if (is_open(framework)) return targets;
  const auto add = [&](Target target) {
    if (refusals_of(target, job, catalog).empty()) targets.push_back(target);
  };
  for (const Target target : all_of<Target>()) {
    if (is_current_software(target) && is_for(target, *job.stack.framework)) add(target);
  }
  // A launcher starts the user's own program, which cannot do what its framework cannot.
  if (targets.empty() && !Support::allows_own_code(framework, job)) return targets;
  add(Target::slurm);
  add(Target::vertex);
  if (job.cluster->platform && !targets.empty() && targets.back() == Target::vertex)
    std::rotate(targets.begin(), targets.end() - 1, targets.end());
  add(Target::skypilot);
  return targets;
}

}  // namespace rehearse
