#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/hardware/accelerator.hpp"
#include "models/hardware/price.hpp"

namespace rehearse {

enum class Transport : std::uint8_t { infiniband, roce, efa, tcp, tcpx, tcpxo, dcn };
constexpr auto names_of(Transport /*tag*/) {
  return spelled("infiniband", "roce", "efa", "tcp", "tcpx", "tcpxo", "dcn");
}

struct Nics {
  Count count = 1;
  /// One direction of one NIC.
  BytesPerSecond bandwidth;
  Transport transport = Transport::tcp;
  bool transport_assumed = false;

  [[nodiscard]] BytesPerSecond total() const { return bandwidth * count; }
};

struct Machine {
  /// Empty for a machine that is described in place without a name.
  std::string name;
  std::string provider;
  /// No longer offered, and so advised only when its accelerator is asked for.
  bool retired = false;
  /// Absent for a plain host, which can only be a server.
  std::optional<Accelerator> accelerator;
  Count devices = 1;
  /// The part of a CPU socket that each device stands for.
  double device_share = 1;
  Interconnect interconnect;
  /// Devices joined by NVLink, where that is more than one node's.
  std::optional<Count> nvlink_domain;
  std::optional<Nics> nics;
  std::optional<Bytes> host_memory;
  std::optional<Count> cpu_cores;
  Price price;
  std::optional<Dollars> purchase_price;
  Provenance provenance;

  /// Its devices hang on an NVSwitch that can add.
  [[nodiscard]] bool adds_in_switch() const {
    return interconnect.kind == InterconnectKind::nvswitch && accelerator->switch_reduction;
  }
};

/// A TPU slice shape that can be rented. Its price is that of one chip.
struct TpuSlice {
  std::string name;
  std::string provider;
  Accelerator accelerator;
  std::vector<Count> topology;
  Price price;
  Provenance provenance;
};

}  // namespace rehearse
