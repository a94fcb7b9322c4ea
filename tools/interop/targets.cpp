#include "tools/interop/targets.hpp"

#include <algorithm>

#include "tools/io/framework/supports.hpp"

namespace rehearse {
namespace {

struct TargetTraits {
  void (*write)(ExportBuilder&);
  std::string_view title;
  /// A file of `configs/frameworks/` or, if `has_own_file`, of `configs/exports/`.
  std::string_view file{};
  bool has_own_file = false;
  bool is_superseded = false;
};

constexpr Table<Target, TargetTraits> kTargets{
    {{{write_torchtitan, "torchtitan", "torchtitan"},
      {write_pytorch, "PyTorch", "pytorch", true},
      {write_torchrec, "TorchRec", "torchrec", true},
      {write_megatron, "Megatron-LM", "megatron"},
      {write_deepspeed, "DeepSpeed", "deepspeed"},
      {write_maxtext, "MaxText", "jax"},
      {write_tensorflow, "TensorFlow", "tensorflow", true},
      {write_jax, "JAX", "jax", true},
      {write_torchtitan_toml, "torchtitan", "torchtitan-0.2", true, true},
      {write_slurm, "Slurm"},
      {write_vertex, "Vertex AI"}}}};

ExportBuilder built(Target target, const Result& plan, const Catalog& catalog, bool checks_only) {
  const Framework* support = support_of(target);
  ExportBuilder builder(plan, catalog, support != nullptr ? *support : framework_of(plan.job),
                        support != nullptr ? support->software : std::string(title_of(target)));
  builder.checks_only = checks_only;
  kTargets[target].write(builder);
  return builder;
}

}  // namespace

const Framework* support_of(Target target) {
  const TargetTraits& traits = kTargets[target];
  if (traits.file.empty()) return nullptr;
  return traits.has_own_file ? &export_named(traits.file) : &framework_named(traits.file);
}

const Framework* framework_of(Target target) {
  return kTargets[target].has_own_file ? &framework_named(support_of(target)->base)
                                       : support_of(target);
}

bool is_for(Target target, const Framework& framework) {
  const Framework* own = framework_of(target);
  return own == nullptr || own == &framework || own->base == framework.name;
}

Workload workload_for(Target target, Workload workload) {
  set_framework(workload, framework_of(target));
  if (!workload.fused_kernels) workload.fused_kernels = support_of(target)->has_fused_models;
  return workload;
}

bool is_current_software(Target target) {
  return !kTargets[target].file.empty() && !kTargets[target].is_superseded;
}

std::string_view title_of(Target target) { return kTargets[target].title; }

ExportBuilder build_export(Target target, const Result& plan, const Catalog& catalog) {
  return built(target, plan, catalog, false);
}

std::vector<ValidationError> refusals_of(Target target, const Job& job, const Catalog& catalog) {
  Result plan;
  plan.job = job;
  return built(target, plan, catalog, true).errors;
}

std::vector<Target> targets_for(const Job& job, const Catalog& catalog) {
  const Framework& framework = framework_of(job);
  std::vector<Target> targets;
  if (is_open(framework)) return targets;
  const auto add = [&](Target target) {
    if (refusals_of(target, job, catalog).empty()) targets.push_back(target);
  };
  for (const Target target : all_of<Target>()) {
    if (is_current_software(target) && is_for(target, framework)) add(target);
  }
  // A launcher starts the user's own program, which cannot do what its framework cannot.
  if (targets.empty() && !Support::allows_own_code(framework, job)) return targets;
  add(Target::slurm);
  add(Target::vertex);
  if (job.cluster->platform && !targets.empty() && targets.back() == Target::vertex)
    std::ranges::rotate(targets, targets.end() - 1);
  return targets;
}

}  // namespace rehearse
