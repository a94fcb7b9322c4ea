#include "tools/interop/launch/start_command.hpp"

#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/framework/frameworks.hpp"

namespace rehearse {

void StartCommand::add_file(std::string_view name, const std::string& text) {
  files += fmt::format("save {} <<'END'\n{}END\n", name, text);
}

std::string StartCommand::setup(const Job& job) const {
  std::string variables =
      (job.stack.expandable_segments
           ? fmt::format("export {0}=${{{0}:-{1}}}\n", kAllocatorVariable, kExpandableSegments)
           : "") +
      environment;
  if (files.empty()) return variables;
  return R"(mkdir -p "$JOB_FOLDER"
# In one step, since nodes may share the folder.
save() { cat >"$JOB_FOLDER/$1.$HOSTNAME.$$" && mv "$JOB_FOLDER/$1.$HOSTNAME.$$" "$JOB_FOLDER/$1"; }

)" + files +
         "\n" + variables;
}

std::vector<std::string> StartCommand::arguments() const {
  std::vector<std::string> lines = program;
  lines.push_back(R"("$@")" + (last_arguments.empty() ? "" : " " + last_arguments));
  return lines;
}

std::string StartCommand::command(const Job& job) const {
  std::vector<std::string> lines = launcher;
  if (lines.empty() && takes_torchrun(job)) lines.push_back(torchrun_command(job));
  const bool is_plain = lines.empty();
  std::ranges::move(arguments(), std::back_inserter(lines));
  if (is_plain) lines.front().insert(0, "python3 ");
  return peer_environment(job) + continued(lines);
}

std::string script_prelude(std::string_view folder) {
  return fmt::format("set -euo pipefail\nexport JOB_FOLDER={}\n", folder);
}

bool takes_torchrun(const Job& job) { return framework_of(job).launcher == Launcher::torchrun; }

std::string torchrun_command(const Job& job) {
  const Count nodes = nodes_of_launch(job);
  const std::vector<Pool>& pools = job.cluster->pools;
  std::string by_rank;
  Count end = 0;
  for (std::size_t pool = 0; pool + 1 < pools.size(); ++pool)
    by_rank += fmt::format("NODE_RANK < {} ? {} : ", end += pools[pool].nodes,
                           pools[pool].machine.devices);
  const std::string last = std::to_string(pools.back().machine.devices);
  return fmt::format(
      "torchrun --nnodes {} --nproc_per_node {} {}", nodes,
      by_rank.empty() ? last : "$((" + by_rank + last + "))",
      nodes == 1
          ? "--standalone"
          : R"(--node_rank "$NODE_RANK" --master_addr "$MASTER_ADDR" --master_port "${MASTER_PORT:-29500}")");
}

std::string peer_environment(const Job& job) {
  const Cluster& cluster = *job.cluster;
  // The hosts of a TPU slice know each other.
  if (cluster.torus || node_count(cluster) == 1) return {};
  const Launcher launcher = framework_of(job).launcher;
  if (launcher == Launcher::tensorflow)
    return R"(workers='' port=${MASTER_PORT:-29500}
for host in $NODE_HOSTS; do workers+=${workers:+,}\"$host:$((port++))\"; done
export TF_CONFIG="{\"cluster\": {\"worker\": [$workers]}, \"task\": {\"type\": \"worker\", \"index\": $NODE_RANK}}"
)";
  if (launcher != Launcher::jax) return {};
  std::vector<Count> devices(cluster.pools.front().machine.devices);
  std::iota(devices.begin(), devices.end(), 0);
  // Under Slurm, JAX would otherwise give each process one device.
  return fmt::format(
      "export JAX_COORDINATOR_IP=$MASTER_ADDR JAX_COORDINATOR_PORT=${{MASTER_PORT:-29500}}\n"
      "export NNODES={} NODE_RANK=$NODE_RANK JAX_LOCAL_DEVICE_IDS={}\n",
      node_count(cluster), fmt::join(devices, ","));
}

std::string framework_package(const Job& job) {
  const Accelerator& device = accelerator_of(*job.cluster);
  const bool has_cuda = device.kind == DeviceKind::gpu && !needs_rocm(device);
  const Launcher launcher = framework_of(job).launcher;
  if (launcher == Launcher::tensorflow)
    return has_cuda             ? "'tensorflow[and-cuda]'"
           : job.cluster->torus ? "tensorflow-tpu"
                                : "tensorflow";
  if (launcher == Launcher::jax)
    return has_cuda ? "'jax[cuda12]'" : job.cluster->torus ? "'jax[tpu]'" : "jax";
  // PyTorch's default builds lack Volta from 2.11 on, and Pascal from 2.8.
  return device.architecture == "volta"    ? "'torch<2.11'"
         : device.architecture == "pascal" ? "'torch<2.8'"
                                           : "torch";
}

std::string continued(const std::vector<std::string>& lines) {
  return fmt::format("{}\n", fmt::join(lines, " \\\n  "));
}

}  // namespace rehearse
