#include "tools/io/scenario/cluster_keys.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/network_keys.hpp"
#include "tools/io/scenario/tpu_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

const Keys<Pool>& pool_keys() {
  static const Keys<Pool> kKeys{
      key("machine", &Pool::machine, machine_type()).read_apart().shortened(),
      key("nodes", &Pool::nodes, count_type(1, kMaxDevices)).shortened()};
  return kKeys;
}

/// `4` or `4:1`.
ValueType<double> ratio_type() {
  return with_reader(number_type(1, 1e6), [](Node ratio, const double*, const Catalog&) {
    if (ratio.text.ends_with(":1")) ratio.text.resize(ratio.text.size() - 2);
    return read_number(ratio, 1, 1e6);
  });
}

const Keys<Fabric>& fabric_keys() {
  static const Keys<Fabric> kKeys{
      key("kind", &Fabric::kind, enum_type<FabricKind>()),
      key("nodes_per_leaf", &Fabric::nodes_per_leaf, count_type(1, kMaxDevices)),
      key("oversubscription", &Fabric::oversubscription, ratio_type()),
      key("leaves_per_pod", &Fabric::leaves_per_pod, count_type(1, kMaxDevices)),
      key("core_oversubscription", &Fabric::core_oversubscription, ratio_type())
          .written_if([](const Fabric& its) { return its.core_oversubscription != 1; }),
      key("routing", &Fabric::routing, enum_type<FabricRouting>()),
      key("queue_pairs", &Fabric::queue_pairs, count_type(1, 1024)),
      key("placement", &Fabric::placement, enum_type<NodePlacement>()),
      key("switch_ports", &Fabric::switch_ports, count_type(4, 4096)),
      key("switch_price", &Fabric::switch_price, money_type()),
      key("link_price", &Fabric::link_price, money_type())};
  return kKeys;
}

const Keys<Sites>& site_keys() {
  static const Keys<Sites> kKeys{
      key("count", &Sites::count, count_type(1, 1024)).required(),
      key("bandwidth", &Sites::bandwidth, bandwidth_type(true)).required(),
      key("latency", &Sites::latency, duration_type(true))};
  return kKeys;
}

const Keys<Servers>& server_keys() {
  static const Keys<Servers> kKeys{
      key("colocated", &Servers::colocated, flag_type()).written_if([](const Servers& its) {
        return its.colocated;
      }),
      key("machine", &Servers::machine, machine_type()).written_if([](const Servers& its) {
        return !its.colocated;
      }),
      key("nodes", &Servers::nodes, count_type(1, kMaxServers))};
  return kKeys;
}

/// The range of `node` and of `device` is the cluster's.
const Keys<Fault>& fault_keys() {
  static const Keys<Fault> kKeys{
      key("node", &Fault::node, count_type(0, kMaxDevices)).required().read_apart(),
      key("device", &Fault::device, count_type(0, kMaxDevices)).read_apart(),
      key("compute_factor", &Fault::compute_factor, number_type(1e-4, 100)),
      key("bandwidth_factor", &Fault::bandwidth_factor, number_type(1e-6, 100))};
  return kKeys;
}

/// Beside those of a lone pool. The keys that depend on the workers are read after them.
const Keys<Cluster>& cluster_keys() {
  static const Keys<Cluster> kKeys{
      Key<Cluster>{"tpu",
                   tpu_format,
                   {},
                   [](const Cluster& its) { return its.torus ? write_tpu(its) : Json(); }}
          .shortened(),
      key("pools", &Cluster::pools, list_type(map_type(pool_keys)))
          .read_apart()
          .written_if([](const Cluster& its) { return its.pools.size() > 1; }),
      key("pricing", &Cluster::pricing, enum_type<Pricing>()).shortened(),
      key("platform", &Cluster::platform, enum_type<Platform>()),
      key("fabric", &Cluster::fabric, map_type(fabric_keys)),
      key("sites", &Cluster::sites, map_type(site_keys)),
      key("servers", &Cluster::servers, map_type(server_keys)).read_apart().shortened(),
      key("network", &Cluster::network, network_type()).read_apart(),
      key("faults", &Cluster::faults, list_type(map_type(fault_keys)))
          .read_apart()
          .written_if([](const Cluster& its) { return !its.faults.empty(); })};
  return kKeys;
}

class ClusterReader {
 public:
  ClusterReader(const Node& node, const Catalog& catalog) : node_(node), catalog_(catalog) {}

  Cluster read() && {
    Fields fields(node_);
    fields.at_most_one({"machine", "tpu", "pools"}, "both describe the workers");
    fields.at_most_one({"fabric", "network"}, "both describe the network");
    fields.at_most_one({"sites", "network"}, "both describe the network");
    fields.attempt([&] { read_workers(fields); });
    read_keys(fields, cluster_keys(), cluster_, catalog_);
    if (cluster_.platform) move_to_vertex(cluster_);
    const auto is_only_spot = [](const Pool& its) {
      return its.machine.price.availability == Availability::spot;
    };
    if (fields.find("pricing") == nullptr && !cluster_.pools.empty() &&
        std::ranges::all_of(cluster_.pools, is_only_spot)) {
      cluster_.pricing = Pricing::spot;
      assume("spot prices, since this machine is not sold on demand");
    }
    if (cluster_.fabric && Fields(*fields.find("fabric")).find("nodes_per_leaf") == nullptr)
      assume(fmt::format("{} nodes on each leaf switch", cluster_.fabric->nodes_per_leaf));
    if (!cluster_.pools.empty()) {
      fields.read("servers", cluster_.servers,
                  [&](const Node& servers) { return read_servers(servers); });
      fields.read("faults", cluster_.faults,
                  list_of([&](const Node& fault) { return read_fault(fault); }));
    }
    fields.finish();
    if (const Node* network = fields.find("network")) {
      // Its links may name servers whose number is not given.
      Cluster counted = cluster_;
      count_servers(counted, node_);
      read_network(*network, counted, catalog_);
      cluster_.network = std::move(counted.network);
      take_drawn_sites(cluster_);
    }
    if (const Node* sites = fields.find("sites")) settle_sites(*sites);
    return std::move(cluster_);
  }

 private:
  void assume(std::string text) { cluster_.notes.assume(NoteKind::cluster, std::move(text)); }

  void settle_sites(const Node& node) {
    const Count count = cluster_.sites->count;
    if (cluster_.torus || cluster_.servers || cluster_.platform)
      fail(node.key_at,
           fmt::format("several sites are not modelled with `{}`", cluster_.torus     ? "tpu"
                                                                   : cluster_.servers ? "servers"
                                                                                      : "platform"),
           "remove one of the two");
    if (node_count(cluster_) % count != 0)
      fail(node.locate("count"),
           fmt::format("{} cannot be split evenly over {} sites",
                       plural(node_count(cluster_), "node"), count),
           "`nodes` counts those of all sites; draw unequal sites under `network`");
    if (count == 1) return cluster_.sites.reset();
    if (Fields(node).find("latency") == nullptr)
      assume("no latency between the sites (`sites.latency` is not given)");
  }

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
    read_keys(fields, pool_keys(), pool, catalog_);
    fields.finish();
    if (accelerator_of(pool).kind == DeviceKind::tpu) {
      fail(node.locate("machine"), "a TPU cannot be one of several pools",
           "describe it under `cluster.tpu`");
    }
    return pool;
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
      cluster_ = read_tpu(*tpu, catalog_);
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
      if (machine->price.on_demand) slice.price = {*machine->price.on_demand / machine->devices};
      cluster_ = tpu_cluster(slice, 1);
      assume(fmt::format("the {} form one slice", plural(chips, "chip")));
    } else if (machine) {
      cluster_.pools = {{*machine, nodes.value_or(1)}};
    }
    check_size(cluster_, node_);
  }

  Servers read_servers(const Node& node) {
    Servers servers;
    Fields fields(node);
    read_keys(fields, server_keys(), servers, catalog_);
    fields.finish();
    const bool has_machine = fields.find("machine") != nullptr;
    if (fields.find("nodes") == nullptr) servers.nodes = kUncounted;
    if (servers.colocated) {
      if (has_machine)
        assume("colocated servers run on the workers, so `servers.machine` is not rented");
      return servers;
    }
    if (!has_machine) {
      servers.machine = *catalog_.machines.find(kUsualServer);
      assume(fmt::format("the servers are {}", kUsualServer));
    }
    if (!servers.machine.nics && node_.find("network") == nullptr) {
      fail(node.locate("machine"), "a server needs `nics`, which set its speed",
           "add `nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}`");
    }

    return servers;
  }

  Fault read_fault(const Node& node) {
    Fault fault;
    Fields fields(node);
    read_keys(fields, fault_keys(), fault, catalog_);
    fields.read("node", fault.node, count_in(0, node_count(cluster_) - 1));
    const Slot first = slot_of(cluster_, first_device_of(cluster_, fault.node));
    fields.read("device", fault.device,
                count_in(0, cluster_.pools[first.pool].machine.devices - 1));

    fields.finish();
    return fault;
  }

  const Node& node_;
  const Catalog& catalog_;
  Cluster cluster_;
};

}  // namespace

Json write_cluster(const Cluster& cluster) {
  Json map = cluster.pools.size() == 1 && !cluster.torus
                 ? write_keys(pool_keys(), cluster.pools.front())
                 : Json::object();
  map.update(write_keys(cluster_keys(), cluster));
  return map;
}

Format cluster_format() { return map_format(pool_keys(), cluster_keys()); }

Cluster read_cluster(const Node& node, const Catalog& catalog) {
  return with_defaults(ClusterReader(node, catalog).read(), node);
}

}  // namespace rehearse
