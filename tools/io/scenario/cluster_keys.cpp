#include "tools/io/scenario/cluster_keys.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "models/collective/link_loads.hpp"
#include "tools/interop/vertex/vertex_shapes.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/network_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

class ClusterReader {
 public:
  ClusterReader(const Node& node, const Catalog& catalog) : node_(node), catalog_(catalog) {}

  Cluster read() && {
    Fields fields(node_);
    fields.at_most_one({"machine", "tpu", "pools"}, "both describe the workers");
    fields.at_most_one({"fabric", "network"}, "both describe the network");
    fields.attempt([&] { read_workers(fields); });
    fields.read("pricing", cluster_.pricing, read_enum<Pricing>);
    if (fields.optional("platform", read_enum<Platform>)) move_to_vertex(cluster_);
    fields.read("fabric", cluster_.fabric, [&](const Node& fabric) { return read_fabric(fabric); });
    for (const char* key : {"servers", "faults", "network"}) fields.find(key);
    if (!cluster_.pools.empty()) {
      fields.read("servers", cluster_.servers,
                  [&](const Node& servers) { return read_servers(servers); });
      fields.read("faults", cluster_.faults,
                  list_of([&](const Node& fault) { return read_fault(fault); }));
    }
    fields.finish();
    if (const Node* network = fields.find("network")) read_network(*network, cluster_);
    settle_nics();
    check_pricing();
    check_symmetry();
    return std::move(cluster_);
  }

 private:
  void assume(std::string text) { cluster_.assumptions.push_back(std::move(text)); }

  Machine read_worker(const Node& node) {
    Machine machine = read_machine(node, catalog_);
    if (!machine.accelerator) {
      fail(node.locate(""), "a worker machine needs an `accelerator`",
           "add one such as `accelerator: h100-sxm`; a CPU socket counts, see `rehearse catalog "
           "accelerators`");
    }
    const Accelerator& device = *machine.accelerator;
    const Node* named = node.find("accelerator");
    if (named != nullptr && named->is_scalar() &&
        normalised(named->text) != normalised(device.name)) {
      assume(fmt::format("`{}` means {}", named->text, device.name));
    }
    if (named != nullptr && named->is_map() && named->find("base") == nullptr &&
        machine.devices > 1 && named->find("interconnect") == nullptr &&
        node.find("interconnect") == nullptr) {
      assume(fmt::format("devices are joined by {} at {}", name_of(machine.interconnect.kind),
                         rate_text(machine.interconnect.bandwidth)));
    }
    return machine;
  }

  Pool read_pool(const Node& node) {
    Pool pool;
    Fields fields(node);
    fields.require("machine", pool.machine,
                   [&](const Node& machine) { return read_worker(machine); });
    fields.read("nodes", pool.nodes, count_in(1, kMaxDevices));
    fields.finish();
    if (accelerator_of(pool).kind == DeviceKind::tpu) {
      fail(node.locate("machine"), "a TPU cannot be one of several pools",
           "describe it under `cluster.tpu`");
    }
    return pool;
  }

  void read_tpu(const Node& node) {
    if (node.is_scalar()) {
      cluster_ = tpu_cluster(read_tpu_slice(node, catalog_), 1);
      return;
    }
    Fields fields(node);
    const TpuSlice slice = read_tpu_keys(fields, catalog_);
    const Count slices = fields.optional("slices", count_in(1, 4096)).value_or(1);
    fields.finish();
    cluster_ = tpu_cluster(slice, slices);
  }

  void read_workers(Fields& fields) {
    const auto nodes = fields.optional("nodes", count_in(1, kMaxDevices));
    const Node* tpu = fields.find("tpu");
    const Node* pools = fields.find("pools");
    if (nodes && (tpu != nullptr || pools != nullptr)) {
      fields.refuse("nodes", "`nodes` goes with `machine`",
                    tpu != nullptr ? "remove it; a TPU grows by `chips` and `slices`"
                                   : "move it into each pool");
    }
    const auto is_term = [](const Node& child) {
      return child.key == "pricing" || child.key == "platform";
    };
    if (!node_.children.empty() && std::ranges::all_of(node_.children, is_term)) {
      const std::string& key = node_.children.front().key;
      fail(node_.locate(key), fmt::format("`cluster.{}` needs a cluster", key),
           fmt::format("to let `advise` choose the hardware, move `{}` to `limits`", key));
    }
    std::optional<Machine> machine;
    fields.require(
        "machine", machine, [&](const Node& given) { return read_worker(given); },
        tpu == nullptr && pools == nullptr);
    if (tpu != nullptr) {
      read_tpu(*tpu);
    } else if (pools != nullptr) {
      cluster_.pools = nonempty_list_of([&](const Node& pool) { return read_pool(pool); })(*pools);
    } else if (machine && machine->accelerator->kind == DeviceKind::tpu) {
      for (const std::string key : {"nics", "interconnect", "nvlink_domain"}) {
        if (node_.find("machine")->find(key) == nullptr) continue;
        fields.refuse("machine." + key, "a TPU slice has its own links",
                      "use `tpu: {accelerator, chips, slices}`; its accelerator has `interconnect` "
                      "and `torus.dcn_bandwidth`");
      }
      const Count chips = machine->devices * nodes.value_or(1);
      TpuSlice slice = slice_of(*machine->accelerator, chips, {}, catalog_, node_.locate("nodes"));
      if (machine->price.on_demand)
        slice.price = {*machine->price.on_demand / machine->devices, {}, {}, {}, {}};
      cluster_ = tpu_cluster(slice, 1);
      assume(fmt::format("the {} form one slice", plural(chips, "chip")));
    } else if (machine) {
      cluster_.pools = {{*machine, nodes.value_or(1)}};
    }
    if (device_count(cluster_) > kMaxDevices) {
      fail(node_.locate("nodes"),
           fmt::format("the cluster has {} devices, and the limit is {}",
                       exact_text(device_count(cluster_)), exact_text(kMaxDevices)),
           "use fewer nodes");
    }
  }

  Fabric read_fabric(const Node& node) {
    Fabric fabric;
    Fields fields(node);
    fields.read("kind", fabric.kind, read_enum<FabricKind>);
    fields.read("nodes_per_leaf", fabric.nodes_per_leaf, count_in(1, kMaxDevices));
    fields.read("oversubscription", fabric.oversubscription, [](Node ratio) {
      if (ratio.text.ends_with(":1")) ratio.text.resize(ratio.text.size() - 2);
      return read_number(ratio, 1, 1e6);
    });
    fields.finish();
    if (fields.find("nodes_per_leaf") == nullptr) {
      assume(fmt::format("{} nodes on each leaf switch", fabric.nodes_per_leaf));
    }
    return fabric;
  }

  Servers read_servers(const Node& node) {
    Servers servers;
    Fields fields(node);
    fields.read("colocated", servers.colocated, read_flag);
    const auto machine = fields.optional(
        "machine", [&](const Node& given) { return read_machine(given, catalog_); });
    const auto nodes = fields.optional("nodes", count_in(1, kMaxServers));
    fields.finish();
    const Count workers = node_count(cluster_);
    if (servers.colocated) {
      servers.nodes = nodes.value_or(workers);
      if (machine)
        assume("colocated servers run on the workers, so `servers.machine` is not rented");
      if (servers.nodes <= std::min(workers, kMaxServers)) return servers;
      fail(node.locate("nodes"),
           fmt::format("{} colocated servers are too many for {}", servers.nodes,
                       plural(workers, "node")),
           fmt::format("use `nodes: {}` or fewer", std::min(workers, kMaxServers)));
    }
    servers.machine = machine ? *machine : *catalog_.machines.find(kUsualServer);
    if (!machine) assume(fmt::format("the servers are {}", kUsualServer));
    if (!servers.machine.nics && node_.find("network") == nullptr) {
      fail(node.locate("machine"), "a server needs `nics`, which set its speed",
           "add `nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}`");
    }
    servers.nodes =
        nodes ? *nodes : std::min(kMaxServers, matching_server_count(cluster_, servers.machine));
    if (!nodes)
      assume(fmt::format("{}, to match the workers' bandwidth", plural(servers.nodes, "server")));
    return servers;
  }

  Fault read_fault(const Node& node) {
    Fault fault;
    Fields fields(node);
    fields.require("node", fault.node, count_in(0, node_count(cluster_) - 1));
    const Slot first = slot_of(cluster_, first_device_of(cluster_, fault.node));
    fields.read("device", fault.device,
                count_in(0, cluster_.pools[first.pool].machine.devices - 1));
    fields.read("compute_factor", fault.compute_factor, number_in(1e-4, 100));
    fields.read("bandwidth_factor", fault.bandwidth_factor, number_in(1e-6, 100));
    fields.finish();
    return fault;
  }

  void settle_nics() {
    const bool remote_servers = cluster_.servers && !cluster_.servers->colocated;
    for (Pool& pool : cluster_.pools) {
      Machine& machine = pool.machine;
      const bool one_domain =
          cluster_.pools.size() == 1 &&
          device_count(cluster_) <= machine.nvlink_domain.value_or(machine.devices);
      if (one_domain && !cluster_.servers) continue;
      if (!machine.nics && !cluster_.network && (remote_servers || node_count(cluster_) > 1)) {
        machine.nics = Nics{1, 100 * kGigabitPerSecond, Transport::roce};
        assume("each node has one 100 Gbit/s RoCE NIC (`nics` is not given)");
      }
      if (machine.nics && machine.nics->transport_assumed)
        assume("the NICs use tcp (`transport` is not given)");
    }
  }

  void check_symmetry() const {
    const char* key = !cluster_.faults.empty()    ? "faults"
                      : cluster_.pools.size() > 1 ? "pools"
                      : cluster_.network          ? "network"
                                                  : nullptr;
    if (key == nullptr || device_count(cluster_) <= kMostListedDevices) return;
    fail(node_.locate(key),
         fmt::format("with `{}`, every device is looked at, and the limit is {}", key,
                     exact_text(kMostListedDevices)),
         fmt::format("remove `{}`, or try it on fewer nodes", key));
  }

  void check_pricing() {
    if (cluster_.pricing != Pricing::spot || price_of(cluster_)) return;
    assume("no spot price is known for this hardware, so that its cost is unknown");
  }

  const Node& node_;
  const Catalog& catalog_;
  Cluster cluster_;
};

}  // namespace

Servers usual_servers(const Cluster& cluster, const Catalog& catalog) {
  const Machine& server = *catalog.machines.find(kUsualServer);
  return {server, std::min(kMaxServers, matching_server_count(cluster, server))};
}

Cluster read_cluster(const Node& node, const Catalog& catalog) {
  return ClusterReader(node, catalog).read();
}

}  // namespace rehearse
