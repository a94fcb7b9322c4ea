#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/compare_report.hpp"

namespace rehearse {

std::string letter_for(std::size_t index) {
  return index < 26 ? std::string(1, static_cast<char>('a' + index)) : std::to_string(index + 1);
}

Json option_json(const Option& option) {
  Json map{{"name", option.name()}};
  map.update(
      option.result
          ? result_json(*option.result)
          : Json{{"fits", false}, {"step_time", nullptr}, {"obstacle", option.obstacle->message}});
  return map;
}

void add_options(Page& page, const std::vector<const Option*>& options,
                 const std::vector<std::string>& labels, bool same_work) {
  const bool whole_runs = std::ranges::all_of(options, [](const Option* option) {
    return !option->result || option->result->total_time();
  });
  const WorkUnit unit = common_unit(options);
  double fastest = 0;
  for (const Option* option : options) {
    if (option->works()) fastest = std::max(fastest, 1 / unit_time(*option->result, unit).count());
  }
  std::vector<Page::Row> rows{{"", "", "step", same_work ? "" : fmt::format("a {}", name_of(unit)),
                               whole_runs ? "in all" : "", whole_runs ? "cost" : "1k steps",
                               "memory", "MFU", "speed"}};
  for (std::size_t index = 0; index < options.size(); ++index) {
    Page::Row& row = rows.emplace_back(Page::Row{letter_for(index), labels[index]});
    if (!options[index]->result) {
      row.emplace_back("cannot run");
      continue;
    }
    const Result& result = *options[index]->result;
    const Occupancy& memory = result.memory.device;
    const std::string fullness =
        memory.capacity ? percent_text(result.memory.held() / *memory.capacity) : "-";
    if (!result.memory.fits()) {
      row.insert(row.end(), {"too big", "", "", "", fullness});
      continue;
    }
    const auto cost = whole_runs ? result.whole_cost() : result.cost_per_step();
    row.insert(
        row.end(),
        {time_text(result.step_time), same_work ? "" : time_text(unit_time(result, unit)),
         whole_runs ? time_text(result.whole_run->time(), 2) : "",
         cost ? money_text(*cost * (whole_runs ? 1 : 1000), 2) : "-",
         (result.memory.fit() == Fit::tight ? "tight " : "") + fullness, percent_text(result.mfu()),
         bar(1 / unit_time(result, unit).count() / fastest, 10)});
  }
  page.table(rows, "l~rrrrrrl");
}

}  // namespace rehearse
