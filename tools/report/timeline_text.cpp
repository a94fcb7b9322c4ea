#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "tools/io/text/words.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kColumns = 64;
constexpr std::size_t kMostRows = 8;

char letter_of(const StepTrace::Span& span) {
  if (span.category == TimeCategory::compute) {
    if (!span.pass || span.pass->phase == Phase::forward) return 'F';
    return span.pass->phase == Phase::backward ? 'b' : 'w';
  }
  if (span.category == TimeCategory::recompute) return 'r';
  if (span.category == TimeCategory::optimizer) return 'o';
  if (span.category == TimeCategory::host) return 'h';
  if (span.category == TimeCategory::generation) return 'G';
  if (span.category == TimeCategory::tail) return 't';
  if (span.category == TimeCategory::rewards) return 'R';
  if (span.category == TimeCategory::log_probs) return 'L';
  return span.category == TimeCategory::input ? 'i' : '=';
}

/// Each column shows one of the things in it. What is passed over is owed a later column, so that
/// passes thinner than a column get their share of the row.
std::string row_of_letters(const StepTrace::Stream& stream, Seconds length) {
  std::vector<std::map<char, double>> filled(kColumns, {{'.', 1}});
  for (const StepTrace::Span& span : stream.spans) {
    const double from = span.start / length * kColumns;
    const double to = span.end / length * kColumns;
    for (auto column = static_cast<std::size_t>(from); column < kColumns && column < to; ++column) {
      const double part = std::min<double>(to, column + 1) - std::max<double>(from, column);
      filled[column][letter_of(span)] += part;
      filled[column]['.'] -= part;
    }
  }
  std::string row;
  std::map<char, double> owed;
  for (const std::map<char, double>& parts : filled) {
    for (const auto& [letter, part] : parts) owed[letter] += part;
    const auto claim = [&](const auto& part) {
      return part.second > 0.01 ? owed[part.first] : -1e9;
    };
    row += std::ranges::max_element(parts, {}, claim)->first;
    owed[row.back()] -= 1;
  }
  return row;
}

}  // namespace

std::vector<const StepTrace::Device*> shown_devices(const StepTrace& trace, std::size_t most) {
  const auto work_time = [](const StepTrace::Device* device) {
    Seconds time;
    for (const StepTrace::Span& span : device->streams.front().spans)
      time += span.category == TimeCategory::compute ? span.end - span.start : Seconds{};
    return time;
  };
  std::map<Count, const StepTrace::Device*> busiest;
  for (const StepTrace::Device& device : trace.devices) {
    const StepTrace::Device*& held = busiest[device.stage];
    if (held == nullptr || work_time(&device) > 1.001 * work_time(held)) held = &device;
  }
  const std::size_t count = std::min(most, busiest.size());
  std::vector<const StepTrace::Device*> shown;
  for (std::size_t i = 0; i < count; ++i)
    shown.push_back(
        busiest.at(count == 1 ? 0 : static_cast<Count>(i * (busiest.size() - 1) / (count - 1))));
  return shown;
}

void add_timeline(Page& page, const StepTrace& trace) {
  const std::vector<const StepTrace::Device*> devices = shown_devices(trace, kMostRows);
  std::vector<std::string> lines{
      fmt::format("{:<15}0{:>{}}", "Timeline", time_text(trace.length), kColumns - 1)};
  const auto add = [&](const std::string& label, const StepTrace::Stream& stream) {
    lines.push_back(fmt::format("  {:<13.12}{}", label, row_of_letters(stream, trace.length)));
  };
  for (const StepTrace::Device* device : devices) {
    if (devices.size() > 1) {
      add(fmt::format("stage {}", device->stage), device->streams.front());
    } else {
      for (const StepTrace::Stream& stream : device->streams) add(stream.name, stream);
    }
  }
  lines.emplace_back(
      "  F forward, b backward, w weight gradient, r recompute, o optimizer, h host,");
  if (std::ranges::any_of(devices.front()->streams.front().spans, [](const StepTrace::Span& its) {
        return its.category >= TimeCategory::generation;
      }))
    lines.emplace_back("  G generation, t its tail, R rewards, L log-probabilities,");
  lines.emplace_back("  i input, = traffic, . idle");
  if (trace.left_out > Seconds{})
    lines.back() += fmt::format("; {} of the steady state is left out", time_text(trace.left_out));
  lines.emplace_back();
  page.drawing(lines);
}

}  // namespace rehearse
