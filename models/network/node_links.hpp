#pragma once

#include <vector>

#include "models/coefficients.hpp"
#include "models/hardware/machine.hpp"
#include "models/network/link.hpp"
#include "models/network/router.hpp"

namespace rehearse {

/// What payload gets of all of a machine's NICs.
BytesPerSecond payload_rate(const Nics& nics, const Coefficients& coefficients);

/// What payload gets of each kind of link of a machine, one way.
struct LinkRates {
  LinkRates(const Machine& machine, const Coefficients& coefficients);

  /// Of one device.
  BytesPerSecond interconnect;
  BytesPerSecond host;
  /// What the devices behind one PCIe root exchange through host memory; zero with peer-to-peer
  /// access.
  BytesPerSecond through_host;
  /// Of all the NICs; zero without any.
  BytesPerSecond nics;
  /// NICs that serve the same devices act as one port.
  Count ports = 1;
  /// On PCIe, peers, the host and the NICs are all behind the same link.
  bool one_link;
  Seconds interconnect_latency;
  Seconds nic_latency;
};

/// The links of one type of machine: between its devices, to its host and to the fabric.
class NodeLinks {
 public:
  /// A link of the node, and the devices whose faults slow it (or -1).
  struct Wire {
    LinkKind kind;
    Count index;
    BytesPerSecond capacity;
    Count device;
    Count other_device;
  };
  struct Step {
    Wire wire;
    double share;
  };
  using Path = std::vector<Step>;
  /// Outward from a device, and back to it.
  struct Duplex {
    Path out;
    Path in;
  };

  NodeLinks(const Machine& machine, const Coefficients& coefficients);

  [[nodiscard]] Path between(Count from, Count to) const;
  /// To the switch or, on PCIe, to the host's root complex. Empty in a mesh, which has neither.
  [[nodiscard]] const Duplex& to_switch(Count device) const { return to_switch_[device]; }
  [[nodiscard]] const Duplex& to_fabric(Count device) const { return to_fabric_[device]; }
  [[nodiscard]] const Duplex& to_host(Count device) const { return to_host_[device]; }
  /// From the host's own memory, through all the NICs.
  [[nodiscard]] const Duplex& host_to_fabric() const { return host_to_fabric_; }

  /// Devices are wired to each other, not to a switch.
  [[nodiscard]] bool is_mesh() const { return !mesh_widths_.empty(); }
  /// The share of a device's bandwidth that is wired straight to another device.
  [[nodiscard]] double mesh_width(Count from, Count to) const {
    return mesh_widths_[from * devices_ + to];
  }

  [[nodiscard]] Count ports() const { return ports_; }
  [[nodiscard]] Count port_of(Count device) const { return device * ports_ / devices_; }
  [[nodiscard]] Count device_at(Count port) const { return port * devices_ / ports_; }
  [[nodiscard]] BytesPerSecond port_capacity() const { return port_capacity_; }

 private:
  [[nodiscard]] Count root_of(Count device) const;
  void wire_mesh(const Machine& machine, BytesPerSecond capacity);
  void wire_switches(const Machine& machine, BytesPerSecond capacity);
  void wire_nics(const LinkRates& rates);
  [[nodiscard]] Path path(Router::Vertex from, Router::Vertex to) const;

  Count devices_;
  Count ports_ = 1;
  BytesPerSecond port_capacity_;
  BytesPerSecond through_host_;
  Router router_;
  std::vector<double> mesh_widths_;
  std::vector<Duplex> to_switch_;
  std::vector<Duplex> to_fabric_;
  std::vector<Duplex> to_host_;
  Duplex host_to_fabric_;
};

}  // namespace rehearse
