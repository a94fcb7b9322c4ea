#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/compare_report.hpp"
#include "tools/report/html/figures.hpp"

namespace rehearse {
namespace {

template <class Enum>
Json slice_json(std::string_view name, Enum tone, double amount, const std::string& text) {
  return {{"name", name}, {"tone", static_cast<int>(tone)}, {"amount", amount}, {"text", text}};
}

}  // namespace

TimeUnit::TimeUnit(Seconds longest) {
  using Unit = std::pair<Seconds, std::string>;
  std::tie(size, name) = longest > 4 * kDay       ? Unit{kDay, "days"}
                         : longest > 2 * kHour    ? Unit{kHour, "hours"}
                         : longest > Seconds{300} ? Unit{Seconds{60}, "minutes"}
                         : longest > Seconds{2}   ? Unit{Seconds{1}, "seconds"}
                                                  : Unit{Seconds{1e-3}, "milliseconds"};
}

double TimeUnit::of(Seconds time) const { return std::round(time / size * 1e6) / 1e6; }

Json time_figure(const std::vector<Named>& results) {
  if (results.empty()) return {};
  const auto time_of = [](const Named& named) { return named.result->step_time; };
  const TimeUnit unit(time_of(std::ranges::max(results, {}, time_of)));
  Json bars;
  for (const auto& [name, result] : results) {
    Json slices = Json::array();
    for (const TimeCategory category : all_of<TimeCategory>()) {
      const Seconds time = result->breakdown[category];
      if (time > Seconds{})
        slices.push_back(slice_json(
            category_phrase(category), category, unit.of(time),
            fmt::format("{}, {}", time_text(time), percent_text(time / result->step_time))));
    }
    bars.push_back({{"name", name}, {"total", time_text(result->step_time)}, {"slices", slices}});
  }
  return {{"kind", "bars"},
          {"title", "Where the time of a step goes"},
          {"axis", unit.name + " per step"},
          {"bars", bars},
          {"caption", "On the busiest device. Traffic counts only while the device waits for it."}};
}

Json memory_figure(const std::vector<Named>& results) {
  if (results.empty()) return {};
  Json bars;
  for (const auto& [name, result] : results) {
    const Occupancy& device = result->memory.device;
    Json slices = Json::array();
    for (const MemoryPart part : all_of<MemoryPart>()) {
      const Bytes bytes = result->memory.parts[part];
      if (bytes > Bytes{})
        slices.push_back(
            slice_json(memory_part_phrase(part), part, bytes / kGiB, memory_text(bytes)));
    }
    const Bytes cache = device.needed - result->memory.held();
    const std::string total =
        !result->memory.fits()
            ? "needs " + memory_text(device.needed)
            : memory_text(result->memory.held()) +
                  (cache > 0.005 * device.needed ? " + " + memory_text(cache) + " of cache" : "");
    bars.push_back({{"name", name}, {"total", total}, {"slices", slices}});
    // A host's memory would dwarf all else.
    if (device.capacity && kind_of(*result->job.cluster) != DeviceKind::cpu)
      bars.back()["limit"] = {{"amount", *device.capacity / kGiB},
                              {"text", "the device has " + memory_text(*device.capacity)}};
  }
  return {{"kind", "bars"},
          {"title", "What fills the memory"},
          {"axis", "GiB"},
          {"bars", bars},
          {"caption", "On the fullest device. The upright line is what the device has."}};
}

Json phases_figure(const Result& result) {
  if (!result.rollout || !trains(*result.job.workload)) return {};
  const TimeUnit unit(result.step_time);
  // Those of the chart beside it, where it has the same part.
  constexpr Table<StepPhase, TimeCategory> kTones{
      {TimeCategory::generation, TimeCategory::rewards, TimeCategory::log_probs,
       TimeCategory::pipeline_comm, TimeCategory::compute, TimeCategory::weight_sync}};
  const bool is_ahead = generates_ahead(result.job);
  Json bars = Json::array();
  const auto add = [&](const char* name, StepPhase first, StepPhase last) {
    Json slices = Json::array();
    Seconds total;
    for (const StepPhase phase : all_of<StepPhase>()) {
      const Seconds time = result.phases[phase];
      if (phase < first || phase > last || time == Seconds{}) continue;
      total += time;
      slices.push_back(
          slice_json(phase_phrase(phase), kTones[phase], unit.of(time), time_text(time)));
    }
    bars.push_back({{"name", name}, {"total", time_text(total)}, {"slices", slices}});
  };
  if (is_ahead) {
    add("Generating devices", StepPhase::generation, StepPhase::rewards);
    add("Training devices", StepPhase::log_probs, StepPhase::weight_sync);
  } else {
    add("", StepPhase::generation, StepPhase::weight_sync);
  }
  return {{"kind", "bars"},
          {"title", "The phases of a step"},
          {"axis", unit.name + " per step"},
          {"bars", bars},
          {"caption", phases_sentence(result)}};
}

Json frontier_figure(const Advice& advice) {
  std::vector<std::pair<const char*, const Result*>> plans;
  const auto add = [&](const char* role, const Result& plan) {
    const auto is_same = [&](const auto& its) {
      return plan_name(*its.second) == plan_name(plan) || is_same_plan(*its.second, plan);
    };
    if (plan.price && std::ranges::none_of(plans, is_same)) plans.emplace_back(role, &plan);
  };
  if (const Result* plan = advice.recommended()) add("recommended", *plan);
  for (const Alternative& other : advice.alternatives) add("alternative", other.plan);
  for (const Result& plan : advice.frontier) add("other", plan);
  if (plans.size() < 2) return {};
  const bool whole_run = plans.front().second->whole_run.has_value();
  const TimeUnit unit(plans.front().second->time_in_all());
  Json points;
  for (const auto& [role, plan] : plans) {
    const Seconds time = plan->time_in_all();
    const Dollars cost = *plan->cost_in_all() * (whole_run ? 1 : 1000);
    const Cluster& cluster = *plan->job.cluster;
    points.push_back(
        {{"role", role},
         {"plan", plan_name(*plan)},
         {"name", advice.chose_hardware() ? hardware_cell(cluster) : strategy_cell(plan->job)},
         {"time", unit.of(time)},
         {"low", unit.of(plan->range.low(time))},
         {"high", unit.of(plan->range.high(time))},
         {"cost", cost.count()},
         {"text", fmt::format("{}; {}: {}, {}", hardware_phrase(cluster), strategy_cell(plan->job),
                              ranged_time(time, plan->range), money_text(cost, 2))}});
  }
  return {
      {"kind", "frontier"},
      {"title", "Time against cost"},
      {"x", unit.name + (whole_run ? " for the whole run" : " per step")},
      {"y", whole_run ? "cost of the whole run" : "cost of 1,000 steps"},
      {"points", points},
      {"caption",
       "Lower left is better. Lines are the 80% ranges. Hardware without a price is left out."}};
}

Json curve_figure(const std::vector<Curve>& curves, const std::string& axis) {
  Json points = Json::array();
  for (const Curve& curve : curves) {
    for (const auto& [position, result] : curve.points) {
      points.push_back({{"series", curve.name},
                        {"option", &curve - curves.data()},
                        {"x", position},
                        {"y", result->samples_per_second()},
                        {"text", fmt::format("{}: {} samples/s, {}", number_text(position, 6),
                                             number_text(result->samples_per_second()),
                                             outcome_phrase(*result))}});
    }
  }
  if (points.size() < 2) return {};
  return {{"kind", "curve"},  {"title", "How it scales"},
          {"x", axis},        {"y", "samples per second"},
          {"points", points}, {"caption", "Each point is simulated."}};
}

Json flip_figure(const Flip& flip, const WhatIf& comparison) {
  const std::array names{comparison.options[*comparison.winner].name(),
                         comparison.options[*comparison.runner_up].name()};
  const std::string speed_unit = fmt::format("{}s per second", name_of(comparison.unit));
  Json points = Json::array();
  for (const std::size_t side : {0, 1}) {
    for (const Flip::Point& point : flip.curve) {
      const double speed = Seconds{1} / point.times[side];
      if (speed == 0) continue;
      points.push_back(
          {{"series", names[side]},
           {"option", side == 0 ? *comparison.winner : *comparison.runner_up},
           {"x", point.value},
           {"y", speed},
           {"text", fmt::format("{} at {}{}: {} {}", names[side], number_text(point.value, 6),
                                flip.unit, number_text(speed), speed_unit)}});
    }
  }
  if (points.empty()) return {};
  return {{"kind", "curve"},
          {"title", flip.only_ties ? "Where the two tie" : "Where the verdict flips"},
          {"x", flip.unit.empty() ? flip.noun : flip.unit.substr(1) + " " + flip.noun},
          {"y", speed_unit},
          {"points", points},
          {"mark", {{"x", flip.at}, {"text", flip.flips}}},
          {"caption",
           flip_sentence(flip, comparison) + (points.size() < 2 * flip.curve.size()
                                                  ? " A line ends where its option does not fit."
                                                  : "")}};
}

}  // namespace rehearse
