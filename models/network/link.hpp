#pragma once

#include <cstdint>

#include "models/names.hpp"
#include "sim/units.hpp"

namespace rehearse {

enum class LinkKind : std::uint8_t {
  interconnect,
  host,
  nic,
  uplink,
  pod_uplink,
  site,
  cable,
  torus,
  server_nic,
  server_cores,
  server_calls
};
constexpr auto names_of(LinkKind /*tag*/) {
  return spelled("interconnect", "host link", "NIC", "leaf uplink", "pod uplink", "site link",
                 "drawn link", "torus link", "server NIC", "server cores", "server RPC stack");
}

/// One direction of one link. Links are named by their place, and never listed: a cluster may
/// have millions.
struct Link {
  LinkKind kind = LinkKind::interconnect;
  /// The run of devices that the link belongs to: one device, a node, a leaf or the cluster.
  Count first_device = 0;
  Count devices = 1;
  /// Tells apart the links of one kind that belong to the same devices.
  Count index = 0;
  /// What payload can get of the line rate.
  BytesPerSecond capacity;
};

/// Receives the links that some traffic crosses.
class Traffic {
 public:
  Traffic() = default;
  Traffic(const Traffic&) = delete;
  Traffic& operator=(const Traffic&) = delete;
  virtual ~Traffic() = default;

  /// `share` is in bytes on the link for each byte of the operation's buffer.
  virtual void cross(const Link& link, double share) = 0;
  /// A connection that takes the link only with this `chance`, and is then hashed on to one of the
  /// `paths` cables that it stands for.
  virtual void cross_hashed(const Link& link, Count /*paths*/, double share, double chance) {
    cross(link, share * chance);
  }
};

}  // namespace rehearse
