#include <algorithm>

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/html/figures.hpp"
#include "tools/report/html/svg.hpp"

namespace rehearse {
namespace {

constexpr double kBarPitch = 28;
constexpr double kPlotLeft = 78;
constexpr double kPlotRight = Svg::kWidth - 24;
constexpr double kPlotBottom = 280;

std::string plain_number(double value) { return number_text(value, 6); }

struct Slice {
  std::string name;
  std::string_view colour;
  double amount;
  std::string text;
};

struct StackedBar {
  std::string name;
  std::vector<Slice> slices;
  std::string total;
  std::optional<double> limit{};
};

std::string stacked_bars(const std::vector<StackedBar>& bars, std::string_view heading,
                         std::string_view axis, std::string_view caption) {
  double longest = 0;
  std::size_t widest_name = 0;
  for (const StackedBar& bar : bars) {
    double sum = 0;
    for (const Slice& slice : bar.slices) sum += slice.amount;
    longest = std::max({longest, sum, bar.limit.value_or(0)});
    widest_name = std::max(widest_name, std::min<std::size_t>(bar.name.size(), 32));
  }
  const Scale x{0, longest, 12 + 7.0 * widest_name, Svg::kWidth - 76};
  const double bottom = kBarPitch * bars.size();
  Svg svg;
  draw_x_axis(svg, x, 0, bottom, plain_number, axis);
  std::vector<std::pair<std::string, std::string_view>> legend;
  double top = 4;
  for (const StackedBar& bar : bars) {
    svg.text({x.from - 8, top + 10}, shortened(bar.name, 32), "end");
    double sum = 0;
    for (const Slice& slice : bar.slices) {
      if (slice.amount <= 0) continue;
      svg.box({x(sum), top}, {x(sum + slice.amount) - x(sum), 20}, slice.colour,
              slice.name + ": " + slice.text);
      sum += slice.amount;
      const std::pair entry{slice.name, slice.colour};
      if (slice.amount > 0.002 * longest && std::ranges::count(legend, entry) == 0)
        legend.push_back(entry);
    }
    if (bar.limit)
      svg.line({{x(*bar.limit), top - 3}, {x(*bar.limit), top + 23}}, "#000", 2,
               "the device has " + memory_text(*bar.limit * kGiB));
    const bool meets_mark = bar.limit && x(*bar.limit) < x(sum) + 72;
    svg.text({x(meets_mark ? std::max(sum, *bar.limit) : sum) + 6, top + 10}, bar.total);
    top += kBarPitch;
  }
  const double height = svg.legend(bottom + 48, legend);
  return svg.figure(heading, height, caption);
}

}  // namespace

std::string time_figure(const std::vector<Named>& results) {
  if (results.empty()) return {};
  const auto time_of = [](const Named& named) { return named.result->step_time; };
  const auto [unit, unit_name] = unit_for(time_of(std::ranges::max(results, {}, time_of)));
  std::vector<StackedBar> bars;
  for (const auto& [name, result] : results) {
    bars.push_back({name, {}, time_text(result->step_time)});
    for (const TimeCategory category : all_of<TimeCategory>()) {
      const Seconds time = result->breakdown[category];
      bars.back().slices.push_back(
          {std::string(category_phrase(category)), colour_of(category), time / unit,
           fmt::format("{}, {}", time_text(time), percent_text(time / result->step_time))});
    }
  }
  return stacked_bars(bars, "Where the time of a step goes", unit_name + " a step",
                      "On the busiest device. Traffic counts only while the device waits for it.");
}

std::string memory_figure(const std::vector<Named>& results) {
  if (results.empty()) return {};
  std::vector<StackedBar> bars;
  for (const auto& [name, result] : results) {
    const Occupancy& device = result->memory.device;
    bars.push_back({name, {}, memory_text(device.needed)});
    // A host's memory would dwarf all else.
    if (device.capacity && kind_of(*result->job.cluster) != DeviceKind::cpu)
      bars.back().limit = *device.capacity / kGiB;
    for (const MemoryPart part : all_of<MemoryPart>()) {
      const Bytes bytes = result->memory.parts[part];
      bars.back().slices.push_back({std::string(name_of(part)),
                                    colour_at(static_cast<std::size_t>(part)), bytes / kGiB,
                                    memory_text(bytes)});
    }
  }
  return stacked_bars(bars, "What fills the memory", "GiB",
                      "On the fullest device. The black mark is what the device has.");
}

std::string frontier_figure(const Advice& advice) {
  if (advice.frontier.empty()) return {};
  std::vector<const Result*> plans;
  for (const auto* list : {&advice.plans, &advice.frontier}) {
    for (const Result& plan : *list) {
      if (plan.price) plans.push_back(&plan);
    }
  }
  const bool whole_run = plans.front()->total_time().has_value();
  const auto time_of = [](const Result* plan) {
    return plan->total_time().value_or(plan->step_time);
  };
  const auto cost_of = [](const Result* plan) {
    return plan->cost().value_or(1000 * *plan->cost_per_step()).count();
  };
  const auto unit = unit_for(time_of(std::ranges::min(plans, {}, time_of)));
  std::vector<double> times;
  std::vector<double> costs;
  for (const Result* plan : plans) {
    times.insert(times.end(), {time_of(plan) / unit.first / plan->range_factor,
                               time_of(plan) / unit.first * plan->range_factor});
    costs.push_back(cost_of(plan));
  }
  const Scale x = Scale::around(times, kPlotLeft, kPlotRight, 8);
  const Scale y = Scale::around(costs, kPlotBottom, 16, 20);
  Svg svg;
  draw_x_axis(svg, x, y.to, y.from, plain_number,
              unit.second + (whole_run ? " for the run" : " a step"));
  draw_y_axis(
      svg, y, x.from, x.to, [](double cost) { return cost == 0 ? "0" : money_text(Dollars{cost}); },
      whole_run ? "cost of the run" : "cost of 1,000 steps");
  const auto spot_of = [&](const Result* plan) {
    return Spot{x(time_of(plan) / unit.first), y(cost_of(plan))};
  };
  std::vector<Spot> edge;
  for (const Result& plan : advice.frontier) edge.push_back(spot_of(&plan));
  svg.line(edge, colour_at(0), 1.5);
  for (std::size_t index = 0; index < plans.size(); ++index) {
    const Result* plan = plans[index];
    const Spot spot = spot_of(plan);
    svg.line({{x(times[2 * index]), spot.y}, {x(times[2 * index + 1]), spot.y}}, "#aaa", 1);
    svg.dot(spot, 5, colour_at(index + advice.frontier.size() >= plans.size() ? 0 : 3),
            fmt::format("{}: {}", hardware_phrase(*plan->job.cluster), outcome_phrase(*plan)));
  }
  svg.text({edge.front().x - 20, edge.front().y - 14},
           shortened(hardware_cell(*advice.frontier.front().job.cluster), 40));
  if (edge.size() > 1)
    svg.text({edge.back().x + 20, edge.back().y + 16},
             shortened(hardware_cell(*advice.frontier.back().job.cluster), 40), "end");
  const double height = svg.legend(
      kPlotBottom + 48,
      {{"none is both faster and cheaper", colour_at(0)}, {"other listed plans", colour_at(3)}});
  return svg.figure("Time against cost", height,
                    "Grey lines are the 80% ranges. Hardware without a price is left out.");
}

std::string curve_figure(const std::vector<Curve>& curves, const std::string& axis) {
  std::vector<double> positions;
  std::vector<double> speeds;
  for (const Curve& curve : curves) {
    for (const auto& [position, result] : curve.points) {
      positions.push_back(position);
      speeds.push_back(result->samples_per_second());
    }
  }
  if (positions.size() < 2) return {};
  const Scale x = Scale::around(positions, kPlotLeft, kPlotRight, 30);
  const Scale y = Scale::around(speeds, kPlotBottom, 16, 30);
  Svg svg;
  draw_x_axis(svg, x, y.to, y.from, plain_number, shortened(axis, 80));
  draw_y_axis(svg, y, x.from, x.to, count_text, "samples a second");
  std::vector<std::pair<std::string, std::string_view>> legend;
  for (const Curve& curve : curves) {
    const std::string_view colour = colour_at(3 * legend.size() + legend.size() / 4);
    legend.emplace_back(shortened(curve.name, 80), colour);
    std::vector<Spot> spots;
    for (const auto& [position, result] : curve.points)
      spots.push_back({x(position), y(result->samples_per_second())});
    svg.line(spots, colour, 2);
    for (std::size_t index = 0; index < spots.size(); ++index) {
      const auto& [position, result] = curve.points[index];
      svg.dot(spots[index], 5, colour,
              fmt::format("{}: {} samples/s, {}", plain_number(position),
                          number_text(result->samples_per_second()), outcome_phrase(*result)));
    }
  }
  const double height = curves.size() > 1 ? svg.legend(kPlotBottom + 48, legend) : kPlotBottom + 44;
  return svg.figure("How it scales", height, "Each point is simulated.");
}

}  // namespace rehearse
