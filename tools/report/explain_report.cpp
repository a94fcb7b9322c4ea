#include "tools/report/explain_report.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/diagnosis_report.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMostHelpsShown = 8;

bool helps(const Sensitivity& sensitivity) {
  return sensitivity.gain >= kLeastGain && sensitivity.fits && sensitivity.supported;
}

std::string gain_text(const Sensitivity& sensitivity) {
  if (!sensitivity.fits && sensitivity.gain >= kLeastGain) return "would not fit safely";
  if (sensitivity.gain <= -kLeastGain)
    return ratio_phrase(1 - sensitivity.gain, "slower", "faster");
  return "no change";
}

const Sensitivity* limiting_pair(const Explanation& explanation) {
  const auto found = std::ranges::find_if(explanation.sensitivities, [](const Sensitivity& its) {
    return its.second_resource.has_value();
  });
  return found == explanation.sensitivities.end() ? nullptr : &*found;
}

std::string pair_sentence(const Sensitivity& pair, const Job& job) {
  const std::map<Limit, std::string_view> nouns{
      {Limit::nic, "the workers' NICs"},
      {Limit::servers,
       job.strategy.sync == Sync::reduction_server ? "the reducers" : "the parameter servers"},
      {Limit::uplinks, "the leaf uplinks"},
      {Limit::host_link, "the links to the host"},
      {Limit::interconnect, "the links between devices"},
      {Limit::host_cores, "the host's cores"},
      {Limit::storage, "the storage"}};
  return fmt::format(
      "Both {} and {} are saturated. Doubling either alone gains little; doubling both saves {}.",
      nouns.at(*pair.resource), nouns.at(*pair.second_resource), percent_text(pair.gain));
}

std::string bottleneck_sentence(const Explanation& explanation) {
  const Bottleneck& bottleneck = explanation.bottleneck;
  const Result& result = explanation.result;
  const bool is_fault = bottleneck.limit == Limit::straggler ||
                        bottleneck.limit == Limit::degraded_link ||
                        bottleneck.limit == Limit::uneven_stages;
  std::string text = fmt::format(
      "It is limited by {}. {} {} of the step, or {}.", limit_phrase(bottleneck, result),
      is_fault ? "That costs"
               : fmt::format("It shows as {}:", category_phrase(bottleneck.category)),
      percent_text(bottleneck.time / result.step_time), time_text(bottleneck.time, 2));
  if (!is_fault && bottleneck.category != TimeCategory::compute &&
      result.breakdown[TimeCategory::compute] > bottleneck.time) {
    text += fmt::format(" That is the largest loss; the work itself takes {}.",
                        percent_text(result.breakdown[TimeCategory::compute] / result.step_time));
  }
  if (const Sensitivity* pair = limiting_pair(explanation))
    text += " " + pair_sentence(*pair, result.job);
  return text;
}

void add_estimates(Page& page, const Explanation& explanation) {
  for (const Estimate& estimate : explanation.estimates) {
    const Seconds simulated = explanation.result.breakdown[estimate.category];
    const std::string outcome =
        estimate.category == TimeCategory::compute
            ? fmt::format("Real kernels reach {} of that rate, and take {}",
                          percent_text(estimate.time / simulated), time_text(simulated))
            : "The device waits for " + time_text(simulated);
    page.item(
        &estimate == &explanation.estimates.front() ? "Numbers" : "",
        fmt::format("{}: {}, which takes {}. {}.", capitalised(category_phrase(estimate.category)),
                    estimate.formula, time_text(estimate.time), outcome));
  }
}

std::string takeaway(const Explanation& explanation) {
  if (!explanation.result.memory.fits()) {
    return explanation.remedies.empty() ? "Memory comes first, and no small change makes it fit; "
                                          "`rehearse advise` searches further."
                                        : fmt::format("Memory comes first: `{}` makes it fit.",
                                                      explanation.remedies.front().change.text());
  }
  std::vector<std::string> sentences;
  for (const bool of_hardware : {false, true}) {
    const auto best =
        std::ranges::find_if(explanation.sensitivities, [&](const Sensitivity& sensitivity) {
          return sensitivity.resource.has_value() == of_hardware && !sensitivity.changes_training &&
                 helps(sensitivity);
        });
    if (best == explanation.sensitivities.end()) {
      sentences.emplace_back(of_hardware ? "No one resource helps."
                                         : "No nearby strategy that fits is faster.");
    } else {
      sentences.push_back(
          fmt::format(fmt::runtime(of_hardware ? "Of the hardware, {} saves most: {}."
                                               : "On this hardware, `{}` saves {}."),
                      best->change, percent_text(best->gain)));
    }
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

void add_sensitivities(Page& page, const Explanation& explanation) {
  std::vector<Page::Row> rows{{"What would help", "step", "saves", ""}};
  std::vector<std::string> useless;
  const Sensitivity* pair = limiting_pair(explanation);
  for (const Sensitivity& sensitivity : explanation.sensitivities) {
    const bool is_half_of_pair =
        pair != nullptr && &sensitivity != pair &&
        (sensitivity.resource == pair->resource || sensitivity.resource == pair->second_resource);
    if (!sensitivity.supported || is_half_of_pair) continue;
    if (!helps(sensitivity)) {
      useless.push_back(fmt::format("{} ({})", sensitivity.change, gain_text(sensitivity)));
    } else if (rows.size() <= kMostHelpsShown) {
      rows.push_back({"  " + sensitivity.change +
                          (sensitivity.changes_training ? " (changes the training)" : ""),
                      sensitivity.changes_training
                          ? "-"
                          : time_text(explanation.result.step_time * (1 - sensitivity.gain)),
                      percent_text(sensitivity.gain), bar(sensitivity.gain, 16)});
    }
  }
  if (rows.size() > 1) page.table(rows, "~rrl");
  if (!useless.empty()) page.item("No help", fmt::format("{}.", fmt::join(useless, "; ")));
  page.blank_line();
}

bool has_suspects(const Explanation& explanation) {
  return explanation.gap && !explanation.gap->suspects.empty();
}

std::string gap_takeaway(const Diagnosis& gap) {
  return fmt::format("First find the {} of a step that the simulation does not explain.",
                     time_text(gap.suspects.front().time, 2));
}

}  // namespace

Json bottleneck_json(const Bottleneck& bottleneck, const Result& result) {
  return {{"limit", name_of(bottleneck.limit)},
          {"cause", name_of(bottleneck.category)},
          {"time", bottleneck.time.count()},
          {"reason", limit_phrase(bottleneck, result)}};
}

Json explanation_json(const Explanation& explanation) {
  const Result& result = explanation.result;
  Json estimates = Json::array();
  for (const Estimate& estimate : explanation.estimates) {
    estimates.push_back({{"cause", name_of(estimate.category)},
                         {"formula", estimate.formula},
                         {"time", estimate.time.count()},
                         {"simulated", result.breakdown[estimate.category].count()}});
  }
  std::array<Json, 2> sensitivities{Json::array(), Json::array()};
  for (const Sensitivity& sensitivity : explanation.sensitivities) {
    sensitivities[helps(sensitivity) ? 1 : 0].push_back(
        {{"change", sensitivity.change},
         {"resource", sensitivity.resource ? Json(name_of(*sensitivity.resource)) : Json()},
         {"second_resource",
          sensitivity.second_resource ? Json(name_of(*sensitivity.second_resource)) : Json()},
         {"gain", sensitivity.gain},
         {"fits", sensitivity.fits},
         {"changes_training", sensitivity.changes_training},
         {"supported", sensitivity.supported}});
  }
  Json document = result_json(result);
  document.update({{"bottleneck", bottleneck_json(explanation.bottleneck, result)},
                   {"estimates", estimates},
                   {"would_help", sensitivities[1]},
                   {"would_not_help", sensitivities[0]},
                   {"takeaway", has_suspects(explanation) ? gap_takeaway(*explanation.gap)
                                                          : takeaway(explanation)},
                   {"suspects", explanation.gap ? suspects_json(*explanation.gap) : Json::array()},
                   {"remedies", remedies_json(explanation.remedies)}});
  return document;
}

std::string explanation_text(const Explanation& explanation, TextStyle style) {
  const Result& result = explanation.result;
  Page page(style);
  page.paragraph(workload_sentence(*result.job.workload, result.facts));
  page.blank_line();
  page.item("Question", fmt::format("Why does a step take {} on {}? The plan is {}, in {}.",
                                    ranged_time(result.step_time, result.range),
                                    hardware_phrase(*result.job.cluster),
                                    strategy_phrase(result.job), software_title(result)));
  if (!result.memory.fits()) {
    page.item("Too big", "Before all else, it does not fit. " + shortfall_sentence(result));
    add_remedies(page, explanation.remedies);
  }
  if (result.memory.fit() == Fit::tight) page.item("Memory", fit_sentence(result));
  if (explanation.gap) page.item("Measured", gap_sentence(*explanation.gap));
  if (has_suspects(explanation)) {
    page.blank_line();
    add_suspects(page, *explanation.gap);
    page.paragraph(result.is_measured ? "The rest of this page stretches the simulation to the "
                                        "measured time. That is no evidence of where the time goes."
                                      : "The rest of this page explains the predicted step.");
    page.blank_line();
  }
  page.item("Answer", bottleneck_sentence(explanation));
  add_estimates(page, explanation);
  page.item("Takeaway",
            has_suspects(explanation) ? gap_takeaway(*explanation.gap) : takeaway(explanation));
  page.blank_line();
  add_sensitivities(page, explanation);
  add_time_table(page, result);
  page.blank_line();
  if (result.trace) add_timeline(page, *result.trace);
  if (!result.transfers.empty()) {
    add_transfer_table(page, result);
    page.blank_line();
  }
  add_memory_table(page, result);
  page.blank_line();
  add_warnings(page, result);
  page.item(
      "Counted",
      "Peaks are without sparsity. FLOPs are those of the forward and backward matmuls, with half "
      "of causal attention and no recomputation. Bandwidths are one way, after protocol overhead.");
  add_assumptions(page, result.notes.assumptions());
  return std::move(page).text();
}

}  // namespace rehearse
