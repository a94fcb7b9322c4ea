#include "models/hardware/price.hpp"

namespace rehearse {

Price scaled(Price price, double factor) {
  const auto scale = [=](std::optional<DollarsPerSecond>& rate) {
    if (rate) *rate *= factor;
  };
  scale(price.on_demand);
  scale(price.spot);
  for (Terms& its : price.clusters) scale(its.price);
  if (price.reserved) scale(price.reserved->price);
  return price;
}

Terms terms_of(const Price& price, Pricing pricing, Count nodes) {
  Terms terms{price.on_demand, price.availability, price.min_term};
  for (const Terms& its : price.clusters) {
    if (its.min_nodes <= nodes && its.min_nodes >= terms.min_nodes) terms = its;
  }
  if (pricing == Pricing::spot) {
    // A spot price is that of single machines.
    terms = {terms.min_nodes > 1 ? std::nullopt : price.spot, Availability::spot};
  } else if (pricing == Pricing::reserved && price.reserved && nodes >= price.reserved->min_nodes) {
    terms = *price.reserved;
    terms.availability = std::max(terms.availability, Availability::reservation);
  } else if (pricing == Pricing::reserved && terms.availability < Availability::reservation) {
    terms.price.reset();
  }
  if (!terms.max_nodes) terms.max_nodes = price.max_nodes;
  return terms;
}

}  // namespace rehearse
