#include "models/collective/group.hpp"

namespace rehearse {

DomainPartition::DomainPartition(const Group& group, const Network& network) : group_(group) {
  const Members all = group.members;
  std::size_t start = 0;
  Count domain = network.domain_of(all.front());
  for (std::size_t next = 1; next < all.size(); ++next) {
    const Count its_domain = network.domain_of(all[next]);
    if (its_domain == domain) continue;
    listed_.push_back(all.subspan(start, next - start));
    start = next;
    domain = its_domain;
  }
  listed_.push_back(all.subspan(start));
}

Count DomainPartition::counterpart(std::size_t domain, std::size_t member, Count distance) const {
  const std::size_t target = (domain + distance) % count();
  const Members there = listed_[target % listed_.size()];
  return there[member * there.size() / listed_[domain].size()] +
         static_cast<Count>(target / listed_.size()) * group_.shift;
}

}  // namespace rehearse
