#include <algorithm>

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/html/figures.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMostStagesDrawn = 8;
constexpr std::size_t kMostSpans = 2000;

/// A colour of the page's palette, and its name. Those of the passes follow those of the
/// categories.
std::pair<int, std::string_view> tone_of(const StepTrace::Span& span) {
  if (span.category != TimeCategory::compute || !span.pass)
    return {static_cast<int>(span.category), category_phrase(span.category)};
  return {static_cast<int>(kCountOf<TimeCategory>) + static_cast<int>(span.pass->phase),
          name_of(span.pass->phase)};
}

/// Where a stage has neither work nor traffic of its own, for long enough to be seen.
Json bubbles_of(const StepTrace::Device& device, Seconds length, const TimeUnit& unit) {
  std::vector<std::pair<Seconds, Seconds>> busy{{length, length}};
  for (const StepTrace::Stream& stream : device.streams) {
    for (const StepTrace::Span& span : stream.spans) {
      if (span.category != TimeCategory::pipeline_comm && span.category != TimeCategory::bubble)
        busy.emplace_back(span.start, span.end);
    }
  }
  std::ranges::sort(busy);
  Json bubbles = Json::array();
  Seconds until;
  for (const auto& [start, end] : busy) {
    if (start - until > 0.01 * length) bubbles.push_back({unit.of(until), unit.of(start)});
    until = std::max(until, end);
  }
  return bubbles;
}

/// In a crowded stream, spans that follow each other closely are one: as long as all of them
/// together, and under the name of the longest.
std::vector<StepTrace::Span> thinned(const std::vector<StepTrace::Span>& spans, Seconds length) {
  if (spans.size() <= kMostSpans) return spans;
  std::vector<StepTrace::Span> kept;
  Seconds longest;
  for (const StepTrace::Span& span : spans) {
    if (kept.empty() || span.end - kept.back().start > 2 * length / kMostSpans) {
      kept.push_back(span);
      longest = span.end - span.start;
      continue;
    }
    const Seconds start = kept.back().start;
    const Seconds end = kept.back().end + (span.end - span.start);
    if (span.end - span.start > longest) {
      longest = span.end - span.start;
      kept.back() = span;
    }
    kept.back().start = start;
    kept.back().end = end;
  }
  return kept;
}

}  // namespace

Json step_figure(const Result& result, const std::string& of) {
  if (!result.trace) return {};
  const StepTrace& trace = *result.trace;
  const auto devices = shown_devices(trace, kMostStagesDrawn);
  const TimeUnit unit(trace.length);
  std::map<int, std::string_view> tones;
  std::map<Count, std::size_t> row_of_stage;
  Json rows = Json::array();
  for (const StepTrace::Device* device : devices) {
    row_of_stage[device->stage] = rows.size();
    for (const StepTrace::Stream& stream : device->streams) {
      Json spans = Json::array();
      for (const StepTrace::Span& span : thinned(stream.spans, trace.length)) {
        const auto tone = tone_of(span);
        tones.insert(tone);
        spans.push_back({unit.of(span.start), unit.of(span.end), tone.first, name_of(span)});
      }
      rows.push_back({{"device", devices.size() > 1 ? fmt::format("stage {}", device->stage)
                                                    : fmt::format("device {}", device->device)},
                      {"stream", stream.name},
                      {"spans", std::move(spans)}});
    }
    if (result.job.strategy.pipeline > 1 && !device->streams.empty())
      rows[row_of_stage[device->stage]]["bubbles"] = bubbles_of(*device, trace.length, unit);
  }
  Json legend = Json::array();
  for (const auto& [tone, name] : tones) legend.push_back({{"name", name}, {"tone", tone}});
  return {{"kind", "step"},
          {"title", "One step" + of},
          {"unit", unit.name},
          {"length", unit.of(trace.length)},
          {"rows", std::move(rows)},
          {"legend", legend},
          {"cluster", cluster_picture(result, unit, row_of_stage)},
          {"caption",
           std::string("A gap is idle time") +
               (devices.size() > 1 ? ", such as the pipeline's bubble" : "") +
               ". Devices that behave alike are drawn once." +
               (trace.left_out > Seconds{}
                    ? fmt::format(" {} of the steady state is left out.", time_text(trace.left_out))
                    : "")}};
}

}  // namespace rehearse
