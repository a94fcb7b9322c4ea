#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/names.hpp"
#include "sim/units.hpp"

namespace rehearse {

/// The price that a user asks for.
enum class Pricing : std::uint8_t { on_demand, spot, reserved };
constexpr auto names_of(Pricing /*tag*/) { return spelled("on_demand", "spot", "reserved"); }

/// How machines can be had at a price, from the easiest on.
enum class Availability : std::uint8_t { on_demand, spot, reservation, contract };
constexpr auto names_of(Availability /*tag*/) {
  return spelled("on_demand", "spot", "reservation", "contract");
}

/// One way in which a machine is sold.
struct Terms {
  /// Of one machine; absent where it is not known.
  std::optional<DollarsPerSecond> price{};
  Availability availability = Availability::on_demand;
  Seconds min_term{};
  Count min_nodes = 1;
  std::optional<Count> max_nodes{};
};

struct Price {
  /// The list price, which most machines can be had at on demand.
  std::optional<DollarsPerSecond> on_demand{};
  std::optional<DollarsPerSecond> spot{};
  std::string date{};
  std::string spot_date{};
  std::string region{};
  /// Those of the list price.
  Availability availability = Availability::on_demand;
  Seconds min_term{};
  std::optional<Count> max_nodes{};
  /// Where several nodes are a product of their own: its terms, by size.
  std::vector<Terms> clusters{};
  std::optional<Terms> reserved{};
};

/// For a machine that is `factor` times as large.
Price scaled(Price price, double factor);

/// Those on which this many of the machine are sold.
Terms terms_of(const Price& price, Pricing pricing, Count nodes);

/// What a whole cluster costs, and how it can be had.
struct Rent {
  DollarsPerSecond price;
  Availability availability = Availability::on_demand;
  Seconds min_term{};

  [[nodiscard]] Dollars cost_of(Seconds time) const { return price * std::max(time, min_term); }
};

}  // namespace rehearse
