#pragma once

#include "models/collective/group.hpp"
#include "models/collective/operation.hpp"

namespace rehearse {

/// One pass of one operation, being laid on the links. Each phase below reports what the listed
/// members send, for each byte of the buffer, and returns its longest chain of latencies.
struct CollectiveContext {
  Operation operation;
  const Group& group;
  const DomainPartition& domains;
  const Network& network;
  Traffic& traffic;
  /// Links are drawn on as if this much more were sent, which stands for an algorithm's overhead.
  double overhead = 1;
  /// The same between domains, for flows that collide in the fabric.
  double crowding = 1;

  /// The part of the buffer that each of `members` passes on in a ring: it has the rest already.
  [[nodiscard]] double portion(Count members) const {
    if (members < 2) return 0;
    return overhead * (operation == Operation::broadcast ? 1 : (members - 1.0) / members);
  }
};

/// Rings through every member, one for each member of a scale-up domain, so that all NICs carry
/// alike.
Seconds flat_ring(const CollectiveContext& context);

Seconds rings_within_domains(const CollectiveContext& context);
Seconds switches_within_domains(const CollectiveContext& context);
Seconds axes_within_domains(const CollectiveContext& context);

/// Each member of a scale-up domain carries its own slice of the buffer to the other domains.
Seconds rings_across_domains(const CollectiveContext& context);
Seconds trees_across_domains(const CollectiveContext& context);
Seconds switches_across_domains(const CollectiveContext& context);

Seconds direct_exchange(const CollectiveContext& context);
Seconds exchange_within_domains(const CollectiveContext& context);
Seconds exchange_along_axes(const CollectiveContext& context);
Seconds exchange_across_domains(const CollectiveContext& context);

}  // namespace rehearse
