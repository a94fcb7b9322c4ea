#pragma once

#include <cstdint>
#include <vector>

namespace rehearse::sim {

/// Things with different colours are never folded together.
using Colour = std::uint64_t;

Colour blend(Colour colour, std::uint64_t trait);
/// Numbers that differ only by rounding blend alike.
Colour blend_number(Colour colour, double trait);

/// Who works with whom, and over what: members take part in groups, and groups load resources.
struct Structure {
  struct Membership {
    std::int32_t member;
    std::int32_t group;
    /// Tells unlike parts in one group apart, such as sender and receiver.
    std::int32_t part;
  };
  struct Load {
    std::int32_t group;
    std::int32_t resource;
    /// Which of the group's ways of using resources this load belongs to.
    std::int32_t pattern;
    double weight;
  };

  std::vector<Colour> members;
  std::vector<Colour> groups;
  std::vector<Colour> resources;
  std::vector<Membership> memberships;
  std::vector<Load> loads;
};

/// Classes are numbered in the order of their first members.
struct Classes {
  std::vector<std::int32_t> class_of;
  std::vector<std::int32_t> first_member;
};

struct Folding {
  Classes members;
  Classes groups;
  Classes resources;
};

/// The coarsest classes whose members have like neighbours in like numbers (an equitable
/// partition, by colour refinement). Members of a class then have the same timeline.
Folding fold(Structure structure);

/// Every member in a class of its own.
Folding unfolded(const Structure& structure);

}  // namespace rehearse::sim
