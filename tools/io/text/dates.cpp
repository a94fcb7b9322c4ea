#include "tools/io/text/dates.hpp"

#include <ctime>
#include <string_view>

#include <boost/algorithm/string.hpp>

namespace rehearse {

std::vector<std::chrono::year_month_day> readings_of_date(const std::string& text) {
  std::vector<std::string> words;
  boost::split(words, boost::trim_copy(text), boost::is_any_of(" -/.,"), boost::token_compress_on);
  const std::string spaced = boost::join(words, " ");
  std::vector<std::chrono::year_month_day> days;
  for (const std::string_view form : {"%Y %m %d", "%Y %m %dT%H:%M:%SZ", "%d %m %Y", "%m %d %Y",
                                      "%d %b %Y", "%b %d %Y", "%Y %m", "%m %Y", "%b %Y"}) {
    std::tm parts{};
    const char* rest = strptime(spaced.c_str(), form.data(), &parts);
    // A year of two digits could be anything else too.
    if (rest == nullptr || *rest != '\0' || parts.tm_year < 100) continue;
    const auto month = std::chrono::year(1900 + parts.tm_year) / (parts.tm_mon + 1);
    const std::chrono::year_month_day day =
        form.find("%d") != std::string_view::npos
            ? month / parts.tm_mday
            : std::chrono::year_month_day(month / std::chrono::last);
    if (day.ok()) days.push_back(day);
  }
  return days;
}

}  // namespace rehearse
