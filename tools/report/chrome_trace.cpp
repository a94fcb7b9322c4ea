#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/phrases.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Json chrome_trace(const StepTrace& trace) {
  Json events = Json::array();
  const auto name = [&](const char* what, std::size_t process, std::size_t thread,
                        const std::string& text) {
    events.push_back({{"name", what},
                      {"ph", "M"},
                      {"pid", process},
                      {"tid", thread},
                      {"args", {{"name", text}}}});
  };
  std::size_t process = 0;
  for (const StepTrace::Device& device : trace.devices) {
    name("process_name", ++process, 0,
         fmt::format("device {} (stage {})", device.device, device.stage));
    std::size_t thread = 0;
    for (const StepTrace::Stream& stream : device.streams) {
      name("thread_name", process, ++thread, stream.name);
      for (const StepTrace::Span& span : stream.spans) {
        events.push_back({{"name", name_of(span)},
                          {"cat", name_of(span.category)},
                          {"ph", "X"},
                          {"ts", span.start / kMicrosecond},
                          {"dur", (span.end - span.start) / kMicrosecond},
                          {"pid", process},
                          {"tid", thread}});
      }
    }
  }
  name("process_name", ++process, 0, "links: the busiest of each kind");
  for (const LinkKind kind : all_of<LinkKind>()) {
    for (const auto& [time, load] : trace.loads[kind]) {
      events.push_back({{"name", name_of(kind)},
                        {"ph", "C"},
                        {"ts", time / kMicrosecond},
                        {"pid", process},
                        {"tid", 0},
                        {"args", {{"percent", 100 * load}}}});
    }
  }
  return {{"schema_version", kSchemaVersion},
          {"displayTimeUnit", "ms"},
          {"otherData", {{"seconds_left_out", trace.left_out.count()}}},
          {"traceEvents", std::move(events)}};
}

}  // namespace rehearse
