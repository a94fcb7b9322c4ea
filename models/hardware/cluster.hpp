#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/hardware/machine.hpp"
#include "models/notes.hpp"

namespace rehearse {

inline constexpr Count kMaxDevices = Count{1} << 21U;

/// A managed service that the hardware is rented through.
enum class Platform : std::uint8_t { vertex };
constexpr auto names_of(Platform /*tag*/) { return spelled("vertex"); }

enum class FabricKind : std::uint8_t { fat_tree, rail };
constexpr auto names_of(FabricKind /*tag*/) { return spelled("fat_tree", "rail"); }

enum class FabricRouting : std::uint8_t { adaptive, ecmp };
constexpr auto names_of(FabricRouting /*tag*/) { return spelled("adaptive", "ecmp"); }

enum class NodePlacement : std::uint8_t { packed, scattered };
constexpr auto names_of(NodePlacement /*tag*/) { return spelled("packed", "scattered"); }

struct Pool {
  Machine machine;
  Count nodes = 1;
};

struct Fabric {
  FabricKind kind = FabricKind::fat_tree;
  Count nodes_per_leaf = 32;
  double oversubscription = 1;
  /// Given for a third tier, whose core switches join the pods.
  std::optional<Count> leaves_per_pod{};
  double core_oversubscription = 1;
  /// Absent for what is usual on the NICs' transport.
  std::optional<FabricRouting> routing{};
  Count queue_pairs = 1;
  NodePlacement placement = NodePlacement::packed;
  std::optional<Count> switch_ports{};
  std::optional<Dollars> switch_price{};
  std::optional<Dollars> link_price{};

  bool operator==(const Fabric&) const = default;
};

/// Light takes this long for 100 km of fibre, which no building has.
inline constexpr Seconds kLeastSiteLatency = 500 * kMicrosecond;

/// Each has as many of the nodes, in their order, with a fabric of its own.
struct Sites {
  Count count = 2;
  /// One direction of the link that joins a site to all others.
  BytesPerSecond bandwidth{};
  /// One way, between any two.
  Seconds latency{};
};

struct Servers {
  Machine machine;
  Count nodes = 1;
  /// Server i runs on worker node i, and shares its NICs.
  bool colocated = false;
};

struct Fault {
  Count node = 0;
  /// Absent for the whole node.
  std::optional<Count> device;
  double compute_factor = 1;
  double bandwidth_factor = 1;

  bool operator==(const Fault&) const = default;
};

/// A network that the user draws in place of a fabric.
struct DrawnNetwork {
  enum class EndKind : std::uint8_t { node, server, network_switch };
  struct End {
    EndKind kind = EndKind::node;
    Count index = 0;
  };
  struct Cable {
    End from;
    End to;
    BytesPerSecond bandwidth;
    Seconds latency;
  };

  std::vector<std::string> switches;
  std::vector<Cable> links;
};

struct Torus {
  /// The catalog's name for the slice, if it has one.
  std::string name;
  std::vector<Count> shape;
  std::vector<bool> wraps;
  Count slices = 1;
  /// The price of one chip.
  Price price;
};

/// Devices are numbered node by node, and nodes pool by pool. The hosts of a TPU are one pool.
struct Cluster {
  std::vector<Pool> pools;
  std::optional<Torus> torus;
  std::optional<Fabric> fabric;
  std::optional<DrawnNetwork> network;
  std::optional<Sites> sites;
  std::optional<Servers> servers;
  std::vector<Fault> faults;
  Pricing pricing = Pricing::on_demand;
  std::optional<Platform> platform;
  /// What the platform adds to every price, as a fraction.
  double premium = 0;
  /// What reading it had to guess.
  Notes notes;
};

/// Where a device sits.
struct Slot {
  std::size_t pool;
  Count node;
  /// Its index inside the node.
  Count index;
};

Count product_of(const std::vector<Count>& sizes);
Count device_count(const Cluster& cluster);
Count node_count(const Cluster& cluster);
Slot slot_of(const Cluster& cluster, Count device);
Count first_device_of(const Cluster& cluster, Count node);

inline Count site_count(const Cluster& cluster) { return cluster.sites ? cluster.sites->count : 1; }
inline Count nodes_per_site(const Cluster& cluster) {
  return node_count(cluster) / site_count(cluster);
}
/// On a long link, what has left the sender is still on its way while the next is sent.
inline bool has_long_links(const Cluster& cluster) { return cluster.network || cluster.sites; }

/// NCCL takes one network for a whole job, so that pools of unlike transports all use sockets.
bool falls_back_to_sockets(const Cluster& cluster);
/// The machine as the job can use it.
Machine as_used(const Cluster& cluster, const Pool& pool);
/// InfiniBand's switches and EFA's protocol spread packets, and Ethernet's switches hash flows.
FabricRouting routing_of(const Cluster& cluster);

inline const Accelerator& accelerator_of(const Pool& pool) { return *pool.machine.accelerator; }

/// That of the first pool, which decides the software and the coefficients.
inline const Accelerator& accelerator_of(const Cluster& cluster) {
  return accelerator_of(cluster.pools.front());
}
inline DeviceKind kind_of(const Cluster& cluster) { return accelerator_of(cluster).kind; }

/// The devices of a pool that reach each other without a NIC: a node, an NVLink domain or a slice.
/// A job takes equal parts of its domains, as schedulers arrange, where it can without leaving more
/// than a quarter of each unused: 256 GPUs are 4 x 64 of 72.
Count scale_up_domain_size(const Cluster& cluster, const Pool& pool);

/// A part of a cluster of like machines: whole nodes, or some devices of one.
Cluster first_devices(const Cluster& cluster, Count devices);

/// The memory that one device of the machine may use. Unknown for a CPU without `host_memory`.
std::optional<Bytes> device_memory(const Machine& machine);

/// The host cores behind each device: as many as on Google's A100 machines, unless it is stated.
double cores_per_device(const Machine& machine);

/// The cores of one server: those of the reducer that Google recommends, unless they are stated.
Count server_cores(const Cluster& cluster);

/// The product of the faults on a device.
double compute_factor(const Cluster& cluster, Count device);
double bandwidth_factor(const Cluster& cluster, Count device);

/// Workers and servers together; nothing where a price is unknown.
std::optional<Rent> rent_of(const Cluster& cluster);
std::optional<DollarsPerSecond> price_of(const Cluster& cluster);
/// The most nodes that are sold together, where the cluster has more.
std::optional<Count> exceeded_node_limit(const Cluster& cluster);

/// The fewest servers whose NICs add up to those of the workers, which is Google's sizing rule.
Count matching_server_count(const Cluster& cluster, const Machine& server);

/// The legal shape nearest to a cube.
std::vector<Count> usual_shape(const TorusTraits& traits, Count chips);
Cluster tpu_cluster(const TpuSlice& slice, Count slices);

}  // namespace rehearse
