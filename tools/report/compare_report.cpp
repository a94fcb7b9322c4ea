#include "tools/report/compare_report.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/buying_report.hpp"

namespace rehearse {
namespace {

std::string winner_sentence(const WhatIf& comparison) {
  const Option& winner = comparison.options[*comparison.winner];
  if (!comparison.runner_up)
    return fmt::format("`{}` is the only option that fits.", winner.name());
  const Option& other = comparison.options[*comparison.runner_up];
  const double slower = 1 + comparison.gap->total / winner.result->step_time;
  std::string text = fmt::format(
      fmt::runtime(comparison.tie ? "`{0}` and `{1}` are too close to call: the second is {2}"
                                  : "`{0}`. The next, `{1}`, is {2}"),
      winner.name(), other.name(),
      slower == 1 ? "as fast" : ratio_phrase(slower, "slower", "faster"));
  const auto& price = winner.result->price;
  if (price && *price > DollarsPerSecond{} && other.result->price > DollarsPerSecond{}) {
    const bool are_runs =
        comparison.same_work && winner.result->whole_run && other.result->whole_run;
    const double dearer = are_runs ? *other.result->whole_cost() / *winner.result->whole_cost()
                                   : slower * (*other.result->price / *price);
    if (dearer != 1) text += " and " + ratio_phrase(dearer, "more expensive", "cheaper");
  }
  return text +
         (comparison.same_work ? "." : fmt::format(", for each {}.", name_of(comparison.unit)));
}

void add_gap(Page& page, const WhatIf& comparison) {
  const Gap& gap = *comparison.gap;
  if (gap.total < 0.002 * comparison.options[*comparison.winner].result->step_time) return;
  const Option& other = comparison.options[*comparison.runner_up];
  page.item("Why", fmt::format("`{}` is held back by {}.", other.name(),
                               limit_phrase(gap.behind, *other.result)));
  page.begin(Section::flips);
  for (const Flip& flip : comparison.flips.found)
    page.item(&flip == &comparison.flips.found.front() ? "Flips" : "",
              flip_sentence(flip, comparison));
  page.begin(Section::details);
  page.blank_line();
  auto categories = all_of<TimeCategory>();
  std::ranges::stable_sort(categories, std::greater<>(),
                           [&](TimeCategory category) { return gap.saved[category]; });
  std::vector<Page::Row> rows{{comparison.same_work ? "What the winner saves per step"
                                                    : "Saved on the work of the winner's step",
                               "", ""}};
  Seconds rest = gap.total;
  for (const TimeCategory category : categories) {
    const Seconds saved = gap.saved[category];
    if (std::abs(saved / gap.saved[categories.front()]) < 0.01) continue;
    rows.push_back({fmt::format("  {}", category_phrase(category)), time_text(saved),
                    bar(saved / gap.saved[categories.front()], 24)});
    rest -= saved;
  }
  if (std::abs(rest / gap.total) > 0.001) rows.push_back({"  all else", time_text(rest)});
  rows.push_back({"  the gap", time_text(gap.total)});
  page.table(rows, "lrl");
}

void add_curve(Page& page, const WhatIf& comparison) {
  double fastest = 0;
  for (const Option& option : comparison.options)
    fastest = std::max(fastest, option.works() ? option.result->samples_per_second() : 0);
  for (const std::vector<const Option*>& series : series_of(comparison)) {
    const Result& first = *series.front()->result;
    const bool scales =
        device_count(*first.job.cluster) != device_count(*series.back()->result->job.cluster);
    page.blank_line();
    if (!series.front()->variant.series.empty()) page.paragraph(series.front()->variant.series);
    std::vector<Page::Row> rows{
        {comparison.curve->key, "samples/s", "speed-up", scales ? "of linear" : "", ""}};
    for (const Option* point : series) {
      const Result& result = *point->result;
      const double speed_up = result.samples_per_second() / first.samples_per_second();
      rows.push_back(
          {fmt::format("{} {}", number_text(*point->variant.position, 6), comparison.curve->unit),
           number_text(result.samples_per_second()), number_text(speed_up),
           scales ? percent_text(speed_up * device_count(*first.job.cluster) /
                                 device_count(*result.job.cluster))
                  : "",
           bar(result.samples_per_second() / fastest, 24)});
    }
    page.table(rows, "~rrrl");
  }
}

void add_scattered(Page& page, const WhatIf& comparison) {
  std::vector<std::string> times;
  for (std::size_t index = 0; index < comparison.scattered.size(); ++index) {
    const std::optional<Seconds> time = comparison.scattered[index];
    if (!time) continue;
    const double ratio = *time / comparison.options[index].result->step_time;
    times.push_back(fmt::format("{} on {} ({})", time_text(*time), letter_for(index),
                                ratio < 1.005 ? "as fast" : ratio_phrase(ratio, "slower", "")));
  }
  if (!times.empty())
    page.item(
        "Note",
        fmt::format(
            "That is with ranks packed by leaf. On scattered nodes, the same plans' steps take {}.",
            fmt::join(times, ", ")));
}

void add_plans(Page& page, const WhatIf& comparison) {
  for (std::size_t index = 0; index < comparison.options.size(); ++index) {
    const Option& option = comparison.options[index];
    std::string text = option.name() + ": ";
    if (option.result) {
      text += fmt::format("{}; {}, in {}.", hardware_phrase(*option.result->job.cluster),
                          strategy_phrase(option.result->job), software_title(*option.result));
      if (!option.works()) text += " " + shortfall_sentence(*option.result);
    } else {
      text += option.obstacle->message + ".";
    }
    page.item(letter_for(index), text);
  }
}

/// Without the key that all names start with, which leaves a table more room.
std::vector<std::string> short_names(const std::vector<Option>& options) {
  const std::string& first = options.front().name();
  const std::string key = first.substr(0, first.find('=') + 1);
  const bool shared =
      std::ranges::all_of(options, [&](const Option& its) { return its.name().starts_with(key); });
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const Option& option : options)
    names.push_back(option.name().substr(shared ? key.size() : 0));
  return names;
}

}  // namespace

std::string flip_sentence(const Flip& flip, const WhatIf& comparison) {
  const std::string& winner = comparison.options[*comparison.winner].name();
  const std::string& other = comparison.options[*comparison.runner_up].name();
  const std::string where =
      fmt::format("{} {} {}", flip.upward ? "above" : "below", flip.holds, flip.noun);
  const std::string scope = flip.changed.size() == 2 ? "" : " in `" + flip.changed.front() + "`";
  if (flip.only_ties)
    return fmt::format("The two tie {}{} (`{}={}`).", where, scope, flip.key, flip.flips);
  return fmt::format("`{}` draws ahead of `{}` {}{} (`{}={}`).", other, winner, where, scope,
                     flip.key, flip.flips);
}

std::vector<std::vector<const Option*>> series_of(const WhatIf& comparison) {
  std::vector<std::vector<const Option*>> all;
  for (const Option& option : comparison.options) {
    if (!option.variant.position || !option.works()) continue;
    auto series = std::ranges::find(all, option.variant.series,
                                    [](const auto& its) { return its.front()->variant.series; });
    if (series == all.end()) series = all.emplace(series);
    series->push_back(&option);
  }
  for (auto& series : all)
    std::ranges::sort(series, {}, [](const Option* point) { return *point->variant.position; });
  return all;
}

Json comparison_json(const WhatIf& comparison) {
  const auto name = [&](std::optional<std::size_t> index) {
    return index ? Json(comparison.options[*index].name()) : Json();
  };
  Json options = Json::array();
  for (const Option& option : comparison.options) options.push_back(option_json(option));
  for (std::size_t index = 0; index < comparison.scattered.size(); ++index) {
    if (const auto time = comparison.scattered[index])
      options[index]["scattered_step_time"] = time->count();
  }
  Json because = Json::object();
  for (const TimeCategory category : all_of<TimeCategory>()) {
    if (comparison.gap)
      because[std::string(name_of(category))] = comparison.gap->saved[category].count();
  }
  Json tried = Json::array();
  for (const Flips::Range& its : comparison.flips.tried)
    tried.push_back({{"key", its.key}, {"noun", its.noun}, {"from", its.from}, {"to", its.to}});
  Json flips = Json::array();
  for (const Flip& flip : comparison.flips.found) {
    flips.push_back({{"key", flip.key},
                     {"holds", flip.holds},
                     {"flips", flip.flips},
                     {"to", flip.only_ties ? Json() : name(comparison.runner_up)},
                     {"changed", flip.changed},
                     {"text", flip_sentence(flip, comparison)}});
  }
  return {{"schema_version", kSchemaVersion},
          {"options", options},
          {"winner", name(comparison.winner)},
          {"runner_up", name(comparison.runner_up)},
          {"winner_as_given", name(comparison.winner_as_given)},
          {"tie", comparison.tie},
          {"same_work", comparison.same_work},
          {"compared_by", name_of(comparison.unit)},
          {"because", because},
          {"bottleneck", comparison.gap
                             ? bottleneck_json(comparison.gap->behind,
                                               *comparison.options[*comparison.runner_up].result)
                             : Json()},
          {"flips", flips},
          {"tried", tried},
          {"buying", comparison.buying ? buying_json(comparison) : Json()}};
}

std::string comparison_text(const WhatIf& comparison, TextStyle style) {
  Page page(style);
  std::vector<const Option*> options;
  std::vector<std::string> works;
  for (const Option& option : comparison.options) {
    options.push_back(&option);
    const std::string work = workload_sentence(*option.variant.scenario.workload,
                                               facts_of(*option.variant.scenario.workload));
    if (std::ranges::count(works, work) == 0) works.push_back(work);
  }
  page.begin(Section::question);
  if (!comparison.same_work)
    page.paragraph(fmt::format("These options do different work, and are compared for each {}:",
                               name_of(comparison.unit)));
  for (const std::string& work : works) page.paragraph(work);
  page.blank_line();
  page.begin(Section::table);
  add_options(page, options, short_names(comparison.options), comparison.same_work);
  page.blank_line();
  if (comparison.buying) add_buying(page, comparison, short_names(comparison.options));
  page.begin(Section::verdict);
  page.item(comparison.tie      ? "Tie"
            : comparison.buying ? "Fastest"
                                : "Winner",
            comparison.winner ? winner_sentence(comparison) : "None fits.");
  page.begin(Section::notes);
  if (comparison.winner_as_given) {
    page.item("Note",
              fmt::format("That is with each at its best strategy. With the open keys at their "
                          "defaults, `{}` wins clearly; `--as-given` shows it.",
                          comparison.options[*comparison.winner_as_given].name()));
  }
  add_scattered(page, comparison);
  if (comparison.gap && !comparison.buying) add_gap(page, comparison);
  page.begin(Section::details);
  if (comparison.curve) add_curve(page, comparison);
  page.blank_line();
  add_plans(page, comparison);
  if (comparison.winner)
    add_assumptions(page, comparison.options[*comparison.winner].result->notes.assumptions());
  return std::move(page).text();
}

}  // namespace rehearse
