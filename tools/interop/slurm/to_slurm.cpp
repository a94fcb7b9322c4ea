#include <cmath>

#include <fmt/format.h>

#include "tools/interop/launch/export_builder.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {
namespace {

std::string directives(const ExportBuilder& builder) {
  const bool gpus = kind_of(builder.cluster) == DeviceKind::gpu;
  const bool task_for_each = framework_of(builder.job).launcher == Launcher::jax && gpus;
  std::vector<std::string> options{
      "job-name=" + job_name(builder.workload.model),
      fmt::format("nodes={}", node_count(builder.cluster)),
      fmt::format("ntasks-per-node={}", task_for_each ? builder.devices_per_node() : 1)};
  if (gpus) options.push_back(fmt::format("gpus-per-node={}", builder.devices_per_node()));
  options.insert(options.end(), {"exclusive", "mem=0"});
  if (const auto& run = builder.plan.whole_run) {
    // Past the top of the range, since Slurm ends a job at its limit.
    const Count hours = std::llround(
        std::ceil(std::min(1.1 * builder.plan.range_factor * run->time() / kHour, 24.0 * 3650)));
    options.push_back(fmt::format("time={}-{:02}:00:00", hours / 24, hours % 24));
  }
  return fmt::format("#SBATCH --{}\n", fmt::join(options, "\n#SBATCH --"));
}

/// The file of another target, which the script writes before it starts.
std::string here_document(ExportBuilder& builder, void (*write)(ExportBuilder&),
                          const Framework& software) {
  ExportBuilder inner(builder.plan, builder.catalog, software, software.software);
  inner.purpose = builder.checks_only() ? Purpose::check : Purpose::part;
  write(inner);
  std::ranges::move(inner.errors, std::back_inserter(builder.errors));
  std::ranges::move(inner.notes, std::back_inserter(builder.notes));
  return inner.saving_command();
}

bool runs_trainer(const ExportBuilder& builder) {
  const FrameworkProfile& software = *builder.job.stack.framework;
  if (software.library != Library::transformers) return false;
  ExportBuilder trial(builder.plan, builder.catalog, software_of(software), "");
  trial.purpose = Purpose::check;
  write_transformers(trial);
  return trial.errors.empty();
}

/// Megatron has other programs than `pretrain_gpt.py`, for which only the launcher can be written.
bool takes_workload(const ExportBuilder& builder) {
  ExportBuilder trial(builder.plan, builder.catalog, builder.support, "");
  megatron_flags(trial);
  return std::ranges::none_of(trial.errors, [](const ValidationError& its) {
    return its.key.starts_with("workload.model") || its.key == "workload.finetune";
  });
}

}  // namespace

void write_slurm(ExportBuilder& builder) {
  const Framework& framework = framework_of(builder.job);
  builder.require(!builder.cluster.torus, "cluster.tpu", "a TPU slice",
                  "use `--to vertex` or `--to maxtext`");
  if (auto unlike = refuse_unlike_machines(builder.job, builder.software))
    builder.errors.push_back(std::move(*unlike));
  builder.require(builder.strategy.sync == Sync::all_reduce, "strategy.sync",
                  name_of(builder.strategy.sync), "use `sync: all_reduce`, or `--to vertex`");
  if (!builder.errors.empty()) return;

  std::string usage =
      "Submit it with your program and its arguments, as in `sbatch job.sh train.py`. The program "
      "has to run the strategy above.";
  std::string setup = R"(head=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p))"
                      "\n";
  std::vector<std::string> lines{
      fmt::format("srun torchrun --nnodes {} --nproc_per_node {}", node_count(builder.cluster),
                  builder.devices_per_node()),
      R"(--rdzv_backend c10d --rdzv_id "$SLURM_JOB_ID" --rdzv_endpoint "$head:29500")"};
  std::string last = R"("$@")";
  const bool is_megatron = framework.name == "megatron" && takes_workload(builder);
  if (is_megatron) {
    builder.software = framework.software;
    usage =
        "Submit it in a checkout of Megatron-LM, with your data, tokenizer and learning rate as "
        "arguments.";
    setup += megatron_environment(builder.job);
    lines.emplace_back("pretrain_gpt.py");
    std::ranges::move(megatron_flags(builder), std::back_inserter(lines));
    builder.software.insert(0, "Slurm and ");
  } else if (runs_trainer(builder)) {
    usage =
        "Submit it as `sbatch job.sh MODEL DATA`, or with your own program as `sbatch job.sh "
        "train.py`.";
    setup += fmt::format("if [[ ${{1:-}} == *.py || ${{1:-}} == -* ]]; then\n  exec {} {}\nfi\n",
                         fmt::join(lines, " \\\n    "), last) +
             "export MASTER_ADDR=$head\n" +
             here_document(builder, write_transformers, software_of(*builder.job.stack.framework));
    lines = {R"(srun bash -c 'NODE_RANK=$SLURM_NODEID bash train.sh "$@"' train.sh)"};
  } else if (framework.name == "deepspeed") {
    setup += here_document(builder, write_deepspeed, framework);
    last += " --deepspeed_config ds_config.json";
  } else if (framework.launcher != Launcher::torchrun) {
    // These find their peers from Slurm's own variables.
    setup.clear();
    lines = {"srun python3"};
  } else {
    builder.notes.emplace_back(
        "The script launches your program, which has to run the strategy; `runs_with` in "
        "the JSON of `simulate` names the exports that set it up.");
  }
  lines.push_back(last);
  builder.text = "#!/usr/bin/env bash\n" + directives(builder) + builder.heading() +
                 comment_lines(usage + " Add your partition and account.") +
                 machine_hint(builder.cluster) + "set -euo pipefail\n" + setup + "\n" +
                 continued(lines) + (is_megatron ? "" : builder.scenario_hint());
}

}  // namespace rehearse
