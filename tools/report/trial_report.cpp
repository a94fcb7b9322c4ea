#include "tools/report/trial_report.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {

Json trial_cost_json(const TrialCost& cost) {
  return {{"time", cost.time.count()}, {"cost", cost.cost ? Json(cost.cost->count()) : Json()}};
}

std::string trial_cost_phrase(const TrialCost& cost) {
  return "about " + time_text(cost.time, 2) +
         (cost.cost ? " and " + money_text(*cost.cost, 2) : "");
}

std::vector<std::string> question_words(const std::string& command,
                                        const QuestionArguments& arguments) {
  std::vector<std::string> words{"rehearse " + command};
  for (const auto& [flag, value] : arguments)
    words.push_back((flag.empty() ? "" : flag + " ") + shell_word(value));
  return words;
}

Json trial_json(const TrialRun& trial) {
  Json document{{"schema_version", kSchemaVersion},
                {"plans", Json::array()},
                {"files", Json::array()},
                {"needs", trial.files.needs},
                {"caveats", trial.caveats},
                {"refusal", trial.refusal.empty() ? Json() : Json(trial.refusal)}};
  for (const Result& plan : trial.plans) document["plans"].push_back(result_json(plan));
  for (const auto& [name, text] : trial.files.texts) document["files"].push_back(name);
  document.update(trial_cost_json(trial.cost));
  return document;
}

std::string trial_text(const TrialRun& trial, const std::string& folder, TextStyle style) {
  Page page(style, 11);
  if (trial.plans.empty()) {
    page.item("No trial", trial.refusal);
    return std::move(page).text();
  }
  const Result& first = trial.plans.front();
  const Result& whole = trial.whole_plans.front();
  const auto path = [&](const char* name) {
    return shell_word(std::filesystem::path(folder) / name);
  };
  page.begin(Section::question);
  page.paragraph(workload_sentence(*whole.job.workload, whole.facts));
  page.blank_line();
  page.begin(Section::details);
  page.item("Trial",
            fmt::format("{} in {}, on {}: {}, with start-up.",
                        plural(std::ssize(trial.plans), "plan"), title_of(*trial_target(first)),
                        hardware_phrase(*first.job.cluster), trial_cost_phrase(trial.cost)));
  if (whole.whole_run && whole.time_in_all() < trial.cost.time)
    page.item("", fmt::format("The run itself takes only {}, so you may as well start that.",
                              time_text(whole.time_in_all(), 2)));
  for (std::size_t place = 0; place < trial.plans.size(); ++place) {
    const Result& plan = trial.plans[place];
    const bool is_tight = trial.whole_plans[place].memory.fit() == Fit::tight;
    page.item(fmt::format("  Plan {}", place + 1),
              fmt::format("{}{}: {} a step, {}.{}", capitalised(strategy_phrase(plan.job)),
                          plan.job.stack.framework == first.job.stack.framework
                              ? ""
                              : ", with " + framework_of(plan.job).title,
                          time_text(plan.step_time), memory_text(plan.memory.held()),
                          place == 0 ? " It is the recommended one."
                          : is_tight ? " It is faster, and may not fit."
                                     : ""));
  }
  page.blank_line();
  const std::string script =
      path("run.sh") + (trial.files.argument.empty() ? "" : " " + trial.files.argument);
  const bool has_one_node = node_count(*first.job.cluster) == 1;
  page.command("Run", {(has_one_node ? "bash " : "sbatch ") + script});
  page.item("  or",
            fmt::format("{}{}.", has_one_node ? "with `sbatch`" : "with `bash` on every node",
                        trial.files.texts.contains("task.yaml")
                            ? ", or with `sky launch -c trial " + path("task.yaml") + "`"
                            : ""));
  std::vector<std::string> again = question_words("advise", trial.arguments);
  if (const std::string results = "--measured " + path("results.jsonl");
      std::ranges::count(again, results) == 0)
    again.push_back(results);
  page.begin(Section::shell);
  page.command("Then", again);
  page.begin(Section::details);
  for (const std::string& need : trial.files.needs)
    page.item(&need == &trial.files.needs.front() ? "Needs" : "", need);
  for (const std::string& caveat : trial.caveats)
    page.item(&caveat == &trial.caveats.front() ? "Limits" : "", caveat);
  return std::move(page).text();
}

}  // namespace rehearse
