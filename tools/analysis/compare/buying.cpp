#include "tools/analysis/compare/buying.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "tools/io/scenario/hardware_keys.hpp"

namespace rehearse {
namespace {

/// Less than this is within the error of two like simulations.
constexpr double kLeastUpgrade = 0.02;

/// Switches or links of another price are of another kind, and replace those that are owned.
Dollars price_of_upgrade(const NetworkParts& parts, const NetworkParts& owned) {
  const auto price_of_more = [](Dollars each, Count count, Dollars old_each, Count old_count) {
    return each * std::max<Count>(0, count - (each == old_each ? old_count : 0));
  };
  return price_of_more(parts.switch_price, parts.switches(), owned.switch_price, owned.switches()) +
         price_of_more(parts.link_price, parts.links(), owned.link_price, owned.links());
}

bool has_same_parts(Machine a, Machine b) {
  a.purchase_price = b.purchase_price;
  a.provenance.built_in = b.provenance.built_in = false;
  return write_machine(a) == write_machine(b);
}

/// A machine that is owned under the same name costs nothing or, with other parts, what its price
/// has risen by. Nothing where a machine without a price would have to be bought.
std::optional<Dollars> price_of_upgrade(const Cluster& cluster, Cluster owned) {
  Dollars price = price_of_upgrade(network_parts_of(cluster), network_parts_of(owned));
  for (const Pool& pool : cluster.pools) {
    const Dollars each = pool.machine.purchase_price.value_or(Dollars{});
    Count missing = pool.nodes;
    for (Pool& old : owned.pools) {
      if (old.machine.name != pool.machine.name || old.machine.devices != pool.machine.devices ||
          accelerator_of(old).name != accelerator_of(pool).name)
        continue;
      const Count kept = std::min(missing, old.nodes);
      if (!has_same_parts(old.machine, pool.machine))
        price += std::max(Dollars{}, each - old.machine.purchase_price.value_or(Dollars{})) * kept;
      missing -= kept;
      old.nodes -= kept;
    }
    if (missing > 0 && !pool.machine.purchase_price) return std::nullopt;
    price += each * missing;
  }
  return price;
}

std::optional<std::size_t> owned_among(const std::vector<Option>& options,
                                       const std::string& name) {
  std::vector<std::string> names;
  for (const Option& its : options) {
    const auto& cluster = its.variant.scenario.cluster;
    if (cluster && (name.empty() ? !has_purchase_price(its.variant) && !price_of(*cluster)
                                 : its.name() == name))
      return names.size();
    names.push_back(its.name());
  }
  if (name.empty()) return std::nullopt;
  throw InputError(
      unknown_name({std::make_shared<const Source>(Source{"--owned", name}), 0, name.size()}, name,
                   "option", names));
}

bool runs_all(const std::vector<WeightedWorkload>& mix, std::size_t option) {
  return std::ranges::all_of(
      mix, [&](const WeightedWorkload& its) { return its.options[option].works(); });
}

double speed_of(const std::vector<WeightedWorkload>& mix, std::size_t option,
                std::size_t reference) {
  double weights = 0;
  double time = 0;
  for (const WeightedWorkload& its : mix) {
    const WorkUnit unit = common_unit({&its.options[option], &its.options[reference]});
    weights += its.weight;
    time += its.weight * (unit_time(*its.options[option].result, unit) /
                          unit_time(*its.options[reference].result, unit));
  }
  return weights / time;
}

/// Against the option for rent that does the work most cheaply, and without one, the same devices.
void add_break_even(Buying& buying, const std::vector<Option>& options) {
  std::optional<DollarsPerSecond> rent_of_unit_speed;
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::optional<double> speed = buying.designs[index].speed;
    if (!speed || buying.designs[index].price || has_purchase_price(options[index].variant) ||
        !options[index].result->price || (buying.is_owned && index == buying.reference))
      continue;
    const DollarsPerSecond rent = *options[index].result->price / *speed;
    rent_of_unit_speed = std::min(rent, rent_of_unit_speed.value_or(rent));
  }
  for (const std::size_t index : buying.ranking) {
    Buying::Design& design = buying.designs[index];
    const std::optional<Purchase>& purchase = options[index].result->purchase;
    const std::optional<DollarsPerSecond> rent =
        rent_of_unit_speed ? *rent_of_unit_speed * (*design.speed - (buying.is_owned ? 1 : 0))
        : purchase && !buying.owned ? purchase->rent
                                    : std::nullopt;
    if (rent > DollarsPerSecond{}) design.break_even = *design.price / *rent;
  }
}

}  // namespace

bool has_purchase_price(const Variant& variant) {
  return variant.scenario.cluster &&
         std::ranges::any_of(variant.scenario.cluster->pools, [](const Pool& its) {
           return its.machine.purchase_price.has_value();
         });
}

Buying buying_of(const std::vector<WeightedWorkload>& mix, const std::string& owned,
                 std::optional<Dollars> budget) {
  const std::vector<Option>& options = mix.front().options;
  Buying buying;
  buying.budget = budget;
  for (const WeightedWorkload& its : mix) buying.mix.emplace_back(its.name, its.weight);
  const bool has_prices = std::ranges::any_of(options, has_purchase_price, &Option::variant);
  const std::optional<std::size_t> base =
      has_prices || !owned.empty() ? owned_among(options, owned) : std::nullopt;
  buying.owned = base;
  buying.is_owned = base && runs_all(mix, *base);
  if (buying.is_owned) buying.reference = *base;
  while (buying.reference + 1 < options.size() && !runs_all(mix, buying.reference))
    ++buying.reference;

  for (std::size_t index = 0; index < options.size(); ++index) {
    Buying::Design& design = buying.designs.emplace_back();
    const auto& cluster = options[index].variant.scenario.cluster;
    if (runs_all(mix, index)) design.speed = speed_of(mix, index, buying.reference);
    if (!cluster) continue;
    design.network = network_parts_of(*cluster);
    const std::optional<Dollars> machines = purchase_price_of_machines(*cluster);
    if (base && index != *base) {
      design.price = price_of_upgrade(*cluster, *options[*base].variant.scenario.cluster);
    } else if (!base && machines) {
      design.price = *machines + design.network.price();
    }
    if (!design.speed || !design.price) continue;
    design.speed_per_dollar =
        (*design.speed - (buying.is_owned ? 1 : 0)) / std::max(1.0, design.price->count());
    buying.ranking.push_back(index);
  }
  std::ranges::stable_sort(buying.ranking, std::greater<>(), [&](std::size_t index) {
    return *buying.designs[index].speed_per_dollar;
  });
  for (const std::size_t index : buying.ranking) {
    const Buying::Design& design = buying.designs[index];
    if ((budget && design.price > budget) || (buying.is_owned && design.speed < 1 + kLeastUpgrade))
      continue;
    if (!buying.best ||
        (budget && design.speed > *buying.designs[*buying.best].speed * (1 + kLeastUpgrade)))
      buying.best = index;
  }
  add_break_even(buying, options);
  return buying;
}

}  // namespace rehearse
