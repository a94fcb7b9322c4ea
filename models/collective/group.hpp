#pragma once

#include <span>
#include <vector>

#include "models/network/network.hpp"

namespace rehearse {

/// The devices of one communicator, in ring order: `members`, then `copies - 1` further copies of
/// them, each `shift` devices on. Only the first copy is ever listed or simulated.
struct Group {
  std::vector<Count> members;
  Count copies = 1;
  Count shift = 0;

  [[nodiscard]] Count listed() const { return static_cast<Count>(members.size()); }
  [[nodiscard]] Count size() const { return listed() * copies; }
  /// Positions wrap round.
  [[nodiscard]] Count device(Count position) const {
    return members[position % listed()] + position / listed() % copies * shift;
  }
};

/// A group cut into its runs of members on one domain.
class DomainPartition {
 public:
  using Members = std::span<const Count>;

  DomainPartition(const Group& group, const Network& network);

  /// Those of the first copy of the group.
  [[nodiscard]] const std::vector<Members>& listed() const { return listed_; }
  [[nodiscard]] Count count() const { return static_cast<Count>(listed_.size()) * group_.copies; }
  /// The member that stands, `distance` domains on, where `member` stands on `domain`.
  [[nodiscard]] Count counterpart(std::size_t domain, std::size_t member, Count distance) const;

 private:
  const Group& group_;
  std::vector<Members> listed_;
};

}  // namespace rehearse
