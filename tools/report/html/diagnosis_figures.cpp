#include <fmt/format.h>

#include "tools/io/text/words.hpp"
#include "tools/report/diagnosis_report.hpp"
#include "tools/report/html/figures.hpp"

namespace rehearse {

Json step_parts_figure(const Diagnosis& diagnosis) {
  constexpr Table<StepPart, TimeCategory> kTones{
      {TimeCategory::compute, TimeCategory::data_comm, TimeCategory::input, TimeCategory::host}};
  const TimeUnit unit(diagnosis.step_time);
  Json bars = Json::array();
  const auto slice = [&](std::string_view name, TimeCategory tone, Seconds time) {
    return Json{{"name", name},
                {"tone", static_cast<int>(tone)},
                {"amount", unit.of(time)},
                {"text", time_text(time)}};
  };
  const auto add = [&](const char* name, const StepParts& parts, Seconds total) {
    Json slices = Json::array();
    for (const StepPart part : all_of<StepPart>()) {
      if (parts[part] > Seconds{})
        slices.push_back(slice(part_phrase(part), kTones[part], parts[part]));
    }
    bars.push_back({{"name", name}, {"total", time_text(total)}, {"slices", slices}});
  };
  add("Measured", diagnosis.activities ? parts_of(*diagnosis.activities) : StepParts{},
      diagnosis.step_time);
  if (!diagnosis.activities)
    bars.back()["slices"].push_back(slice("not traced", TimeCategory::bubble, diagnosis.step_time));
  if (diagnosis.predicted)
    add("Predicted", parts_of(*diagnosis.predicted), diagnosis.predicted->step_time);
  return {{"kind", "bars"},
          {"title", "Where the time of a step goes"},
          {"axis", unit.name + " per step"},
          {"bars", bars},
          {"caption", "Collectives count only while no work hides them."}};
}

Json traced_step_figure(const Diagnosis& diagnosis) {
  constexpr std::size_t kMostRanksDrawn = 8;
  constexpr Table<KernelClass, TimeCategory> kTones{
      {TimeCategory::compute, TimeCategory::recompute, TimeCategory::pipeline_comm,
       TimeCategory::tensor_comm, TimeCategory::data_comm}};
  const std::vector<RankTrace>& ranks = diagnosis.run.ranks;
  if (ranks.empty()) return {};
  const Seconds length = std::ranges::max_element(ranks, {}, &RankTrace::step_time)->step_time;
  const TimeUnit unit(length);
  std::map<int, std::string_view> tones;
  Json rows = Json::array();
  for (const RankTrace& rank : ranks) {
    const bool is_late = std::ranges::count(diagnosis.suspects, rank.rank, &Suspect::rank) > 0;
    if (!is_late && std::cmp_greater_equal(&rank - ranks.data(), kMostRanksDrawn)) continue;
    std::array<std::vector<Json>, 2> streams;
    const auto add = [&](bool is_traffic, Interval time, TimeCategory tone, std::string_view name) {
      tones[static_cast<int>(tone)] = name;
      streams[is_traffic ? 1 : 0].push_back(
          {unit.of(time.start), unit.of(time.end), static_cast<int>(tone), name});
    };
    for (const Interval& its : rank.timeline_of_loader)
      add(true, its, TimeCategory::input, "data loader");
    for (const RankTrace::Span& its : rank.timeline)
      add(its.kind == KernelClass::communication, its.time, kTones[its.kind], name_of(its.kind));
    for (std::vector<Json>& spans : streams) {
      std::ranges::stable_sort(spans, {}, [](const Json& its) { return its[0].get<double>(); });
      const std::string name =
          fmt::format("rank {}{}", rank.rank, &spans == streams.data() ? "" : " waits");
      if (!spans.empty())
        rows.push_back({{"device", name}, {"stream", name}, {"spans", std::move(spans)}});
    }
  }
  Json legend = Json::array();
  for (const auto& [tone, name] : tones) legend.push_back({{"name", name}, {"tone", tone}});
  return {{"kind", "step"},
          {"title", "One step, as it was traced"},
          {"unit", unit.name},
          {"length", unit.of(length)},
          {"rows", std::move(rows)},
          {"legend", legend},
          {"cluster", nullptr},
          {"caption", "A gap is idle time. Each rank's step starts at its first matmul."}};
}

}  // namespace rehearse
