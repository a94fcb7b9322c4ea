#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/interop/launch/export_builder.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {
namespace {

std::string partition_of(const Pool& pool) {
  return plain_name(pool.machine.name.empty() ? accelerator_of(pool).name : pool.machine.name);
}

std::string directives(const ExportBuilder& builder) {
  const auto& run = builder.plan.whole_run;
  Cluster launched = builder.cluster;
  launched.pools.front().nodes /= island_count(builder.job);
  // Past the top of the range, since Slurm ends a job at its limit.
  return slurm_directives(
      job_name(builder.workload.model), launched,
      run ? std::optional(1.1 * builder.plan.range.above * run->time()) : std::nullopt, true);
}

/// Runs it once on every node. One that fails ends the others, which would wait for it.
std::string on_every_node(const ExportBuilder& builder, const StartCommand& start) {
  const Cluster& cluster = builder.cluster;
  const bool has_pools = cluster.pools.size() > 1;
  const std::string srun =
      "srun --kill-on-bad-exit=1" +
      (has_pools ? fmt::format(" --het-group=0-{}", cluster.pools.size() - 1) : "");
  // A rendezvous would number the nodes in an order of its own.
  if (!start.launcher.empty() || !takes_torchrun(builder.job) || has_pools || cluster.sites) {
    return fmt::format(
        "script=$(cat <<'END'\nset -euo pipefail\nexport NODE_RANK=${}\n{}END\n)\n{} "
        "bash -c \"$script\" bash \"$@\"\n",
        has_pools ? "SLURM_PROCID" : "SLURM_NODEID", start.command(builder.job), srun);
  }
  std::vector<std::string> lines{
      fmt::format("{} torchrun --nnodes {} --nproc_per_node {}", srun, node_count(builder.cluster),
                  builder.devices_per_node()),
      R"(--rdzv_backend c10d --rdzv_id "$SLURM_JOB_ID" --rdzv_endpoint "$MASTER_ADDR:${MASTER_PORT:-29500}")"};
  std::ranges::move(start.arguments(), std::back_inserter(lines));
  return continued(lines);
}

}  // namespace

std::string slurm_directives(const std::string& name, const Cluster& cluster,
                             std::optional<Seconds> limit, bool resumes) {
  std::vector<std::string> components;
  for (const Pool& pool : cluster.pools) {
    std::vector<std::string> options{"job-name=" + name, fmt::format("nodes={}", pool.nodes),
                                     "ntasks-per-node=1"};
    if (cluster.pools.size() > 1) options.push_back("partition=" + partition_of(pool));
    if (kind_of(cluster) == DeviceKind::gpu)
      options.push_back(fmt::format("gpus-per-node={}", pool.machine.devices));
    options.insert(options.end(), {"exclusive", "mem=0"});
    if (resumes) options.insert(options.end(), {"requeue", "open-mode=append"});
    if (limit) {
      const Count hours = std::llround(std::ceil(std::min(*limit / kHour, 24.0 * 3650)));
      options.push_back(fmt::format("time={}-{:02}:00:00", hours / 24, hours % 24));
    }
    components.push_back(fmt::format("#SBATCH --{}\n", fmt::join(options, "\n#SBATCH --")));
  }
  return fmt::to_string(fmt::join(components, "#SBATCH hetjob\n"));
}

void write_slurm(ExportBuilder& builder) {
  builder.require(!builder.cluster.torus, "cluster.tpu", "a TPU slice",
                  "use `--to vertex` or `--to maxtext`");
  if (auto unlike =
          refuse_unlike_machines(builder.job, builder.software,
                                 takes_torchrun(builder.job) && island_count(builder.job) == 1))
    builder.errors.push_back(std::move(*unlike));
  builder.require(!uses_servers(builder.strategy.sync), "strategy.sync",
                  name_of(builder.strategy.sync), "use `sync: all_reduce`, or `--to vertex`");
  if (!builder.has_text()) return;

  const StartCommand& start = builder.start;
  builder.needs.push_back(
      fmt::format("{} and account, and a working folder that all nodes share.",
                  builder.cluster.pools.size() > 1
                      ? "Each pool's partition, in place of its name above; your QOS"
                      : "Your partition"));
  if (builder.cluster.sites)
    builder.needs.emplace_back(island_count(builder.job) > 1
                                   ? "One such job in each site."
                                   : "Nodes that Slurm numbers site by site, as many in each.");
  if (!start.packages.empty())
    builder.needs.push_back(fmt::format("An environment on the nodes with: pip install {}",
                                        fmt::join(start.packages, " ")));
  if (!start.image.empty())
    builder.needs.push_back("An environment on the nodes such as the container " + start.image +
                            ".");
  std::string usage =
      comment_lines("Submit it as in:") + comment_lines("  sbatch train.sbatch " + start.example);
  std::string own_program;
  if (!start.program.empty()) {
    usage += comment_lines(
        "With a program of your own as the first argument, it runs that in place of the one "
        "below.");
    own_program = fmt::format("if [[ ${{1:-}} == *.py || ${{1:-}} == -m ]]; then\n{}exit\nfi\n\n",
                              on_every_node(builder, {}));
  }
  // `import` reads Megatron's flags themselves.
  const bool has_flags = builder.inner_target == "megatron";
  builder.text = "#!/usr/bin/env bash\n" + directives(builder) + builder.heading() +
                 builder.instructions() + usage + (has_flags ? "" : machine_hint(builder.cluster)) +
                 script_prelude("rehearse-job/$SLURM_JOB_ID") +
                 fmt::format("NODE_HOSTS=$(scontrol show hostnames \"$SLURM_JOB_NODELIST{}\")\n",
                             builder.cluster.pools.size() > 1 ? "_HET_GROUP_0" : "") +
                 R"(MASTER_ADDR=$(sed -n 1p <<<"$NODE_HOSTS")
export NODE_HOSTS MASTER_ADDR

)" + own_program +
                 start.setup(builder.job) + on_every_node(builder, start) +
                 (has_flags ? "" : builder.scenario_hint());
}

}  // namespace rehearse
