#include "tools/report/buying_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/text/words.hpp"
#include "tools/report/compare_report.hpp"

namespace rehearse {
namespace {

template <class Quantity>
Json count_or_null(const std::optional<Quantity>& amount) {
  return amount ? Json(amount->count()) : Json();
}

Json network_json(const NetworkParts& parts) {
  return {{"switches", parts.switches()},
          {"links", parts.links()},
          {"links_between_switches", parts.switch_links},
          {"price", parts.price().count()}};
}

std::string best_buy_sentence(const WhatIf& comparison) {
  const Buying& buying = *comparison.buying;
  const std::string within = buying.budget ? " within " + money_text(*buying.budget) : "";
  if (!buying.best)
    return fmt::format(
        fmt::runtime(buying.is_owned ? "No upgrade{} is clearly faster than what you own."
                                     : "No whole design{} runs the work. To price upgrades, name "
                                       "what you have with `--owned`."),
        within);
  const Buying::Design& best = buying.designs[*buying.best];
  std::string text =
      fmt::format("`{}` is {}{}", comparison.options[*buying.best].name(),
                  buying.budget ? "the fastest" : "the most speed per dollar", within);
  text += buying.is_owned ? fmt::format(": it adds {} for {}.", percent_text(*best.speed - 1),
                                        money_text(*best.price))
                          : fmt::format(", at {}.", money_text(*best.price));
  if (best.break_even)
    text += fmt::format(" It beats renting after {} of training.", time_text(*best.break_even, 2));
  return text;
}

}  // namespace

Json purchase_json(const std::optional<Purchase>& purchase) {
  if (!purchase) return {};
  return {{"price", purchase->price().count()},
          {"machines", purchase->machines.count()},
          {"network", network_json(purchase->network)},
          {"break_even", purchase->rent > DollarsPerSecond{}
                             ? Json((purchase->price() / *purchase->rent).count())
                             : Json()}};
}

std::string purchase_sentence(const Purchase& purchase) {
  std::string text = money_text(purchase.price());
  if (const NetworkParts& parts = purchase.network; parts.links() > 0)
    text += fmt::format(", with {} for {} switch{} and {}", money_text(parts.price()),
                        exact_text(parts.switches()), parts.switches() == 1 ? "" : "es",
                        plural(parts.links(), "link"));
  if (purchase.rent > DollarsPerSecond{})
    text += fmt::format(". That is {} of rent{}, before power and staff",
                        time_text(purchase.price() / *purchase.rent, 2),
                        purchase.rented_as.empty() ? "" : " as " + purchase.rented_as);
  return text + ".";
}

Json buying_json(const WhatIf& comparison) {
  const Buying& buying = *comparison.buying;
  const auto name = [&](std::size_t index) { return comparison.options[index].name(); };
  Json designs = Json::array();
  for (const Buying::Design& its : buying.designs)
    designs.push_back(
        {{"name", name(designs.size())},
         {"price", count_or_null(its.price)},
         {"network", network_json(its.network)},
         {"speed", its.speed ? Json(*its.speed) : Json()},
         {"speed_per_dollar", its.speed_per_dollar ? Json(*its.speed_per_dollar) : Json()},
         {"break_even", count_or_null(its.break_even)}});
  Json ranking = Json::array();
  for (const std::size_t index : buying.ranking) ranking.push_back(name(index));
  return {{"best", buying.best ? Json(name(*buying.best)) : Json()},
          {"ranking", ranking},
          {"reference", name(buying.reference)},
          {"owned", buying.is_owned},
          {"budget", count_or_null(buying.budget)},
          {"designs", designs}};
}

void add_buying(Page& page, const WhatIf& comparison, const std::vector<std::string>& labels) {
  const Buying& buying = *comparison.buying;
  std::vector<std::size_t> order = buying.ranking;
  for (std::size_t index = 0; index < buying.designs.size(); ++index) {
    if (std::ranges::count(order, index) == 0) order.push_back(index);
  }
  if (buying.mix.size() > 1) {
    std::vector<std::string> parts;
    for (const auto& [name, weight] : buying.mix)
      parts.push_back(fmt::format("{} x {}", number_text(weight), name));
    page.paragraph(fmt::format("That is for {}. On the mix of {}:", buying.mix.front().first,
                               fmt::join(parts, " and ")));
    page.blank_line();
  }
  const bool has_prices = !buying.ranking.empty();
  const bool has_rent = std::ranges::any_of(
      buying.designs, [](const Buying::Design& its) { return its.break_even.has_value(); });
  std::vector<Page::Row> rows{{"", "", "speed"}};
  if (has_prices)
    rows.front().insert(rows.front().end(), {"to buy", "switches", "links", "per dollar",
                                             has_rent ? "break-even" : ""});
  const double top = has_prices ? *buying.designs[buying.ranking.front()].speed_per_dollar : 0;
  for (const std::size_t index : order) {
    const Buying::Design& its = buying.designs[index];
    Page::Row& row = rows.emplace_back(Page::Row{
        letter_for(index), labels[index], its.speed ? fmt::format("{:.2f}", *its.speed) : "-"});
    if (!has_prices) continue;
    if (!its.price) {
      row.emplace_back(index == buying.owned ? "owned" : "no price");
      continue;
    }
    row.insert(row.end(),
               {money_text(*its.price), exact_text(its.network.switches()),
                exact_text(its.network.links()),
                its.speed_per_dollar > 0 ? percent_text(*its.speed_per_dollar / top) : "-",
                its.break_even ? time_text(*its.break_even, 2) : ""});
  }
  page.table(rows, has_prices ? "l~rrrrrr" : "l~r");
  page.blank_line();
  if (!has_prices && !buying.budget) return;
  page.item("Buy", best_buy_sentence(comparison));
  page.item("",
            "Speed per dollar is a share of the best. Prices have the network's switches and "
            "links, and no power, space or staff.");
}

}  // namespace rehearse
