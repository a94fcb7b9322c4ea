#pragma once

#include <cstdint>
#include <vector>

#include "tools/interop/launch/export_builder.hpp"

namespace rehearse {
/// What `export` writes for. Of those that take the same plan, the better comes first.
enum class Target : std::uint8_t {
  torchtitan,
  pytorch,
  torchrec,
  megatron,
  deepspeed,
  maxtext,
  tensorflow,
  jax,
  torchtitan_toml,
  slurm,
  vertex
};
constexpr auto names_of(Target /*tag*/) {
  return spelled("torchtitan", "pytorch", "torchrec", "megatron", "deepspeed", "maxtext",
                 "tensorflow", "jax", "torchtitan-0.2", "slurm", "vertex");
}

/// What it can run, and the framework whose traits it has. Both are null for a launcher, which
/// starts any program.
const Framework* support_of(Target target);
const Framework* framework_of(Target target);
/// Whether it is that framework, or is built on it.
bool is_for(Target target, const Framework& framework);
/// False for a launcher, and for the form that an older release reads.
bool is_current_software(Target target);
/// The workload as the target would train it, for someone who named no framework or another.
Workload workload_for(Target target, Workload workload);
/// "Megatron-LM", without a version.
std::string_view title_of(Target target);

ExportBuilder build_export(Target target, const Result& plan, const Catalog& catalog);
/// Why it would refuse the job.
std::vector<ValidationError> refusals_of(Target target, const Job& job, const Catalog& catalog);
/// The targets that take the job unchanged, the best first.
std::vector<Target> targets_for(const Job& job, const Catalog& catalog);

}  // namespace rehearse
