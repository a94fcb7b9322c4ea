#include "tools/report/html/choices.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/change_report.hpp"
#include "tools/report/html/figures.hpp"

namespace rehearse {
namespace {

Json plan_choice(const AdviceOnScenario& answer, const Result& plan, const std::string& merit) {
  const Advice& advice = answer.advice;
  const bool is_recommended = &plan == advice.recommended();
  const std::vector<Named> alone{{"", &plan}};
  Json figures = Json::array();
  for (const Json& its : {phases_figure(plan), time_figure(alone), memory_figure(alone)}) {
    if (!its.is_null()) figures.push_back(its);
  }
  const auto cost = plan.cost_in_all();
  const int digits = advice.chose_hardware() ? 2 : 3;
  std::string needs = advice.chose_hardware() ? needs_cell(plan, advice) : "";
  if (plan.memory.fit() == Fit::tight)
    needs += needs.empty() ? "tight on memory" : ", tight on memory";
  return {
      {"name", plan_name(plan)},
      {"merit", merit},
      {"what",
       advice.chose_hardware() ? hardware_cell(*plan.job.cluster) : strategy_cell(plan.job)},
      {"where", advice.chose_hardware() ? provider_title(*plan.job.cluster) : software_title(plan)},
      {"time", time_text(plan.time_in_all(), digits) + (plan.whole_run ? "" : " a step")},
      {"cost", !cost            ? ""
               : plan.whole_run ? money_text(*cost, digits)
                                : money_text(*cost * 1000, digits) + " for 1,000"},
      {"needs", needs},
      {"summary", summary_of(plan)},
      {"text", is_recommended ? Json() : blocks_in(other_plan_text(answer, plan, kAsBlocks))},
      {"figures", figures},
      {"runs_with", plan.runs_with},
      {"scenario", write_scenario(plan.job)}};
}

/// Those without a merit are only points on the chart.
Json plan_choices(const AdviceOnScenario& answer) {
  const Advice& advice = answer.advice;
  Json plans = Json::array();
  if (advice.plans.empty()) return plans;
  const auto add = [&](const Result& plan, const std::string& merit) {
    const auto known = std::ranges::find(plans, Json(plan_name(plan)),
                                         [](const Json& its) { return its["name"]; });
    if (known == plans.end()) return plans.push_back(plan_choice(answer, plan, merit));
    if (!merit.empty()) (*known)["merit"] = (*known)["merit"].get<std::string>() + " · " + merit;
  };
  add(advice.plans.front(), "Recommended");
  for (const Alternative& other : advice.alternatives) add(other.plan, merit_phrase(other));
  for (const Result& plan : advice.frontier) add(plan, "");
  return plans;
}

template <class Entry>
Json entry_choice(const Entry& entry, const std::string& group, const std::string& note) {
  const Provenance& its = entry.provenance;
  return {{"name", entry.name},
          {"title", its.title.empty() ? entry.name : its.title},
          {"group", group.empty() ? "Others" : group},
          {"note", note},
          {"aliases", its.aliases}};
}

Json model_choice(const Model& model) {
  Json choice = entry_choice(model, model.provenance.maker, "");
  choice["has_tokens"] = predicts_tokens(model);
  choice["takes_adapters"] = model.layer_stack != nullptr;
  const Count positions = model.layer_stack ? model.layer_stack->stack.max_positions : 0;
  const bool has_encoder = std::holds_alternative<EncoderDecoder>(model.shape);
  choice["longest"] = positions > 0 ? positions : has_encoder ? model.usual_seq_len.value_or(0) : 0;
  return choice;
}

Json catalog_choices(const Catalog& catalog) {
  Json all{{"providers", Json::object()}};
  for (const Model& model : catalog.models.entries()) all["models"].push_back(model_choice(model));
  for (const Accelerator& its : catalog.accelerators.entries()) {
    Json choice = entry_choice(its, its.provenance.maker,
                               its.memory > Bytes{} ? memory_text(its.memory) : "");
    choice["kind"] = name_of(its.kind);
    all["accelerators"].push_back(choice);
  }
  for (const Machine& its : catalog.machines.entries()) {
    if (its.retired || !its.accelerator) continue;
    const std::string provider = provider_title(its.provider);
    if (!provider.empty()) all["providers"][its.provider] = provider;
    Json choice =
        entry_choice(its, provider.empty() ? its.accelerator->provenance.maker : provider,
                     fmt::format("{} x {}", its.devices, its.accelerator->provenance.title));
    // Its reducers are Google's machines, and so are Vertex AI's.
    choice.update(
        {{"devices", its.devices}, {"takes_servers", provider.empty() || its.provider == "gcp"}});
    all["machines"].push_back(choice);
  }
  for (const TpuSlice& its : catalog.tpu_slices.entries()) {
    Json choice = entry_choice(
        its, provider_title(its.provider) + " TPUs",
        fmt::format("{} x {}", product_of(its.topology), its.accelerator.provenance.title));
    choice.update({{"accelerator", its.accelerator.name},
                   {"topology", fmt::to_string(fmt::join(its.topology, "x"))}});
    all["slices"].push_back(choice);
  }
  return all;
}

Json lesson_control(const Lesson& lesson) {
  if (lesson.flip.empty()) return {};
  const std::string key = lesson.flip.substr(0, lesson.flip.find('='));
  Json setups = Json::array();
  for (const Lesson::Setup& its : lesson.setups) setups.push_back({its.setting, its.label});
  return {{"label", lesson.control_label.empty() ? key_phrase(key) : lesson.control_label},
          {"setups", setups},
          {"flip", change_phrase({lesson.flip})}};
}

}  // namespace

Json choices_in(const Answer& answer) {
  if (const auto* its = std::get_if<AdviceOnScenario>(&answer)) return plan_choices(*its);
  if (const auto* its = std::get_if<CatalogListing>(&answer))
    return catalog_choices(its->environment->catalog);
  if (const auto* its = std::get_if<LessonRun>(&answer)) return lesson_control(its->lesson);
  if (const auto* its = std::get_if<TrialRun>(&answer)) return its->files.texts;
  return {};
}

}  // namespace rehearse
