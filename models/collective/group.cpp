#include "models/collective/group.hpp"

namespace rehearse {

Islands::Islands(const Group& group, const Network& network) : group_(group) {
  const Members all = group.members;
  std::size_t start = 0;
  Count island = network.island_of(all.front());
  for (std::size_t next = 1; next < all.size(); ++next) {
    const Count its_island = network.island_of(all[next]);
    if (its_island == island) continue;
    listed_.push_back(all.subspan(start, next - start));
    start = next;
    island = its_island;
  }
  listed_.push_back(all.subspan(start));
}

Count Islands::counterpart(std::size_t island, std::size_t member, Count distance) const {
  const std::size_t target = (island + distance) % count();
  const Members there = listed_[target % listed_.size()];
  return there[member * there.size() / listed_[island].size()] +
         static_cast<Count>(target / listed_.size()) * group_.shift;
}

}  // namespace rehearse
