#include "tools/interop/targets.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/framework/supports.hpp"
#include "tools/io/text/checksum.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// Whose code the model is.
enum class ModelCode : std::uint8_t { own, any, transformers, verl };

struct TargetTraits {
  void (*write)(ExportBuilder&);
  std::string_view title;
  /// A file of `configs/frameworks/` or, if `has_own_file`, of `configs/exports/`.
  std::string_view file{};
  bool has_own_file = false;
  ModelCode model_code = ModelCode::own;
  bool is_superseded = false;
};

constexpr Table<Target, TargetTraits> kTargets{
    {{{write_transformers, "Transformers", "transformers-pytorch", true, ModelCode::transformers},
      {write_verl, "verl", "verl-pytorch", true, ModelCode::verl},
      {write_torchtitan, "torchtitan", "torchtitan"},
      {write_pytorch, "PyTorch", "pytorch", true, ModelCode::any},
      {write_torchrec, "TorchRec", "torchrec", true},
      {write_megatron, "Megatron-LM", "megatron"},
      {write_automodel, "NeMo AutoModel", "automodel"},
      {write_deepspeed, "DeepSpeed", "deepspeed", false, ModelCode::any},
      {write_maxtext, "MaxText", "jax"},
      {write_tensorflow, "TensorFlow", "tensorflow", true},
      {write_jax, "JAX", "jax", true},
      {write_torchtitan_toml, "torchtitan", "torchtitan-0.2", true, ModelCode::own, true},
      {write_slurm, "Slurm"},
      {write_vertex, "Vertex AI"},
      {write_skypilot, "SkyPilot"}}}};

/// These two are not for a launcher.
const Framework& file_of(Target target) {
  const TargetTraits& traits = kTargets[target];
  return traits.has_own_file ? export_named(traits.file) : framework_named(traits.file);
}

const Framework& framework_of(Target target) {
  return kTargets[target].has_own_file ? framework_named(file_of(target).base) : file_of(target);
}

ExportBuilder built(Target target, const Result& plan, const Catalog& catalog, Purpose purpose);

/// The best target that is no launcher, and takes the job unchanged.
std::optional<Target> program_for(const Job& job, const Catalog& catalog) {
  if (is_open(framework_of(job))) return std::nullopt;
  for (const Target target : all_of<Target>()) {
    if (is_current_software(target) && is_for(target, *job.stack.framework) &&
        refusals_of(target, job, catalog).empty())
      return target;
  }
  return std::nullopt;
}

/// Gives a launcher that target's start and needs or, without one, those of the user's own program.
void take_program(ExportBuilder& launcher) {
  const Job& job = launcher.job;
  const Framework& framework = framework_of(job);
  const bool can_run = Support::allows_own_code(framework, job);
  if (can_run && launcher.checks_only()) return;
  const std::optional<Target> target = program_for(job, launcher.catalog);
  if (!target && !can_run) {
    const Framework& software = software_of(*job.stack.framework);
    std::ranges::move(Support::for_export(software).refusals(job, software.software),
                      std::back_inserter(launcher.errors));
  }
  if (!launcher.has_text()) return;
  if (!target) {
    launcher.need_and_note("A program that runs this strategy, since no export sets it up.");
    launcher.saving = fmt::format(
        "The prediction is for a program that saves every {}, and resumes when it is started "
        "again.",
        plural(launcher.save_steps(), "step"));
    if (framework.launcher != Launcher::none) launcher.start.packages = {framework_package(job)};
    return;
  }
  ExportBuilder program = built(*target, launcher.plan, launcher.catalog, Purpose::part);
  launcher.inner_target = name_of(*target);
  launcher.software += " and " + program.software;
  launcher.start = std::move(program.start);
  launcher.needs = std::move(program.needs);
  launcher.saving = std::move(program.saving);
  launcher.checks_data = program.checks_data;
  launcher.notes = std::move(program.notes);
}

ExportBuilder built(Target target, const Result& plan, const Catalog& catalog, Purpose purpose) {
  const Framework* support = support_of(target, *plan.job.stack.framework);
  ExportBuilder builder(plan, catalog, support != nullptr ? *support : framework_of(plan.job),
                        support != nullptr ? support->software : std::string(title_of(target)));
  builder.purpose = purpose;
  if (target == Target::slurm || target == Target::skypilot) take_program(builder);
  // A job spec only names what its image has to hold.
  if (target == Target::vertex && builder.has_text()) {
    if (const auto program = program_for(plan.job, catalog))
      builder.inner_target = name_of(*program);
  }
  kTargets[target].write(builder);
  return builder;
}

}  // namespace

const Framework* support_of(Target target, const FrameworkProfile& software) {
  if (is_launcher(target)) return nullptr;
  const bool has_library = library_of(target) != Library::none && is_for(target, software);
  return has_library ? &software_of(software) : &file_of(target);
}

bool is_launcher(Target target) { return kTargets[target].file.empty(); }

Library library_of(Target target) {
  const ModelCode code = kTargets[target].model_code;
  return code == ModelCode::transformers ? Library::transformers
         : code == ModelCode::verl       ? Library::verl
                                         : Library::none;
}

bool is_for(Target target, const FrameworkProfile& software) {
  if (is_launcher(target)) return true;
  if (kTargets[target].model_code != ModelCode::any && library_of(target) != software.library)
    return false;
  const Framework& own = framework_of(target);
  return library_of(target) != Library::none || own.name == software.name ||
         (own.base == software.name && !own.has_own_traits);
}

bool builds_on(Target target, const FrameworkProfile& software) {
  return is_for(target, software) || framework_of(target).base == software.name;
}

bool wraps_any_model(Target target) { return kTargets[target].model_code == ModelCode::any; }

Workload workload_for(Target target, Workload workload) {
  // A module's model is loaded from Transformers, unless the user pre-trains a decoder in a
  // framework that they name.
  const bool is_own = workload.names_framework && kind_of(workload.model) == ModelKind::decoder;
  const bool is_loaded =
      usual_library(workload) != Library::none || (is_in_transformers(workload.model) && !is_own);
  const Library library =
      wraps_any_model(target)
          ? workload.library.value_or(is_loaded ? Library::transformers : library_of(workload))
          : library_of(target);
  const Framework& given = framework_of(workload);
  const bool keeps_framework =
      library_of(target) != Library::none
          ? std::ranges::count(frameworks_under(library), given.name) > 0
          : workload.names_framework && is_for(target, *workload.frameworks[DeviceKind::gpu]);
  if (library != Library::none && !workload.library &&
      (wraps_any_model(target) || library == library_of(workload)))
    workload.notes.assume(NoteKind::software, assumed_library(workload));
  workload.library = library;
  set_framework(workload, keeps_framework ? &given : &framework_of(target));
  if (!workload.fused_kernels && library == Library::none)
    workload.fused_kernels = file_of(target).has_fused_models;
  return workload;
}

bool is_current_software(Target target) {
  return !is_launcher(target) && !kTargets[target].is_superseded;
}

bool runs_with(const Result& plan, Target target) {
  return std::ranges::count(plan.runs_with, name_of(target)) > 0;
}

std::string_view title_of(Target target) { return kTargets[target].title; }

std::string_view file_name_of(Target target) {
  constexpr Table<Target, std::string_view> kNames{
      {"train.sh", "train.sh", "plan.py", "plan.py", "plan.py", "pretrain.sh", "train.sh",
       "ds_config.json", "pretrain.sh", "plan.py", "plan.py", "job.toml", "train.sbatch",
       "config.yaml", "task.yaml"}};
  return kNames[target];
}

ExportBuilder build_export(Target target, const Result& plan, const Catalog& catalog) {
  ExportBuilder checked = built(target, plan, catalog, Purpose::check);
  if (!checked.errors.empty()) return checked;
  ExportBuilder builder = built(target, plan, catalog, Purpose::file);
  // JSON has no comments.
  if (target != Target::deepspeed) builder.text = with_checksum(builder.text);
  return builder;
}

ExportBuilder export_part(Target target, const Result& plan, const Catalog& catalog) {
  return built(target, plan, catalog, Purpose::part);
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
