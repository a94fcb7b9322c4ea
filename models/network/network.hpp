#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/coefficients.hpp"
#include "models/hardware/cluster.hpp"
#include "models/network/drawn_fabric.hpp"
#include "models/network/link.hpp"
#include "models/network/node_links.hpp"
#include "models/network/torus_grid.hpp"

namespace rehearse {

enum class Direction : std::uint8_t { outward, inward };

/// Every link of a cluster, and the routes over them. Each routing call reports the links crossed
/// to a `Traffic` and returns the latency of the route.
class Network {
 public:
  Network(std::shared_ptr<const Cluster> cluster, const Coefficients& coefficients);

  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] Count devices() const { return devices_; }
  [[nodiscard]] const std::optional<TorusGrid>& grid() const { return grid_; }

  /// Devices that reach each other without a NIC form a scale-up domain: a node, an NVLink domain
  /// or a TPU slice. It is named by its first device.
  [[nodiscard]] Count domain_of(Count device) const;
  /// Whether the device hangs on a switch that can add.
  [[nodiscard]] bool reduces_in_switch(Count device) const;

  Seconds send(Count from, Count to, double share, Traffic& traffic) const;
  /// A ring's hop inside a scale-up domain. In a mesh, rings are laid over all the wires among
  /// `peers`.
  Seconds pass_on(Count from, Count to, std::span<const Count> peers, double share,
                  Traffic& traffic) const;
  Seconds to_switch(Count device, Direction direction, double share, Traffic& traffic) const;
  /// To the first switch beyond the node's NIC, and on through the leaf's uplinks for `beyond`.
  Seconds to_fabric(Count device, Direction direction, double share, double beyond,
                    Traffic& traffic) const;
  Seconds to_host(Count device, Direction direction, double share, Traffic& traffic) const;
  /// What goes outward is also summed by the server's cores.
  /// The share is for `alike` servers together, of which only this one is reported.
  Seconds to_server(Count device, Count server, Direction direction, double share, Count alike,
                    Traffic& traffic) const;

  /// One hop between domains, from this device.
  [[nodiscard]] Seconds remote_latency(Count device) const {
    return place_of(device).pool->nic_latency;
  }

  /// The routes' latencies leave out that between sites. This is the number of sites from the one
  /// device's to the other's, with both.
  [[nodiscard]] Count sites_spanned(Count first, Count last) const;

  /// Whether the network looks the same after every run of `span` devices is turned by `shift`.
  [[nodiscard]] bool repeats(Count shift, Count span) const;

 private:
  struct PoolLinks {
    std::unique_ptr<NodeLinks> links;
    Count first_device;
    Count scale_up_domain_size;
    Seconds local_latency;
    Seconds nic_latency;
  };
  /// The leaves or the pods.
  struct Tier {
    LinkKind uplinks;
    Count nodes;
    /// Of its nodes' NICs, over its uplinks.
    double oversubscription;
    /// The chance that a hop between domains leaves one, if the nodes come in random order.
    double scattered_chance;
  };
  /// A device, looked up.
  struct Place {
    Count device;
    Slot slot;
    const PoolLinks* pool;
  };

  [[nodiscard]] Place place_of(Count device) const;
  [[nodiscard]] Count domain_of(const Place& place) const;
  [[nodiscard]] double health(const Place& place, const NodeLinks::Wire& wire) const;
  void cross(const Place& place, const NodeLinks::Path& path, double share, Traffic& traffic) const;
  void cross(const Place& place, const NodeLinks::Duplex& duplex, Direction direction, double share,
             Traffic& traffic) const;
  /// With the number of cables that it stands for.
  [[nodiscard]] std::pair<Link, Count> uplink_of(const Place& place, const Tier& tier,
                                                 Direction direction) const;
  [[nodiscard]] Link site_link_of(const Place& place, Direction direction) const;
  Seconds cross_cables(DrawnNetwork::End from, DrawnNetwork::End to, double share,
                       Traffic& traffic) const;
  Seconds cross_torus(Count from, Count to, double share, Traffic& traffic) const;
  Seconds cross_fabric(const Place& from, const Place& to, double share, Traffic& traffic) const;
  Seconds leave_domain(const Place& from, const Place& to, double share, Traffic& traffic) const;

  std::shared_ptr<const Cluster> cluster_;
  Count devices_;
  Count nodes_per_site_;
  std::vector<Tier> tiers_;
  bool hashes_flows_;
  std::vector<PoolLinks> pools_;
  std::optional<TorusGrid> grid_;
  std::optional<DrawnFabric> drawn_;
  BytesPerSecond torus_capacity_;
  BytesPerSecond server_nic_capacity_;
  BytesPerSecond server_sum_rate_;
  Seconds server_latency_;
  Seconds spine_latency_;
  Seconds host_latency_;
  double cable_efficiency_;
};

}  // namespace rehearse
