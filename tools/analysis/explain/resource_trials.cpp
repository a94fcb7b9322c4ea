#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/format.h>

#include "tools/analysis/explain/sensitivity.hpp"

namespace rehearse {
namespace {

class ResourceTrials {
 public:
  explicit ResourceTrials(const Job& job) : job_(job), cluster_(*job.cluster) {}

  std::vector<Trial> list() && {
    add_devices();
    add_links();
    add_input();
    add_healing(Limit::straggler, "no slow device", &Fault::compute_factor);
    add_healing(Limit::degraded_link, "no degraded link", &Fault::bandwidth_factor);
    add_replicas();
    return std::move(trials_);
  }

 private:
  template <class Change>
  void on_cluster(Limit resource, std::string words, Change change) {
    auto cluster = std::make_shared<Cluster>(cluster_);
    change(*cluster);
    trials_.push_back({std::move(words), resource, job_});
    trials_.back().job.cluster = cluster;
  }

  template <class Change>
  void on_machines(Limit resource, std::string words, Change change) {
    on_cluster(resource, std::move(words), [&](Cluster& cluster) {
      for (Pool& pool : cluster.pools) change(pool.machine);
    });
  }

  void add_devices() {
    on_machines(Limit::arithmetic, "twice the FLOP/s", [](Machine& machine) {
      for (FlopsPerSecond& peak : machine.accelerator->flops.values) peak *= 2;
    });
    on_machines(Limit::memory_bandwidth, "twice the memory bandwidth",
                [](Machine& machine) { machine.accelerator->memory_bandwidth *= 2; });
  }

  void add_links() {
    const Pool& first = cluster_.pools.front();
    const bool has_servers = uses_servers(effective_sync(job_));
    if (scale_up_domain_size(cluster_, first) > 1) {
      on_machines(Limit::interconnect,
                  fmt::format("twice the {} bandwidth", name_of(first.machine.interconnect.kind)),
                  [](Machine& machine) { machine.interconnect.bandwidth *= 2; });
    }
    const bool leaves_domain =
        device_count(cluster_) > scale_up_domain_size(cluster_, first) || has_servers;
    if (leaves_domain && first.machine.nics) {
      on_machines(Limit::nic, "twice the NIC bandwidth", [](Machine& machine) {
        if (machine.nics) machine.nics->bandwidth *= 2;
      });
    }
    if (leaves_domain && cluster_.fabric && cluster_.fabric->oversubscription > 1) {
      on_cluster(Limit::uplinks, "twice the leaf uplinks", [](Cluster& cluster) {
        cluster.fabric->oversubscription = std::max(1.0, cluster.fabric->oversubscription / 2);
      });
    }
    if (leaves_domain && cluster_.fabric) add_fabric(*cluster_.fabric);
    if (cluster_.sites)
      on_cluster(Limit::site_link, "twice the bandwidth between sites",
                 [](Cluster& cluster) { cluster.sites->bandwidth *= 2; });
    if (cluster_.network) {
      on_cluster(Limit::drawn_links, "twice the bandwidth of the drawn links",
                 [](Cluster& cluster) {
                   for (DrawnNetwork::Cable& cable : cluster.network->links) cable.bandwidth *= 2;
                 });
    }
    if (has_servers && !cluster_.servers->colocated && !cluster_.network) {
      on_cluster(Limit::servers,
                 job_.strategy.sync == Sync::reduction_server ? "twice the reducers"
                                                              : "twice the parameter servers",
                 [](Cluster& cluster) { cluster.servers->nodes *= 2; });
    }
    if (offloads(job_.strategy) || job_.strategy.embeddings == Embeddings::host ||
        (leaves_domain && kind_of(cluster_) == DeviceKind::gpu)) {
      on_machines(Limit::host_link, "twice the link to the host",
                  [](Machine& machine) { machine.accelerator->host_bandwidth *= 2; });
    }
  }

  void add_fabric(const Fabric& fabric) {
    if (fabric.leaves_per_pod && fabric.core_oversubscription > 1)
      on_cluster(Limit::uplinks, "twice the pod uplinks", [](Cluster& its) {
        its.fabric->core_oversubscription = std::max(1.0, its.fabric->core_oversubscription / 2);
      });
    if (fabric.placement == NodePlacement::scattered)
      on_cluster(Limit::uplinks, "packed placement",
                 [](Cluster& its) { its.fabric->placement = NodePlacement::packed; });
    if (routing_of(cluster_) == FabricRouting::adaptive) return;
    on_cluster(Limit::uplinks, "adaptive routing",
               [](Cluster& its) { its.fabric->routing = FabricRouting::adaptive; });
    on_cluster(Limit::uplinks, "four times the queue pairs",
               [](Cluster& its) { its.fabric->queue_pairs *= 4; });
  }

  void add_input() {
    if (job_.workload->input.cpu_per_sample || job_.strategy.offload[Offload::optimizer]) {
      on_machines(Limit::host_cores, "twice the host cores", [](Machine& machine) {
        machine.cpu_cores = std::llround(2 * cores_per_device(machine) * machine.devices);
      });
    }
    if (!job_.workload->input.storage_bandwidth) return;
    auto workload = std::make_shared<Workload>(*job_.workload);
    *workload->input.storage_bandwidth *= 2;
    trials_.push_back({"twice the storage bandwidth", Limit::storage, job_});
    trials_.back().job.workload = workload;
  }

  void add_healing(Limit fault_kind, std::string words, double Fault::*factor) {
    if (std::ranges::none_of(cluster_.faults,
                             [&](const Fault& fault) { return fault.*factor < 1; }))
      return;
    on_cluster(fault_kind, std::move(words), [&](Cluster& cluster) {
      for (Fault& fault : cluster.faults) fault.*factor = std::max(1.0, fault.*factor);
    });
  }

  void add_replicas() {
    if (cluster_.network || !cluster_.pools.front().machine.nics ||
        2 * device_count(cluster_) > kMaxDevices)
      return;
    on_cluster(Limit::devices, cluster_.torus ? "twice the slices" : "twice the nodes",
               [](Cluster& cluster) {
                 for (Pool& pool : cluster.pools) pool.nodes *= 2;
                 if (cluster.torus) cluster.torus->slices *= 2;
               });
    Strategy& strategy = trials_.back().job.strategy;
    set_data_degree(strategy, 2 * strategy.data, strategy.context, update_batch(*job_.workload));
    if (engine_devices(strategy) > 0) *strategy.generation->devices *= 2;
  }

  const Job& job_;
  const Cluster& cluster_;
  std::vector<Trial> trials_;
};

}  // namespace

std::vector<Trial> resource_trials(const Job& job) { return ResourceTrials(job).list(); }

std::vector<Trial> paired_trials(const Job& job) {
  constexpr std::array<std::pair<Limit, Limit>, 6> kPairs{{{Limit::nic, Limit::servers},
                                                           {Limit::nic, Limit::uplinks},
                                                           {Limit::nic, Limit::host_link},
                                                           {Limit::nic, Limit::interconnect},
                                                           {Limit::host_link, Limit::host_cores},
                                                           {Limit::storage, Limit::host_cores}}};
  std::vector<Trial> pairs;
  for (const Trial& first : resource_trials(job)) {
    for (const Trial& second : resource_trials(first.job)) {
      if (std::ranges::count(kPairs, std::pair(*first.resource, *second.resource)) > 0)
        pairs.push_back({first.change + " and " + second.change, first.resource, second.job, false,
                         second.resource});
    }
  }
  return pairs;
}

}  // namespace rehearse
