#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/launch_report.hpp"

namespace rehearse {
namespace {

template <class Amount>
Json difference(const std::optional<Amount>& before, const std::optional<Amount>& after) {
  return before && after ? Json((*before - *after).count()) : Json();
}

Json savings_json(const SpecCheck& check) {
  if (!check.written || !check.corrected) return {};
  const Result& before = *check.written;
  const Result& after = *check.corrected;
  return {{"step_time", (before.step_time - after.step_time).count()},
          {"cost_per_step", difference(before.cost_per_step(), after.cost_per_step())},
          {"total_time", difference(before.total_time(), after.total_time())},
          {"cost", difference(before.cost(), after.cost())}};
}

std::string savings_sentence(const Result& before, const Result& after) {
  const double steps = step_count(*before.job.workload).value_or(1000);
  const auto change = [](double share, const std::string& amount, const char* nothing) {
    if (std::abs(share) < 0.0005) return std::string(nothing);
    return fmt::format("{} {} ({})", share > 0 ? "saves" : "adds", amount,
                       percent_text(std::abs(share)));
  };
  const Seconds time = (before.step_time - after.step_time) * steps;
  std::string text = fmt::format("{}, the corrected spec {}",
                                 before.total_time() ? "Over the run" : "Over 1,000 steps",
                                 change(time / (before.step_time * steps),
                                        time_text(std::max(time, time * -1), 2), "takes as long"));
  if (before.price > DollarsPerSecond{} && after.price) {
    const Dollars money = (*before.cost_per_step() - *after.cost_per_step()) * steps;
    text += " and " + change(money / (*before.cost_per_step() * steps),
                             money_text(std::max(money, money * -1), 2), "costs the same");
  }
  return text + ".";
}

void add_run(Page& page, std::string_view label, const Result& result) {
  page.item(label, fmt::format("{}: {}", hardware_phrase(*result.job.cluster),
                               strategy_phrase(result.job)));
  page.item("", result.memory.fits()
                    ? fmt::format("{}; {}", outcome_phrase(result), breakdown_phrase(result))
                    : shortfall_sentence(result));
}

}  // namespace

Json check_json(const SpecCheck& check) {
  Json findings = Json::array();
  for (const SpecFinding& finding : check.findings.list) {
    findings.push_back({{"severity", name_of(finding.severity)},
                        {"rule", finding.rule},
                        {"line", line_of(finding.diagnostic.at)},
                        {"message", finding.diagnostic.message},
                        {"fix", finding.diagnostic.help}});
  }
  return {{"schema_version", kSchemaVersion},
          {"verdict", name_of(check.findings.verdict())},
          {"findings", findings},
          {"notes", check.findings.notes},
          {"training_devices", check.training_devices ? Json(*check.training_devices) : Json()},
          {"reducers", check.reducers},
          {"result", check.written ? result_json(*check.written) : Json()},
          {"corrected", check.corrected ? result_json(*check.corrected) : Json()},
          {"corrected_spec", check.corrected_spec},
          {"saves", savings_json(check)}};
}

std::string check_text(const SpecCheck& check, TextStyle style) {
  std::string text;
  for (const SpecFinding& finding : check.findings.list)
    text += render(finding.diagnostic, name_of(finding.severity)) + "\n";
  constexpr Table<Verdict, std::string_view> kMeanings{
      {"no fault found", "it runs, but wastes time or money", "it cannot run as it is written"}};
  const Verdict verdict = check.findings.verdict();
  Page page(style);
  page.item("Verdict", fmt::format("{}: {}.", name_of(verdict), kMeanings[verdict]));
  if (check.training_devices > 0) {
    page.item("Trains",
              fmt::format("on {}{}.", plural(*check.training_devices, "accelerator"),
                          check.reducers > 0 ? ", with " + plural(check.reducers, "reducer") : ""));
  }
  for (const std::string& note : check.findings.notes)
    page.item(&note == &check.findings.notes.front() ? "Notes" : "", note);
  if (!check.written && !check.corrected) return text + std::move(page).text();
  const Result& shown = check.written ? *check.written : *check.corrected;
  page.blank_line();
  page.paragraph(workload_sentence(*shown.job.workload, shown.facts));
  if (check.written) add_run(page, "As is", *check.written);
  if (check.corrected) add_run(page, "Fixed", *check.corrected);
  if (check.written && check.corrected)
    page.item("Saves", savings_sentence(*check.written, *check.corrected));
  if (check.corrected)
    page.item("Next",
              "`-o FILE` writes the spec with these machines and all its other fields. Check that "
              "again.");
  add_assumptions(page, shown.notes.assumptions());
  return text + std::move(page).text();
}

}  // namespace rehearse
