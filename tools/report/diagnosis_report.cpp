#include "tools/report/diagnosis_report.hpp"

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/logged_steps_report.hpp"

namespace rehearse {
namespace {

Json traced_ranks_json(const std::vector<RankTrace>& ranks) {
  Json list = Json::array();
  for (const RankTrace& its : ranks) {
    Json rank{{"rank", its.rank},
              {"steps", its.steps},
              {"step_time", its.step_time.count()},
              {"busy", its.busy.count()},
              {"idle", its.idle.count()}};
    for (const KernelClass kind : all_of<KernelClass>())
      rank[std::string(name_of(kind))] = its.classes[kind].count();
    rank["exposed_communication"] = its.exposed_communication.count();
    list.push_back(std::move(rank));
  }
  return list;
}

Json step_parts_json(const Diagnosis& diagnosis) {
  Json list = Json::array();
  for (const StepPart part : all_of<StepPart>()) {
    const auto seconds = [&](const auto& its) {
      return its ? Json(parts_of(*its)[part].count()) : Json();
    };
    list.push_back({{"part", name_of(part)},
                    {"measured", seconds(diagnosis.activities)},
                    {"predicted", seconds(diagnosis.predicted)}});
  }
  return list;
}

std::string traces_sentence(const Diagnosis& diagnosis) {
  const std::vector<RankTrace>& ranks = diagnosis.run.ranks;
  const RankTrace& first = ranks.front();
  const Count count = std::ssize(ranks);
  std::string text =
      fmt::format("{} of {}, on {}: {} a step.", plural(*diagnosis.steps, "step"),
                  first.world_size > count ? fmt::format("{} of {} ranks", count, *first.world_size)
                                           : plural(count, "rank"),
                  first.gpu.empty() ? "CPUs" : first.gpu, time_text(diagnosis.step_time));
  if (const Seconds given = *diagnosis.run.measured().time; given < 0.95 * diagnosis.step_time)
    text += fmt::format(" Without the profiler it takes {}.", time_text(given));
  return text;
}

void add_step_parts(Page& page, const Diagnosis& diagnosis) {
  if (!diagnosis.activities && !diagnosis.predicted) return;
  std::vector<Page::Row> rows{{"Time of a step", diagnosis.activities ? "measured" : "",
                               diagnosis.predicted ? "predicted" : "", ""}};
  for (const StepPart part : all_of<StepPart>()) {
    const auto cell = [&](const auto& its) {
      return !its ? ""
             : parts_of(*its)[part] < 0.0005 * std::ranges::max(parts_of(*its).values)
                 ? "-"
                 : time_text(parts_of(*its)[part]);
    };
    rows.push_back({fmt::format("  {}", part_phrase(part)), cell(diagnosis.activities),
                    cell(diagnosis.predicted),
                    diagnosis.activities
                        ? bar(parts_of(*diagnosis.activities)[part] / diagnosis.step_time, 24)
                        : ""});
  }
  if (!diagnosis.activities && diagnosis.step_time > diagnosis.predicted->step_time)
    rows.push_back({"  not explained", "",
                    time_text(diagnosis.step_time - diagnosis.predicted->step_time), ""});
  page.table(rows, "lrrl");
  page.blank_line();
}

/// Of many ranks, those that wait least, since the others wait for them.
void add_traced_ranks(Page& page, const std::vector<RankTrace>& ranks) {
  constexpr std::size_t kMostShown = 8;
  if (ranks.empty()) return;
  std::vector<const RankTrace*> shown;
  shown.reserve(ranks.size());
  for (const RankTrace& its : ranks) shown.push_back(&its);
  std::ranges::stable_sort(shown, {}, &RankTrace::exposed_communication);
  shown.resize(std::min(shown.size(), kMostShown));
  std::ranges::sort(shown, {}, &RankTrace::rank);
  std::vector<Page::Row> rows{
      {"rank", "matmul", "attention", "other", "copy", "collectives", "exposed", "idle"}};
  for (const RankTrace* its : shown) {
    rows.push_back({exact_text(its->rank)});
    const auto add = [&](Seconds time) {
      rows.back().push_back(time > Seconds{} ? time_text(time) : "-");
    };
    std::ranges::for_each(its->classes.values, add);
    add(its->exposed_communication);
    add(idle_in(its->activities));
  }
  page.table(rows, "lrrrrrrr");
  if (ranks.size() > shown.size())
    page.paragraph("These ranks wait least for the others. --json has all.");
  page.blank_line();
}

}  // namespace

std::string_view part_phrase(StepPart part) {
  constexpr Table<StepPart, std::string_view> kPhrases{
      {"computing", "waiting in collectives", "waiting for data", "waiting for the host"}};
  return kPhrases[part];
}

Json suspects_json(const Diagnosis& diagnosis) {
  Json list = Json::array();
  for (const Suspect& its : diagnosis.suspects) {
    list.push_back({{"cause", name_of(its.cause)},
                    {"time", its.time.count()},
                    {"evidence", its.evidence},
                    {"try", its.to_try},
                    {"rank", its.rank ? Json(*its.rank) : Json()}});
  }
  return list;
}

Json diagnosis_json(const Diagnosis& diagnosis) {
  return {{"schema_version", kSchemaVersion},
          {"step_time", diagnosis.step_time.count()},
          {"steps", diagnosis.steps ? Json(*diagnosis.steps) : Json()},
          {"ranks", traced_ranks_json(diagnosis.run.ranks)},
          {"parts", step_parts_json(diagnosis)},
          {"predicted", diagnosis.predicted ? result_json(*diagnosis.predicted) : Json()},
          {"suspects", suspects_json(diagnosis)}};
}

std::string gap_sentence(const Diagnosis& diagnosis) {
  const Result& predicted = *diagnosis.predicted;
  const Seconds time = diagnosis.step_time;
  const double ratio = time / predicted.step_time;
  return fmt::format(
      "A step takes {}, {} the predicted {}.{}", time_text(time),
      std::abs(ratio - 1) < 0.02 ? "close to" : ratio_phrase(ratio, "longer than", "shorter than"),
      ranged_time(predicted.step_time, predicted.range),
      time < predicted.range.low(predicted.step_time)
          ? " Check that the scenario is this job, and that the time is of a whole optimizer step."
      : ratio > 100 ? " Check the unit: a bare number is in seconds."
      : !predicted.memory.fits()
          ? " This plan is predicted not to fit, so check that the scenario has the job's strategy."
          : "");
}

void add_suspects(Page& page, const Diagnosis& diagnosis) {
  constexpr Table<Cause, std::string_view> kTitles{{"The host", "The data loader", "A late rank",
                                                    "The network", "Slow kernels", "The allocator",
                                                    "The strategy", "Not explained"}};
  const bool shares_gap = diagnosis.run.ranks.empty();
  for (const Suspect& its : diagnosis.suspects) {
    if (shares_gap && its.cause < Cause::strategy) {
      page.item(its.cause == Cause::straggler ? "one rank" : name_of(its.cause),
                its.evidence + " " + its.to_try);
      continue;
    }
    if (shares_gap && &its != &diagnosis.suspects.front()) page.blank_line();
    page.heading(fmt::format("{}: {}{} of a step, or {}", kTitles[its.cause],
                             its.cause == Cause::unknown ? "" : "up to ", time_text(its.time),
                             percent_text(its.time / diagnosis.step_time)));
    page.item("  Why", its.evidence);
    page.item("  Try", its.to_try);
    if (!shares_gap || its.cause == Cause::unknown) page.blank_line();
  }
  if (shares_gap && diagnosis.suspects.back().cause != Cause::unknown) page.blank_line();
}

std::string diagnosis_text(const Diagnosis& diagnosis, TextStyle style) {
  Page page(style, 11);
  const std::optional<Result>& predicted = diagnosis.predicted;
  page.begin(Section::question);
  if (predicted) {
    page.paragraph(workload_sentence(*predicted->job.workload, predicted->facts));
    page.blank_line();
    page.item("Plan",
              fmt::format("{}, in {}, on {}", capitalised(strategy_phrase(predicted->job)),
                          software_title(*predicted), hardware_phrase(*predicted->job.cluster)));
  }
  page.begin(Section::notes);
  add_logged_steps(page, {{.run = &diagnosis.run, .time = {}, .memory = {}}});
  if (!diagnosis.run.ranks.empty()) page.item("Traced", traces_sentence(diagnosis));
  if (predicted) page.item("Measured", gap_sentence(diagnosis));
  page.blank_line();
  page.begin(Section::details);
  add_step_parts(page, diagnosis);
  page.begin(Section::verdict);
  if (diagnosis.suspects.empty()) {
    page.paragraph(predicted
                       ? "There is no suspect: the job is not much slower than predicted, and no "
                         "other plan is clearly faster."
                       : "There is no suspect: the devices compute nearly all the time.");
    page.blank_line();
  } else {
    add_suspects(page, diagnosis);
  }
  page.begin(Section::details);
  add_traced_ranks(page, diagnosis.run.ranks);
  if (predicted) {
    add_assumptions(page, predicted->notes.assumptions(NoteWeight::major));
  } else if (!diagnosis.run.ranks.empty()) {
    page.begin(Section::shell);
    page.item("More", "With `--scenario FILE`, the times are set against a prediction.");
  }
  return std::move(page).text();
}

}  // namespace rehearse
