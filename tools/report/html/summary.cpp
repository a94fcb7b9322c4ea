#include <sstream>

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/html/figures.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Json blocks_in(const std::string& lines) {
  Json blocks = Json::array();
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) blocks.push_back(Json::parse(line));
  return blocks;
}

Json summary_of(const Result& result) {
  const MemoryReport& memory = result.memory;
  Json tiles = Json::array();
  const auto add = [&](const char* label, const std::string& value, const std::string& note) {
    tiles.push_back({{"label", label}, {"value", value}, {"note", note}});
  };
  const auto add_time = [&](const char* label, Seconds time, int digits) {
    add(label, time_text(time, digits),
        !memory.fits() ? "if it did fit"
                       : fmt::format("likely {} to {}", time_text(result.range.low(time), 2),
                                     time_text(result.range.high(time), 2)));
  };
  if (result.whole_run) add_time("Whole run", result.whole_run->time(), 2);
  if (result.price) {
    const std::string hourly = money_text(*result.price * kHour);
    add("Cost", result.whole_run ? money_text(*result.whole_cost(), 2) : hourly,
        (result.whole_run ? hourly + " per hour, " : "per hour, ") + terms_phrase(result));
  } else {
    add("Cost", "Unknown", "this machine has no price per hour");
  }
  add_time("Step", result.step_time, 3);
  const bool host_overflows =
      !memory.fits() && memory.device.capacity && memory.held() <= *memory.device.capacity;
  add("Memory", memory_text(memory.fits() ? memory.held() : memory.device.needed),
      host_overflows
          ? "too big for the device or its host"
          : fmt::format(
                "{}{}",
                memory.device.capacity ? "of " + memory_text(*memory.device.capacity) + ": " : "",
                memory.fits() ? name_of(memory.fit()) : "too big"));
  tiles.back()["fit"] = name_of(memory.fit());
  return {{"hardware", hardware_phrase(*result.job.cluster)},
          {"strategy", fmt::format("{}, in {}", capitalised(strategy_phrase(result.job)),
                                   software_title(result))},
          {"tiles", tiles}};
}

std::string plan_name(const Result& plan) {
  return fmt::format("{}; {}; {}", hardware_phrase(*plan.job.cluster), strategy_phrase(plan.job),
                     software_title(plan));
}

}  // namespace rehearse
