#include <set>

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/html/figures.hpp"
#include "tools/report/html/svg.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

constexpr double kRowPitch = 18;
constexpr std::size_t kMostStagesDrawn = 8;

using Swatch = std::pair<std::string, std::string_view>;

Swatch swatch_of(const StepTrace::Span& span) {
  if (span.category != TimeCategory::compute || !span.pass)
    return {std::string(category_phrase(span.category)), colour_of(span.category)};
  return {std::string(name_of(span.pass->phase)), span.pass->phase == Phase::forward ? "#88ccee"
                                                  : span.pass->phase == Phase::backward
                                                      ? colour_of(TimeCategory::compute)
                                                      : "#8877cc"};
}

/// Spans that are too thin to see are drawn together, in the colour of the longest.
void draw_stream(Svg& svg, const StepTrace::Stream& stream, const Scale& x, Seconds unit,
                 double top, std::set<Swatch>& used) {
  const auto width_of_span = [&](Seconds start, Seconds end) {
    return x(end / unit) - x(start / unit);
  };
  for (auto first = stream.spans.begin(); first != stream.spans.end();) {
    auto longest = first;
    auto last = first;
    for (; last + 1 != stream.spans.end() && width_of_span(first->start, (last + 1)->end) < 1;) {
      ++last;
      if (last->end - last->start > longest->end - longest->start) longest = last;
    }
    const Swatch swatch = swatch_of(*longest);
    const double width = width_of_span(first->start, last->end);
    if (width > 0.05) {
      used.insert(swatch);
      svg.box({x(first->start / unit), top}, {width > 4 ? width - 0.5 : width, kRowPitch - 3},
              swatch.second,
              fmt::format("{}: {} from {}", name_of(*longest),
                          time_text(longest->end - longest->start), time_text(longest->start)));
    }
    first = last + 1;
  }
}

}  // namespace

std::string timeline_figure(const StepTrace& trace, const std::string& of) {
  const auto devices = shown_devices(trace, kMostStagesDrawn);
  const auto [unit, unit_name] = unit_for(trace.length);
  double bottom = 0;
  for (const StepTrace::Device* device : devices) bottom += kRowPitch * device->streams.size() + 6;
  const Scale x{0, trace.length / unit, 170, Svg::kWidth - 20};
  Svg svg;
  draw_x_axis(
      svg, x, 0, bottom, [](double value) { return number_text(value, 6); },
      unit_name + " into the step");
  std::set<Swatch> used;
  double top = 3;
  for (const StepTrace::Device* device : devices) {
    svg.text({0, top + 7}, devices.size() > 1 ? fmt::format("stage {}", device->stage)
                                              : fmt::format("device {}", device->device));
    for (const StepTrace::Stream& stream : device->streams) {
      svg.text({x.from - 8, top + 7}, stream.name, "end");
      draw_stream(svg, stream, x, unit, top, used);
      top += kRowPitch;
    }
    top += 6;
  }
  const double height = svg.legend(bottom + 48, {used.begin(), used.end()});
  return svg.figure(
      "One step, stream by stream" + of, height,
      "White is idle. Devices that behave alike are drawn once." +
          (trace.left_out > Seconds{}
               ? fmt::format(" {} of the steady state is left out.", time_text(trace.left_out))
               : ""));
}

}  // namespace rehearse
