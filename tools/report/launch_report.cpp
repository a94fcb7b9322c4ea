#include "tools/report/launch_report.hpp"

#include <fmt/format.h>

#include "tools/io/document/document_writer.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

Json leftovers_json(const std::vector<Leftover>& leftovers) {
  Json list = Json::array();
  for (const Leftover& its : leftovers)
    list.push_back({{"setting", its.setting}, {"line", line_of(its.at)}});
  return list;
}

/// As labels and texts.
std::vector<std::pair<std::string, std::string>> import_notes(const Imported& job) {
  std::vector<std::pair<std::string, std::string>> notes;
  for (const std::string& guess : job.assumed) notes.emplace_back("Assumed", guess + ".");
  std::vector<std::string> names;
  for (const Leftover& its : job.unmapped)
    names.push_back(fmt::format("{} (line {})", its.setting, line_of(its.at)));
  if (!names.empty())
    notes.emplace_back("Unmapped",
                       fmt::format("These may change speed or memory, and are left out: {}.",
                                   fmt::join(names, ", ")));
  names.clear();
  for (const Leftover& its : job.ignored) {
    if (std::ranges::count(names, its.setting) == 0) names.push_back(its.setting);
  }
  if (!names.empty())
    notes.emplace_back("Ignored", fmt::format("These affect neither speed nor memory: {}.",
                                              fmt::join(names, ", ")));
  return notes;
}

}  // namespace

Json export_json(const Export& exported) {
  Json refusals = Json::array();
  for (const Diagnostic& its : exported.refusals)
    refusals.push_back({{"line", line_of(its.at)}, {"message", its.message}, {"fix", its.help}});
  return {{"schema_version", kSchemaVersion},
          {"software", exported.software},
          {"file_name", exported.file_name},
          {"text", exported.refusals.empty() ? Json(exported.text) : Json()},
          {"notes", exported.notes},
          {"missed_limits", exported.missed_limits},
          {"result", exported.plan ? result_json(*exported.plan) : Json()},
          {"refusals", refusals},
          {"nearest", exported.nearest ? result_json(*exported.nearest) : Json()}};
}

std::string export_remarks(const Export& exported, TextStyle style) {
  std::string text;
  Page page(style);
  page.begin(Section::warnings);
  for (const Diagnostic& refusal : exported.refusals) {
    if (style.blocks) {
      page.item("Refused",
                fmt::format("{}. {}.", capitalised(refusal.message), capitalised(refusal.help)));
    } else {
      text += render(refusal) + "\n";
    }
  }
  page.begin(Section::notes);
  for (const std::string& note : exported.notes) page.item("Note", note);
  page.begin(Section::warnings);
  for (const std::string& miss : exported.missed_limits) page.item("Warning", miss);
  if (exported.refusals.empty() && !exported.plan->memory.fits())
    page.item("Too big", "This job would run out of memory. " + shortfall_sentence(*exported.plan) +
                             " `rehearse simulate` says what would fit.");
  if (exported.refusals.empty() && exported.plan->memory.fit() == Fit::tight)
    page.item("Memory", fit_sentence(*exported.plan));
  if (!exported.nearest) return text + std::move(page).text();
  const Result& nearest = *exported.nearest;
  page.begin(Section::shell);
  page.item("Nearest", fmt::format("{}: {}. It takes {}. To export that, add:",
                                   hardware_phrase(*nearest.job.cluster),
                                   strategy_phrase(nearest.job), outcome_phrase(nearest)));
  std::vector<std::string> lines;
  for (const std::string& setting : exported.nearest_settings)
    lines.push_back("  --set " + single_quoted(setting));
  page.drawing(lines);
  return text + std::move(page).text();
}

Json import_json(const Imported& job) {
  return {{"schema_version", kSchemaVersion},
          {"format", job.format},
          {"scenario", job.scenario},
          {"assumptions", job.assumed},
          {"unmapped", leftovers_json(job.unmapped)},
          {"ignored", leftovers_json(job.ignored)}};
}

std::string import_text(const Imported& job) {
  std::string text = comment_lines(fmt::format(
      "Imported from {}. {}", job.format,
      job.scenario.contains("workload") ? "`rehearse explain` says how well it is configured."
                                        : "`rehearse draw` shows it, and with a `workload`, "
                                          "`rehearse explain` says what limits it."));
  for (const auto& [label, note] : import_notes(job))
    text += comment_lines(fmt::format("{}: {}", label, note));
  return text + yaml_text(job.scenario);
}

std::string import_remarks(const Imported& job) {
  Page page({});
  for (const auto& [label, note] : import_notes(job)) {
    if (label != "Ignored") page.item(label, note);
  }
  return std::move(page).text();
}

}  // namespace rehearse
