#include "tools/report/logged_steps_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// "1 to 10, 51 and 3 more stretches"; empty where there is none.
std::string stretches_text(const std::vector<StepSpan>& spans, Disturbance cause) {
  constexpr std::size_t kMostShown = 4;
  std::vector<std::string> shown;
  Count more = 0;
  for (const StepSpan& span : spans) {
    if (span.disturbance != cause) continue;
    if (shown.size() == kMostShown) {
      ++more;
    } else {
      shown.push_back(exact_text(span.first) +
                      (span.last > span.first ? " to " + exact_text(span.last) : ""));
    }
  }
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     more > 0 ? " and " + plural(more, "later range") : "");
}

}  // namespace

Json logged_steps_json(const std::vector<Comparison>& rows) {
  Json logs = Json::array();
  for (const Comparison& row : rows) {
    const MeasuredRun& run = *row.run;
    if (run.steps.empty()) continue;
    Json used = Json::array();
    Json left_out = Json::array();
    for (const StepSpan& span : run.steps) {
      Json entry{{"first", span.first}, {"last", span.last}};
      if (span.disturbance != Disturbance::none) entry["cause"] = name_of(span.disturbance);
      (span.disturbance == Disturbance::none ? used : left_out).push_back(entry);
    }
    logs.push_back({{"id", run.measured().id},
                    {"step_time", run.measured().time->count()},
                    {"steps_used", used},
                    {"steps_left_out", left_out},
                    {"caveat", run.caveat.empty() ? Json() : Json(run.caveat)}});
  }
  return logs;
}

void add_logged_steps(Page& page, const std::vector<Comparison>& rows) {
  for (const Comparison& row : rows) {
    const MeasuredRun& run = *row.run;
    if (run.steps.empty()) continue;
    std::vector<std::string> left_out;
    for (const Disturbance cause : all_of<Disturbance>()) {
      const std::string steps = stretches_text(run.steps, cause);
      if (cause != Disturbance::none && !steps.empty())
        left_out.push_back(fmt::format("{} ({})", steps, name_of(cause)));
    }
    std::string text = fmt::format(
        "{}: {} per step, the {} of steps {}.", run.measured().id, time_text(*run.measured().time),
        run.caveat.empty() ? "median" : "mean", stretches_text(run.steps, Disturbance::none));
    if (!left_out.empty()) text += fmt::format(" Left out: {}.", fmt::join(left_out, "; "));
    if (!run.caveat.empty()) text += " " + capitalised(run.caveat) + ".";
    page.item("Log", text);
  }
}

}  // namespace rehearse
