#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/interop/launch/export_builder.hpp"
#include "tools/interop/trainer_settings.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/buying_report.hpp"
#include "tools/report/change_report.hpp"
#include "tools/report/result_report.hpp"
#include "tools/report/trial_report.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kScreenLines = 30;
constexpr std::size_t kLabelRoom = 13;

std::string gain_phrase(const Suggestion& suggestion, const Result& plan) {
  const Result& then = suggestion.result;
  const std::string provider = provider_title(*then.job.cluster);
  const bool moves = provider != provider_title(*plan.job.cluster) && !then.job.cluster->platform;
  if (!moves && hardware_cell(*then.job.cluster) == hardware_cell(*plan.job.cluster))
    return fmt::format("would cut the {} by about {}", name_of(suggestion.saves),
                       percent_text(suggestion.gain));
  // On other hardware, a share would be credited to the wrong cause.
  return fmt::format("would give {}{}: {}{}{}", hardware_cell(*then.job.cluster),
                     moves ? " at " + provider : "", time_text(then.time_in_all(), 2),
                     then.whole_run ? "" : " a step",
                     then.whole_cost() ? " for " + money_text(*then.whole_cost(), 2) : "");
}

/// The recommended plan, with as many of its alternatives and suggestions as there is room for.
class FirstScreen {
 public:
  FirstScreen(const AdviceOnScenario& answer, Page& page)
      : answer_(answer), advice_(answer.advice), page_(page) {}

  void add_plan(const Result& plan) {
    page_.begin(Section::headline);
    page_.item("Recommended", hardware_phrase(*plan.job.cluster));
    page_.begin(Section::notes);
    page_.item("  Software", software_sentence(plan));
    page_.begin(Section::headline);
    page_.item("  Strategy", capitalised(strategy_phrase(plan.job)));
    page_.begin(Section::notes);
    if (const auto settings = trainer_settings(plan); !settings.empty())
      page_.item("  Trainer", fmt::to_string(fmt::join(settings, ", ")));
    page_.begin(Section::headline);
    page_.item("  Time", ranged_time(plan.time_in_all(), plan.range) +
                             (!plan.whole_run              ? " per step"
                              : trains(*plan.job.workload) ? ", with start-up and checkpoints"
                                                           : ", with start-up") +
                             (plan.is_measured ? ", from a measured step" : ""));
    if (plan.price || !plan.purchase) page_.item("  Cost", cost_sentence(plan));
    page_.begin(Section::notes);
    if (plan.purchase) page_.item("  Buying", purchase_sentence(*plan.purchase));
    page_.begin(plan.memory.fit() == Fit::safe ? Section::headline : Section::warnings);
    page_.item("  Memory", fit_sentence(plan));
    page_.begin(Section::shell);
    const auto add_export = [&](std::string_view label, std::string_view target) {
      page_.command(label, command("export", {fmt::format("--to {}", target)}));
    };
    if (const auto target = best_target(plan)) add_export("  Launch", name_of(*target));
    // A job spec only starts an image, which has to hold the program.
    if (best_target(plan) == Target::vertex && plan.runs_with.size() > 1 &&
        plan.runs_with[1] != name_of(Target::slurm))
      add_export("  Program", plan.runs_with[1]);
  }

  void add_alternatives(std::size_t most) {
    const bool with_hardware = advice_.chose_hardware();
    const bool has_length = advice_.scenario.workload->length.has_value();
    std::vector<Page::Row> rows{{"", with_hardware ? "Hardware" : "Software",
                                 with_hardware ? "Provider" : "Strategy",
                                 has_length ? "Time" : "Step", has_length ? "Cost" : "1k steps",
                                 with_hardware ? "" : "Memory"}};
    for (const Alternative& other : advice_.alternatives) {
      if (rows.size() <= most || other.merit <= Merit::fewer_nodes) rows.push_back(row_of(other));
      if (with_hardware && !rows.back().back().empty()) rows.front().back() = "Needs";
    }
    if (rows.size() == 1) return;
    if (with_hardware && !Page::has_room_for(rows)) {
      for (Page::Row& row : rows) row[2].clear();
    }
    page_.blank_line();
    page_.begin(Section::table);
    page_.table(rows, with_hardware ? "l~~rr~" : "l~~rrr");
  }

  void add_risks(const Result& plan) {
    page_.begin(Section::warnings);
    const Limits& limits = advice_.scenario.limits;
    if (deadline_at_risk(plan, limits))
      page_.item("At risk", fmt::format("The deadline of {} is at risk: the run may take {}.",
                                        time_text(*limits.deadline),
                                        time_text(plan.range.high(plan.time_in_all()), 2)));
    if (budget_at_risk(plan, limits))
      page_.item("At risk",
                 fmt::format("The budget of {} is at risk: the run may cost {}.",
                             money_text(*limits.budget), money_text(highest_cost(plan))));
  }

  void add_reasons(std::size_t most_suggestions) {
    const Result& plan = advice_.plans.front();
    page_.begin(Section::notes);
    page_.item("Why", why_sentence());
    page_.begin(Section::changes);
    for (const Remedy& remedy : advice_.safe_if) {
      const std::string memory = memory_phrase(remedy.result);
      add_change(page_, &remedy == &advice_.safe_if.front() ? "Safe if" : "or",
                 fmt::format("`{}` ({}){}", remedy.change.text(), memory, library_clause(remedy)),
                 {remedy.change.settings(), remedy.result,
                  "It then fits safely, with " + memory + library_clause(remedy)});
    }
    add_risks(plan);
    page_.begin(Section::changes);
    for (std::size_t index = 0; index < std::min(most_suggestions, advice_.also_try.size());
         ++index) {
      const Suggestion& its = advice_.also_try[index];
      add_change(page_, index == 0 ? "Also try" : "", suggestion_sentence(its, plan),
                 {its.change.settings(), its.result, "That " + gain_phrase(its, plan)});
    }
    page_.begin(Section::shell);
    if (answer_.trial)
      page_.item("Check", fmt::format("`rehearse trial` measures the best plans, in {}.",
                                      trial_cost_phrase(*answer_.trial)));
  }

  /// What was guessed about the question, and not about the simulation.
  [[nodiscard]] std::vector<std::string> main_assumptions() const {
    const Result* plan = advice_.best_or_nearest();
    std::vector<std::string> notes =
        (plan != nullptr ? plan->notes : advice_.scenario.workload->notes)
            .assumptions(NoteWeight::major);
    if (!advice_.plans.empty() && advice_.chose_hardware())
      note_unknown_network(*plan->job.cluster, notes);
    return notes;
  }

 private:
  /// It is why the plan may stop at one node.
  void note_unknown_network(const Cluster& cluster, std::vector<std::string>& notes) const {
    const Machine& machine = cluster.pools.front().machine;
    if (cluster.torus || machine.nics || machine.price.max_nodes == 1 || machine.devices < 8 ||
        advice_.max_devices <= machine.devices)
      return;
    notes.push_back(fmt::format(
        "the network of {} is not known, so several nodes {}", provider_title(cluster),
        advice_.scenario.limits.providers.empty() && advice_.scenario.limits.machines.empty()
            ? "are tried only if `limits.providers` names it"
            : "are timed at 100 Gbit/s each"));
  }

  [[nodiscard]] std::vector<std::string> command(const std::string& name,
                                                 std::vector<std::string> more) const {
    std::vector<std::string> words = question_words(name, answer_.arguments);
    if (advice_.scenario.cluster && advice_.scenario.describes_strategy)
      words.emplace_back("--search");
    std::ranges::move(more, std::back_inserter(words));
    return words;
  }

  [[nodiscard]] std::string software_sentence(const Result& plan) const {
    std::string title = software_title(plan);
    if (!trains(*plan.job.workload)) return title;
    if (is_open(framework_of(plan.job)))
      return "Any: the strategy may need code that no framework has";
    if (advice_.own_code == OwnCode::program)
      return title + ". No export sets this plan up, so your own code has to.";
    const Framework& framework = framework_of(plan.job);
    const bool is_jax = framework.launcher == Launcher::jax && title != framework.title;
    const bool adds_deepspeed = !trainer_settings(plan).empty() && uses_deepspeed(plan.job);
    const auto porting = porting_of(plan, advice_);
    const bool is_other_code =
        !advice_.scenario.workload->names_framework && framework.launcher != Launcher::torchrun;
    return title + (is_jax ? " (JAX)" : "") + (adds_deepspeed ? " with DeepSpeed" : "") +
           (is_other_code                                   ? "; PyTorch code has to be ported"
            : porting                                       ? "; " + *porting
            : needs_rocm(accelerator_of(*plan.job.cluster)) ? ", on ROCm in place of CUDA"
                                                            : "");
  }

  [[nodiscard]] std::string cost_sentence(const Result& plan) const {
    if (!plan.price)
      return advice_.chose_hardware() ? "No price is known for this machine"
                                      : "No price is known; give `cluster.machine.price_per_hour`";
    const std::string hourly = money_text(*plan.price * kHour) + " per hour";
    const std::string terms = terms_phrase(plan);
    return plan.whole_run
               ? fmt::format("{} {} ({})", money_text(*plan.whole_cost(), 2), terms, hourly)
               : fmt::format("{} {}", hourly, terms);
  }

  /// Where the short form is also that of the recommended plan, what else differs.
  [[nodiscard]] std::string with_difference(const std::string& cell, const Job& job) const {
    const Strategy& own = advice_.plans.front().job.strategy;
    const Strategy& its = job.strategy;
    if (strategy_cell(job) != strategy_cell(advice_.plans.front().job)) return cell;
    if (its.recompute != own.recompute || its.recompute_layers != own.recompute_layers)
      return its.recompute == Recompute::none ? "no checkpointing" : "other checkpointing";
    if (its.micro_batch != own.micro_batch) return fmt::format("micro-batch {}", its.micro_batch);
    if (its.shard_group != own.shard_group) return fmt::format("shard group {}", its.shard_group);
    return its.pipeline > 1 ? "another schedule" : cell;
  }

  [[nodiscard]] Page::Row row_of(const Alternative& other) const {
    const Result& plan = other.plan;
    const bool with_hardware = advice_.chose_hardware();
    const int digits = with_hardware ? 2 : 3;
    const std::string time = time_text(plan.time_in_all(), digits);
    const std::string cost =
        plan.price ? money_text(*plan.cost_in_all() * (plan.whole_run ? 1 : 1000), digits) : "-";
    std::string strategy = strategy_cell(plan.job);
    // The data degree is what the others leave.
    if (const std::size_t comma = strategy.find(", ");
        strategy.starts_with("DP ") && comma != std::string::npos)
      strategy.erase(0, comma + 2);
    strategy = with_difference(strategy, plan.job);
    if (with_hardware) {
      const std::string provider = provider_title(*plan.job.cluster);
      return {merit_phrase(other),
              hardware_cell(*plan.job.cluster),
              provider == "Google Cloud" ? "Google"
              : provider.empty()         ? "-"
                                         : provider,
              time,
              cost,
              other.merit == Merit::tight ? strategy : needs_cell(plan, advice_)};
    }
    const std::optional<Bytes> capacity = plan.memory.device.capacity;
    return {merit_phrase(other),
            software_title(plan),
            strategy,
            time,
            cost,
            capacity ? percent_text(plan.memory.held() / *capacity) : "-"};
  }

  [[nodiscard]] bool shows(Merit merit) const {
    return std::ranges::count(advice_.alternatives, merit, &Alternative::merit) > 0;
  }

  /// What the next step up in speed would cost.
  [[nodiscard]] std::string price_of_speed() const {
    const Result& plan = advice_.plans.front();
    const Result* next = nullptr;
    for (const Result& other : advice_.frontier) {
      if (other.time_in_all() < 0.8 * plan.time_in_all() &&
          other.cost_in_all() > plan.cost_in_all() && !porting_of(other, advice_))
        next = &other;
    }
    if (next == nullptr) return "No faster plan without a port is clearly worth its price.";
    return fmt::format(
        "{} would take {}{}, and be {}{}.", hardware_cell(*next->job.cluster),
        time_text(next->time_in_all(), 2), plan.whole_run ? "" : " a step",
        ratio_phrase(*next->cost_in_all() / *plan.cost_in_all(), "more expensive", ""),
        next->min_term > next->time_in_all()
            ? ", since it is rented for " + time_text(next->min_term)
            : "");
  }

  /// What more or less of a given cluster would do.
  [[nodiscard]] std::string other_sizes() const {
    const Result& plan = advice_.plans.front();
    std::string text;
    for (const Alternative& other : advice_.alternatives) {
      const double ratio = other.plan.time_in_all() / plan.time_in_all();
      const Cluster& cluster = *other.plan.job.cluster;
      if (other.merit == Merit::whole_cluster)
        text += fmt::format(" With all {}s, the best plan found is {}.",
                            has_long_links(cluster) ? "site" : "pool",
                            ratio > 1.02   ? ratio_phrase(ratio, "slower", "")
                            : ratio > 0.98 ? "about as fast"
                                           : "only " + ratio_phrase(1 / ratio, "faster", ""));
      if (other.merit == Merit::fewer_nodes)
        text += fmt::format(" {} would be {}{}.", plural(node_count(cluster), "node"),
                            ratio < 0.97 ? ratio_phrase(1 / ratio, "faster", "") : "as fast",
                            page_.is_for_web()
                                ? ""
                                : fmt::format(" (--set cluster.nodes={})", node_count(cluster)));
    }
    return text;
  }

  [[nodiscard]] std::string why_sentence() const {
    const Result& plan = advice_.plans.front();
    if (plan.is_unexplained())
      return fmt::format(
          "A step takes {}, {} it would without the measured runs. A step time does not show why; "
          "`rehearse diagnose` lists the suspects.",
          time_text(plan.step_time, 2), ratio_phrase(plan.measured_factor, "longer than", ""));
    std::string text = fmt::format(
        "A step takes {}{}", time_text(plan.step_time, 2),
        plan.rollout ? ". " + phases_sentence(plan) : ": " + breakdown_phrase(plan) + ".");
    if (plan.breakdown[TimeCategory::input] > Seconds{})
      return text + " The input pipeline sets the pace, so faster devices cannot help.";
    if (!advice_.counts.complete) return text;
    if (!advice_.chose_hardware())
      return text + other_sizes() +
             (shows(Merit::about_as_fast)
                  ? " It is the simplest of the plans that are too close to call."
                  : "");
    if (plan.price && !shows(Merit::cheapest))
      text += advice_.deadline ? fmt::format(" Nothing that ends within {} is clearly cheaper.",
                                             time_text(*advice_.deadline, 2))
                               : " Nothing is clearly cheaper.";
    const auto is_faster = [&](const Alternative& its) {
      return its.plan.time_in_all() < plan.time_in_all();
    };
    if (plan.job.strategy.data == plan.job.workload->global_batch) {
      text +=
          fmt::format(" The batch of {} has no room for more replicas.", plan.job.strategy.data);
    } else if (std::ranges::none_of(advice_.alternatives, is_faster)) {
      text += 2 * device_count(*plan.job.cluster) > *advice_.max_devices
                  ? fmt::format(" Nothing within {} is clearly faster.",
                                plural(*advice_.max_devices, "device"))
                  : " Nothing within the limits is clearly faster.";
    } else if (shows(Merit::fastest) && advice_.objective == Objective::value &&
               plan.price > DollarsPerSecond{}) {
      text += " " + price_of_speed();
    }
    return text + (plan.whole_run ? ""
                                  : " Give the length of the run (`tokens`, `steps` or `epochs`) "
                                    "to count start-up: a short run needs fewer devices.");
  }

  const AdviceOnScenario& answer_;
  const Advice& advice_;
  Page& page_;
};

std::string stop_sentence(const Advice& advice) {
  if (advice.gap == 0)
    return "at the time limit. This plan stands, but some alternatives are left out.";
  if (!std::isfinite(advice.gap)) return "at the time limit. A much better plan may be left.";
  const Objective objective = advice.plans.front().price ? advice.objective : Objective::time;
  return fmt::format(
      "at the time limit, with the best plan so far. By {}, it is within {} of the best one.",
      name_of(objective), percent_text(advice.gap));
}

/// `room` is how many alternatives, and how many suggestions, are shown.
std::string text_with(const AdviceOnScenario& answer, TextStyle style, std::size_t room) {
  const Advice& advice = answer.advice;
  const Result* plan = advice.recommended();
  const Result* shown = advice.best_or_nearest();
  const Workload& workload = *advice.scenario.workload;
  Page page(style, kLabelRoom);
  FirstScreen screen(answer, page);
  page.begin(Section::question);
  page.paragraph(workload_sentence(workload, facts_of(workload)));
  page.blank_line();
  if (plan != nullptr) {
    screen.add_plan(*plan);
  } else if (!advice.counts.complete) {
    page.begin(Section::verdict);
    page.paragraph(
        "The time limit passed before a plan was found. Allow more time, or narrow the search with "
        "`limits` or `strategy`.");
  } else {
    add_no_plan(page, advice);
  }
  if (shown != nullptr) add_warnings(page, *shown);
  page.begin(Section::warnings);
  if (!advice.counts.complete && plan != nullptr) page.item("Stopped", stop_sentence(advice));
  screen.add_alternatives(room + 1);
  page.blank_line();
  if (plan != nullptr) screen.add_reasons(room);
  page.begin(Section::notes);
  if (!style.verbose) add_rejections(page, advice, shown != nullptr || advice.rejected.size() == 1);

  std::vector<std::string> assumptions =
      style.verbose && shown != nullptr ? shown->notes.assumptions() : screen.main_assumptions();
  if (advice.max_devices && !advice.scenario.limits.max_devices)
    assumptions.push_back("at most " + plural(*advice.max_devices, "device"));
  add_assumptions(page, assumptions);
  if (!style.verbose) {
    if (!style.blocks)
      page.item("More", "--verbose lists what was ruled out; `rehearse explain` says why.");
    return std::move(page).text();
  }
  if (plan != nullptr && plan->whole_run) page.item("In all", whole_run_sentence(*plan));
  page.blank_line();
  if (plan != nullptr) add_ranked_plans(page, advice);
  add_rejections(page, advice, false);
  return std::move(page).text();
}

}  // namespace

std::string suggestion_sentence(const Suggestion& suggestion, const Result& plan) {
  std::vector<std::string> settings = suggestion.change.settings();
  std::ranges::transform(settings, settings.begin(), shell_word);
  return fmt::format("{} {} (--set {}).", suggestion.what, gain_phrase(suggestion, plan),
                     fmt::join(settings, " --set "));
}

std::string other_plan_text(const AdviceOnScenario& answer, const Result& plan, TextStyle style) {
  Page page(style, kLabelRoom);
  FirstScreen screen(answer, page);
  screen.add_plan(plan);
  add_warnings(page, plan);
  screen.add_risks(plan);
  page.begin(Section::notes);
  page.item("Compared", "Beside the recommended plan, it is " +
                            against(plan, answer.advice.plans.front()) + ".");
  add_assumptions(page, plan.notes.assumptions(NoteWeight::major));
  return std::move(page).text();
}

std::string advice_text(const AdviceOnScenario& answer, TextStyle style) {
  constexpr std::size_t kRoomForAll = 6;
  for (std::size_t room = kRoomForAll;; --room) {
    std::string text = text_with(answer, style, room);
    if (style.verbose || style.blocks || room == 0 ||
        static_cast<std::size_t>(std::ranges::count(text, '\n')) <= kScreenLines)
      return text;
  }
}

}  // namespace rehearse
