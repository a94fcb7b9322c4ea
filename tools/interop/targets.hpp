#pragma once

#include <cstdint>
#include <vector>

#include "models/training/result.hpp"
#include "tools/interop/launch/export_builder.hpp"

namespace rehearse {
/// What `export` writes for. Of those that take the same plan, the better comes first.
enum class Target : std::uint8_t {
  transformers,
  verl,
  torchtitan,
  pytorch,
  torchrec,
  megatron,
  automodel,
  deepspeed,
  maxtext,
  tensorflow,
  jax,
  torchtitan_toml,
  slurm,
  vertex,
  skypilot
};
constexpr auto names_of(Target /*tag*/) {
  return spelled("transformers", "verl", "torchtitan", "pytorch", "torchrec", "megatron",
                 "automodel", "deepspeed", "maxtext", "tensorflow", "jax", "torchtitan-0.2",
                 "slurm", "vertex", "skypilot");
}

/// What it can run with that software or, where it is not for that, with its own. Null for a
/// launcher, which starts any program.
const Framework* support_of(Target target, const FrameworkProfile& software);
bool is_launcher(Target target);
/// Whether a job that was timed for that software runs as it was timed.
bool is_for(Target target, const FrameworkProfile& software);
/// The same, or it is built on that framework and has traits of its own.
bool builds_on(Target target, const FrameworkProfile& software);
/// Whether the user brings the model's code, which may be a library's.
bool wraps_any_model(Target target);
/// The library whose models it trains.
Library library_of(Target target);
/// False for a launcher, and for the form that an older release reads.
bool is_current_software(Target target);
bool runs_with(const Result& plan, Target target);
/// The workload on the code that the target runs. Every plan for it is timed so.
Workload workload_for(Target target, Workload workload);
/// "Megatron-LM", without a version.
std::string_view title_of(Target target);

/// What its export is usually saved as.
std::string_view file_name_of(Target target);

ExportBuilder build_export(Target target, const Result& plan, const Catalog& catalog);
/// For a script around it. The target must take the plan.
ExportBuilder export_part(Target target, const Result& plan, const Catalog& catalog);
/// Why it would refuse the job.
std::vector<ValidationError> refusals_of(Target target, const Job& job, const Catalog& catalog);
/// The targets that take the job unchanged, the best first.
std::vector<Target> targets_for(const Job& job, const Catalog& catalog);

}  // namespace rehearse
