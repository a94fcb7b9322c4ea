#include "models/network/node_links.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rehearse {
namespace {

constexpr Count kNoDevice = -1;
constexpr Count kDevicesPerPcieRoot = 4;

/// NVLinks between the GPUs of a DGX-1V, as `nvidia-smi topo -m` shows them: six for each GPU.
constexpr std::array<std::array<int, 8>, 8> kCubeMesh{{{0, 1, 1, 2, 2, 0, 0, 0},
                                                       {1, 0, 2, 1, 0, 2, 0, 0},
                                                       {1, 2, 0, 2, 0, 0, 1, 0},
                                                       {2, 1, 2, 0, 0, 0, 0, 1},
                                                       {2, 0, 0, 0, 0, 1, 1, 2},
                                                       {0, 2, 0, 0, 1, 0, 2, 1},
                                                       {0, 0, 1, 0, 1, 2, 0, 2},
                                                       {0, 0, 0, 1, 2, 1, 2, 0}}};

void add_duplex(NodeLinks::Duplex& duplex, NodeLinks::Wire wire, double share) {
  wire.index *= 2;
  duplex.out.push_back({wire, share});
  ++wire.index;
  duplex.in.push_back({wire, share});
}

}  // namespace

BytesPerSecond payload_rate(const Nics& nics, const Coefficients& coefficients) {
  const double efficiency = coefficients("link.efficiency", name_of(nics.transport));
  if (nics.transport != Transport::tcp) return nics.total() * efficiency;
  // Sockets copy through the host's cores. Those keep up with a slow line, and fall behind a very
  // fast one.
  constexpr BytesPerSecond kSlow = 25 * kGigabitPerSecond;
  constexpr BytesPerSecond kFast = 100 * kGigabitPerSecond;
  const double keeping_up = std::sqrt(std::clamp(nics.bandwidth, kSlow, kFast) / nics.bandwidth);
  return nics.total() * std::min(efficiency * keeping_up, coefficients("link.efficiency"));
}

LinkRates::LinkRates(const Machine& machine, const Coefficients& coefficients)
    : interconnect(machine.interconnect.bandwidth *
                   coefficients("link.efficiency", name_of(machine.interconnect.kind))),
      host(machine.accelerator->host_bandwidth * coefficients("link.efficiency", "host")),
      one_link(machine.interconnect.kind == InterconnectKind::pcie && machine.devices > 1 &&
               machine.accelerator->kind != DeviceKind::cpu),
      interconnect_latency(kMicrosecond *
                           coefficients("link.latency", name_of(machine.interconnect.kind))),
      nic_latency(kMicrosecond *
                  coefficients("link.latency", name_of(machine.nics ? machine.nics->transport
                                                                    : Transport::infiniband))) {
  if (one_link) host = interconnect;
  if (one_link && machine.interconnect.goes_through_host())
    through_host = machine.interconnect.bandwidth * coefficients("link.through_host");
  if (!machine.nics) return;
  nics = payload_rate(*machine.nics, coefficients);

  ports = std::gcd(machine.nics->count, machine.devices);
}

NodeLinks::NodeLinks(const Machine& machine, const Coefficients& coefficients)
    : devices_(machine.devices), to_switch_(devices_), to_fabric_(devices_), to_host_(devices_) {
  const InterconnectKind kind = machine.interconnect.kind;
  const LinkRates rates(machine, coefficients);
  for (Count device = 0; device < devices_; ++device) router_.add_endpoint();
  if (kind == InterconnectKind::nvlink || kind == InterconnectKind::xgmi) {
    wire_mesh(machine, rates.interconnect);
  } else if (kind != InterconnectKind::ici) {
    wire_switches(machine, rates.interconnect);
  }

  for (Count device = 0; device < devices_; ++device) {
    if (rates.one_link) {
      to_host_[device] = to_fabric_[device] = to_switch_[device];
    } else {
      add_duplex(to_host_[device], {LinkKind::host, device, rates.host, device, kNoDevice}, 1);
    }
  }
  through_host_ = rates.through_host;

  if (machine.nics) wire_nics(rates);
}

void NodeLinks::wire_mesh(const Machine& machine, BytesPerSecond capacity) {
  const bool cube = machine.interconnect.kind == InterconnectKind::nvlink && devices_ == 8;
  mesh_widths_.resize(devices_ * devices_);
  for (Count a = 0; a < devices_; ++a) {
    for (Count b = 0; b < a; ++b) {
      const double width = cube ? kCubeMesh[a][b] / 6.0 : 1.0 / (devices_ - 1);
      mesh_widths_[a * devices_ + b] = mesh_widths_[b * devices_ + a] = width;
      if (width > 0) router_.connect(a, b, capacity * width);
    }
  }
}

void NodeLinks::wire_switches(const Machine& machine, BytesPerSecond capacity) {
  const Router::Vertex near = router_.add_switch();
  Router::Vertex far = near;
  if (machine.interconnect.kind == InterconnectKind::pcie && devices_ > kDevicesPerPcieRoot) {
    far = router_.add_switch();
    router_.connect(near, far, capacity);
  }
  const auto switch_of = [&](Count device) { return root_of(device) == 0 ? near : far; };
  for (Count device = 0; device < devices_; ++device) {
    router_.connect(device, switch_of(device), capacity);
  }
  for (Count device = 0; device < devices_; ++device) {
    to_switch_[device] = {path(device, switch_of(device)), path(switch_of(device), device)};
  }
}

void NodeLinks::wire_nics(const LinkRates& rates) {
  ports_ = rates.ports;
  port_capacity_ = rates.nics / ports_;
  const auto port_wire = [&](Count port) {
    return Wire{LinkKind::nic, port, port_capacity_, device_at(port), device_at(port + 1) - 1};
  };
  for (Count device = 0; device < devices_; ++device) {
    add_duplex(to_fabric_[device], port_wire(port_of(device)), 1);
  }
  for (Count port = 0; port < ports_; ++port) {
    add_duplex(host_to_fabric_, port_wire(port), 1.0 / ports_);
  }
}

Count NodeLinks::root_of(Count device) const {
  return devices_ > kDevicesPerPcieRoot && 2 * device >= devices_ ? 1 : 0;
}

NodeLinks::Path NodeLinks::between(Count from, Count to) const {
  Path steps = path(from, to);
  if (through_host_ > BytesPerSecond{}) {
    const Count after_wires = 2 * (devices_ + 1);
    steps.push_back(
        {{LinkKind::interconnect, after_wires + root_of(from), through_host_, kNoDevice, kNoDevice},
         1});
  }
  return steps;
}

NodeLinks::Path NodeLinks::path(Router::Vertex from, Router::Vertex to) const {
  const auto device_of = [&](Router::Vertex vertex) {
    return static_cast<Count>(vertex) < devices_ ? static_cast<Count>(vertex) : kNoDevice;
  };
  Path steps;
  for (const Router::Hop& hop : router_.route(from, to).hops) {
    const Router::Edge& edge = router_.edge(hop.edge);
    steps.push_back({{LinkKind::interconnect, static_cast<Count>(hop.edge), edge.bandwidth,
                      device_of(edge.from), device_of(edge.to)},
                     hop.share});
  }
  return steps;
}

}  // namespace rehearse
