#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/text/words.hpp"
#include "tools/report/explain_report.hpp"

namespace rehearse {
namespace {

std::string fault_phrase(const Cluster& cluster, double Fault::*factor, std::string_view what) {
  const Fault& worst = *std::ranges::min_element(cluster.faults, {}, factor);
  return fmt::format("{}: node {}{} runs at {} of its speed, and all others wait", what, worst.node,
                     worst.device ? fmt::format(", device {},", *worst.device) : "",
                     percent_text(worst.*factor));
}

std::string servers_phrase(const Result& result) {
  const Job& job = result.job;
  const Servers& servers = *job.cluster->servers;
  const bool reducers = job.strategy.sync == Sync::reduction_server;
  const std::string them = plural(servers.nodes, reducers ? "reducer" : "parameter server");
  const auto& nics = job.cluster->pools.front().machine.nics;
  if (servers.colocated || !nics || !servers.machine.nics) return "the " + them;
  const double share =
      servers.machine.nics->total() * servers.nodes / (nics->total() * node_count(*job.cluster));
  if (share < 0.95)
    return fmt::format("too few servers: {} with {} of the workers' bandwidth", them,
                       percent_text(share));
  const TransferSummary* transfer = main_transfer(TimeCategory::data_comm, result);
  if (transfer != nullptr && (reducers || transfer->link != LinkKind::server_nic))
    return fmt::format("the {} of the {}", name_of(transfer->link), them);
  return fmt::format("the fullest of the {}, which holds {} of the parameters", them,
                     percent_text(std::ranges::max(server_shares(*job.workload, servers.nodes))));
}

BytesPerSecond slowest_nics(const Cluster& cluster) {
  const auto of = [](const Pool& its) { return its.machine.nics.value_or(Nics{}).total(); };
  return of(*std::ranges::min_element(cluster.pools, {}, of));
}

std::string uplinks_phrase(const Cluster& cluster) {
  const Fabric fabric = cluster.fabric.value_or(Fabric{});
  const double core = fabric.leaves_per_pod ? fabric.core_oversubscription : 1;
  std::vector<std::string> causes;
  if (fabric.oversubscription * core > 1)
    causes.push_back(
        fmt::format("are oversubscribed {} times", number_text(fabric.oversubscription * core)));
  if (routing_of(cluster) == FabricRouting::ecmp) causes.emplace_back("hashed flows collide on");
  return fmt::format("the network: {}uplinks{}{}{}", core > 1 ? "" : "leaf ",
                     causes.empty() ? "" : " that ", fmt::join(causes, " and that "),
                     fabric.placement == NodePlacement::scattered ? ", under scattered nodes" : "");
}

}  // namespace

std::string limit_phrase(const Bottleneck& bottleneck, const Result& result) {
  const Job& job = result.job;
  const Cluster& cluster = *job.cluster;
  const Machine& machine = cluster.pools.front().machine;
  const InputPipeline& input = job.workload->input;
  switch (bottleneck.limit) {
    case Limit::arithmetic:
    case Limit::devices:
      if (cluster.pools.size() > 1 && job.strategy.batch_shares.empty() &&
          job.strategy.pipeline == 1)
        return "arithmetic on the slowest pool, which has as much of the batch as the others";
      return fmt::format("arithmetic: {} with a peak of {}/s in all",
                         plural(device_count(cluster), "device"),
                         flops_text(result.peak * Seconds{1}));
    case Limit::memory_bandwidth:
      return "memory bandwidth, at " + rate_text(machine.accelerator->memory_bandwidth);
    case Limit::interconnect:
      return fmt::format("the interconnect: {} at {} per device",
                         name_of(machine.interconnect.kind),
                         rate_text(machine.interconnect.bandwidth));
    case Limit::nic:
      return fmt::format("the network: NICs of {} Gbit/s per node",
                         number_text(slowest_nics(cluster) / kGigabitPerSecond));
    case Limit::uplinks:
      return uplinks_phrase(cluster);
    case Limit::site_link:
      return fmt::format("the network: a link of {} Gbit/s between the sites",
                         number_text(cluster.sites->bandwidth / kGigabitPerSecond));
    case Limit::drawn_links:
      return "the network: the bandwidth of the drawn links";
    case Limit::host_link:
      return "the link to the host, at " + rate_text(machine.accelerator->host_bandwidth);
    case Limit::servers:
      return servers_phrase(result);
    case Limit::storage:
      return "input that starves the devices: storage at " +
             rate_text(input.storage_bandwidth.value_or(BytesPerSecond{}));
    case Limit::host_cores:
      return fmt::format(
          "{}{} host cores per device",
          bottleneck.category == TimeCategory::input ? "input that starves the devices: " : "",
          number_text(cores_per_device(machine)));
    case Limit::straggler:
      return fault_phrase(cluster, &Fault::compute_factor, "a straggler");
    case Limit::degraded_link:
      return fault_phrase(cluster, &Fault::bandwidth_factor, "a slow link in the network");
    case Limit::latency:
      return "network latency: the transfers are too small to fill any link";
    case Limit::micro_batches:
      return fmt::format("too few micro-batches: {} for a pipeline of {} stages",
                         exact_text(pipeline_shape(job).one_flush().micro_batches),
                         job.strategy.pipeline);
    case Limit::uneven_stages:
      return "stages that wait for a slower one";
    case Limit::launches:
      return fmt::format("the host, whose launches outlast the kernels of a micro-batch of {}",
                         job.strategy.micro_batch);
    case Limit::small_kernels:
      return fmt::format(
          "kernels too small to fill a device: a micro-batch of {}{}", job.strategy.micro_batch,
          job.strategy.tensor > 1 ? fmt::format(", split {} ways", job.strategy.tensor) : "");
    case Limit::longest_response:
      return fmt::format("the longest response, of up to {} tokens at {} each, which all wait for",
                         exact_text(job.workload->generation.longest_response()),
                         time_text(result.rollout->last_token));
    case Limit::weight_sync:
      return result.offloads_state
                 ? "moving the weights to the engine, and the trainer's state to the host and back"
                 : "moving the weights to the engine";
    case Limit::rewards:
      return "the rewards, which the devices wait for";
    case Limit::memory:
      return "recomputation, which buys memory with time";
  }
  return {};
}

}  // namespace rehearse
