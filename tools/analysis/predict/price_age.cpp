#include "tools/analysis/predict/price_age.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/text/dates.hpp"

namespace rehearse {

std::optional<std::string> price_age_warning(const Cluster& cluster,
                                             std::chrono::year_month_day today) {
  if (!price_of(cluster)) return std::nullopt;
  for (const Pool& pool : cluster.pools) {
    const Price& price = pool.machine.price;
    const std::string& date = cluster.pricing == Pricing::spot ? price.spot_date : price.date;
    // These stand among the assumptions.
    if (date.empty() || date == "undated") continue;
    const auto days = readings_of_date(date);
    const auto is_old = [&](std::chrono::year_month_day day) {
      return day + std::chrono::months(6) < today;
    };
    if (!days.empty() && std::ranges::none_of(days, is_old)) continue;
    if (days.empty() || !std::ranges::all_of(days, is_old))
      return fmt::format(
          "The price's date, `{}`, does not tell how old it is. Write it like 2026-08-22.", date);
    return fmt::format(
        "The price is of {}, over six months old. Check it, or give SkyPilot's catalog with "
        "`--catalog`.",
        date);
  }
  return std::nullopt;
}

}  // namespace rehearse
