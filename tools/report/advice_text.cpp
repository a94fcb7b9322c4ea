#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/interop/launch/export_builder.hpp"
#include "tools/interop/trainer_settings.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kScreenLines = 30;
constexpr std::size_t kLabelRoom = 13;

Seconds time_in_all(const Result& plan) {
  return plan.whole_run ? plan.whole_run->time() : plan.step_time;
}

/// The recommended plan, with as many of its alternatives and suggestions as there is room for.
class FirstScreen {
 public:
  FirstScreen(const AdviceOnScenario& answer, Page& page)
      : answer_(answer), advice_(answer.advice), launch_(advice_.launch), page_(page) {}

  void add_plan() {
    const Result& plan = *launch_.plan;
    page_.item("Recommended", hardware_phrase(*plan.job.cluster));
    page_.item("  Software", software_sentence());
    page_.item("  Strategy", capitalised(strategy_phrase(plan.job)));
    if (const auto settings = trainer_settings(plan); !settings.empty())
      page_.item("  Trainer", fmt::to_string(fmt::join(settings, ", ")));
    page_.item("  Time", ranged_time(time_in_all(plan), plan.range_factor) +
                             (plan.whole_run ? ", with start-up and checkpoints" : " per step"));
    page_.item("  Cost", cost_sentence());
    page_.item("  Memory", fit_sentence(plan));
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
    if (launch_.others.empty() || most == 0) return;
    const bool with_hardware = advice_.chose_hardware;
    const bool has_length = answer_.scenario.workload->length.has_value();
    std::vector<Page::Row> rows{
        {"", with_hardware ? "Hardware" : "", with_hardware ? "Provider" : "", "Software",
         "Strategy", has_length ? "Time" : "Step", has_length ? "Cost" : "1k steps", "Memory"}};
    for (const RunnerUp& other : launch_.others) {
      if (rows.size() <= most) rows.push_back(row_of(other));
    }
    // These matter least.
    for (const std::size_t column : {3, 7, 2}) {
      if (Page::has_room_for(rows)) break;
      for (Page::Row& row : rows) row[column].clear();
    }
    page_.blank_line();
    page_.table(rows, "l~~l~rrr");
  }

  void add_reasons(std::size_t most_suggestions) {
    const Result& plan = *launch_.plan;
    page_.item("Why", why_sentence());
    for (const Remedy& remedy : launch_.safe_if) {
      page_.item(&remedy == &launch_.safe_if.front() ? "Safe if" : "or",
                 fmt::format("`{}` ({}){}", remedy.change, memory_phrase(remedy.result),
                             library_clause(remedy)));
    }
    const Limits& limits = advice_.limits;
    if (deadline_at_risk(plan, limits))
      page_.item("At risk", fmt::format("The deadline of {} is at risk: the run may take {}.",
                                        time_text(*limits.deadline),
                                        time_text(time_in_all(plan) * plan.range_factor, 2)));
    if (budget_at_risk(plan, limits))
      page_.item("At risk", fmt::format("The budget of {} is at risk: the run may cost {}.",
                                        money_text(*limits.budget),
                                        money_text(*plan.whole_cost() * plan.range_factor, 2)));
    for (std::size_t index = 0; index < std::min(most_suggestions, launch_.also_try.size());
         ++index)
      page_.item(index == 0 ? "Also try" : "", suggestion_sentence(launch_.also_try[index]));
  }

  /// What was guessed about the question, and not about the simulation.
  [[nodiscard]] std::vector<std::string> main_assumptions() const {
    const Result* plan = launch_.plan ? &*launch_.plan : advice_.best_or_nearest();
    std::vector<std::string> notes =
        (plan != nullptr ? plan->notes : answer_.scenario.workload->notes)
            .assumptions(NoteWeight::major);
    if (launch_.plan && advice_.chose_hardware)
      note_unknown_network(*launch_.plan->job.cluster, notes);
    return notes;
  }

 private:
  /// It is why the plan may stop at one node.
  void note_unknown_network(const Cluster& cluster, std::vector<std::string>& notes) const {
    const Machine& machine = cluster.pools.front().machine;
    if (cluster.torus || machine.nics || machine.devices < 8 ||
        launch_.max_devices <= machine.devices)
      return;
    notes.push_back(fmt::format("the network of {} is not known, so several nodes {}",
                                provider_title(cluster),
                                advice_.limits.providers.empty() && advice_.limits.machines.empty()
                                    ? "are tried only if `limits.providers` names it"
                                    : "are timed at 100 Gbit/s each"));
  }

  [[nodiscard]] std::vector<std::string> command(const std::string& name,
                                                 std::vector<std::string> more) const {
    std::vector<std::string> words{"rehearse " + name};
    for (const auto& [flag, value] : answer_.arguments)
      words.push_back((flag.empty() ? "" : flag + " ") + shell_word(value));
    if (answer_.scenario.cluster && answer_.scenario.describes_strategy)
      words.emplace_back("--search");
    std::ranges::move(more, std::back_inserter(words));
    return words;
  }

  [[nodiscard]] std::string software_sentence() const {
    const Result& plan = *launch_.plan;
    const std::string title = software_title(plan);
    if (is_open(framework_of(plan.job)))
      return "Any: the strategy may need code that no framework has";
    if (launch_.readiness == Readiness::needs_program)
      return title + ". No export sets this plan up, so your own code has to.";
    const Framework& framework = framework_of(plan.job);
    const bool is_jax = framework.launcher == Launcher::jax && title != framework.title;
    const bool is_other_code =
        !answer_.scenario.workload->names_framework && framework.launcher != Launcher::torchrun;
    const bool adds_deepspeed = !trainer_settings(plan).empty() && uses_deepspeed(plan.job);
    return title + (is_jax ? " (JAX)" : "") + (adds_deepspeed ? " with DeepSpeed" : "") +
           (needs_rocm(accelerator_of(*plan.job.cluster)) ? ", on ROCm in place of CUDA" : "") +
           (is_other_code ? "; PyTorch code has to be ported" : "");
  }

  [[nodiscard]] std::string cost_sentence() const {
    const Result& plan = *launch_.plan;
    if (!plan.price)
      return advice_.chose_hardware ? "No price is known for this machine"
                                    : "No price is known; give `cluster.machine.price_per_hour`";
    const std::string hourly = money_text(*plan.price * kHour) + " per hour";
    const char* terms =
        plan.job.cluster->pricing == Pricing::spot ? "on spot machines" : "on demand";
    return plan.whole_run
               ? fmt::format("{} {} ({})", money_text(*plan.whole_cost(), 2), terms, hourly)
               : fmt::format("{} {}", hourly, terms);
  }

  /// Where the short form is also that of the recommended plan, what else differs.
  [[nodiscard]] std::string with_difference(const std::string& cell, const Job& job) const {
    const Strategy& own = launch_.plan->job.strategy;
    const Strategy& its = job.strategy;
    if (strategy_cell(job) != strategy_cell(launch_.plan->job)) return cell;
    if (its.recompute != own.recompute || its.recompute_layers != own.recompute_layers)
      return its.recompute == Recompute::none ? "no checkpointing" : "other checkpointing";
    if (its.micro_batch != own.micro_batch) return fmt::format("micro-batch {}", its.micro_batch);
    if (its.shard_group != own.shard_group) return fmt::format("shard group {}", its.shard_group);
    return its.pipeline > 1 ? "another schedule" : cell;
  }

  [[nodiscard]] Page::Row row_of(const RunnerUp& other) const {
    constexpr Table<Merit, std::string_view> kLabels{
        {"Fastest", "With a price", "Best value", "Cheapest", "About as fast", "Faster but tight",
         "No reducers", "On GPUs", "On NVIDIA", "Ported"}};
    const Result& plan = other.plan;
    const Cluster& cluster = *plan.job.cluster;
    const bool with_hardware = advice_.chose_hardware;
    const std::string provider = provider_title(cluster);
    std::string strategy = strategy_cell(plan.job);
    // The data degree is what the others leave.
    if (const std::size_t comma = strategy.find(", ");
        strategy.starts_with("DP ") && comma != std::string::npos)
      strategy.erase(0, comma + 2);
    if (other.merit == Merit::about_as_fast || other.merit == Merit::tight)
      strategy = with_difference(strategy, plan.job);
    const std::optional<Bytes> capacity = plan.memory.device.capacity;
    const int digits = with_hardware ? 2 : 3;
    return {std::string(kLabels[other.merit]) +
                (other.merit == Merit::ported ? " to " + framework_of(plan.job).title : ""),
            with_hardware ? hardware_cell(cluster) : "",
            !with_hardware               ? ""
            : provider == "Google Cloud" ? "Google"
            : provider.empty()           ? "-"
                                         : provider,
            software_title(plan),
            strategy,
            time_text(time_in_all(plan), digits),
            plan.price
                ? money_text(*plan.price * time_in_all(plan) * (plan.whole_run ? 1 : 1000), digits)
                : "-",
            capacity ? percent_text(plan.memory.held() / *capacity) : "-"};
  }

  [[nodiscard]] std::string why_sentence() const {
    const Result& plan = *launch_.plan;
    std::string text =
        fmt::format("A step takes {}: {}.", time_text(plan.step_time, 2), breakdown_phrase(plan));
    if (plan.breakdown[TimeCategory::input] > Seconds{})
      return text + " The input pipeline sets the pace, so faster devices cannot help.";
    if (advice_.gap > 0) return text;
    if (!advice_.chose_hardware) {
      const bool has_rival =
          std::ranges::count(launch_.others, Merit::about_as_fast, &RunnerUp::merit) > 0;
      return text +
             (has_rival ? " It is the simplest of the plans that are too close to call." : "");
    }
    if (!plan.whole_run)
      return text +
             " Without the length of the run (`tokens`, `steps` or `epochs`), start-up cannot be "
             "counted, and fewer devices may do as well.";
    if (advice_.objective == Objective::cost && plan.price)
      return text + " No other plan costs clearly less in all.";
    if (plan.whole_run->startup > plan.whole_run->steps)
      return text +
             fmt::format(
                 " The steps take only {} and starting takes {}, so more hardware gains little.",
                 time_text(plan.whole_run->steps, 2), time_text(plan.whole_run->startup, 2));
    const bool is_at_limit =
        2 * device_count(*plan.job.cluster) > launch_.max_devices.value_or(kMaxDevices);
    if (is_at_limit)
      return text + fmt::format(" Nothing within {} is clearly faster.",
                                plural(*launch_.max_devices, "device"));
    const Limits& limits = advice_.limits;
    return text + (limits.budget || !limits.quota.empty()
                       ? " Nothing within the limits is clearly faster."
                       : " More devices are not clearly faster.");
  }

  const AdviceOnScenario& answer_;
  const Advice& advice_;
  const PlanToLaunch& launch_;
  Page& page_;
};

std::string stop_sentence(const Advice& advice) {
  if (!advice.launch.plan) return "at the time limit; `--verbose` lists the best plans so far.";
  if (advice.gap == 0)
    return "at the time limit. This plan stands, but some alternatives are left out.";
  if (!std::isfinite(advice.gap)) return "at the time limit. A much better plan may be left.";
  return fmt::format(
      "at the time limit, with the best plan so far. It {} at most {} more than the best one.",
      advice.objective == Objective::cost ? "costs" : "takes", percent_text(advice.gap));
}

/// `room` is how many alternatives, and how many suggestions, are shown.
std::string text_with(const AdviceOnScenario& answer, TextStyle style, std::size_t room) {
  const Advice& advice = answer.advice;
  const Workload& workload = *answer.scenario.workload;
  const std::optional<Result>& plan = advice.launch.plan;
  Page page(style, kLabelRoom);
  FirstScreen screen(answer, page);
  page.paragraph(workload_sentence(workload, facts_of(workload)));
  page.blank_line();
  if (plan) {
    screen.add_plan();
  } else if (!advice.counts.complete) {
    page.paragraph(
        "The time limit passed before a plan to launch was found. Allow more time, or narrow the "
        "search with `limits` or `strategy`.");
  } else {
    add_no_plan(page, advice);
  }
  if (!advice.counts.complete && (plan || !advice.plans.empty()))
    page.item("Stopped", stop_sentence(advice));
  screen.add_alternatives(room + 1);
  page.blank_line();
  if (plan) screen.add_reasons(room);
  if (!style.verbose) add_rejections(page, advice, plan || advice.best_or_nearest() != nullptr);

  const Result* shown = plan ? &*plan : advice.best_or_nearest();
  if (shown != nullptr) add_warnings(page, *shown);
  std::vector<std::string> assumptions =
      style.verbose && shown != nullptr ? shown->notes.assumptions() : screen.main_assumptions();
  if (advice.assumed_max_devices)
    assumptions.push_back(
        "at most " +
        plural(plan ? *advice.launch.max_devices : *advice.assumed_max_devices, "device"));
  add_assumptions(page, assumptions);
  if (!style.verbose) {
    if (!style.blocks)
      page.item("More", "--verbose lists what was ruled out; `rehearse explain` says why.");
    return std::move(page).text();
  }
  if (plan && plan->whole_run) page.item("In all", whole_run_sentence(*plan));
  page.blank_line();
  if (!advice.plans.empty()) add_ranked_plans(page, advice);
  add_rejections(page, advice, false);
  return std::move(page).text();
}

}  // namespace

std::string suggestion_sentence(const Suggestion& suggestion) {
  std::vector<std::string> settings;
  boost::split(settings, suggestion.change, boost::is_space());
  std::ranges::transform(settings, settings.begin(), shell_word);
  return fmt::format("{} would cut the {} by about {} (--set {}).", suggestion.what,
                     name_of(suggestion.saves), percent_text(suggestion.gain),
                     fmt::join(settings, " --set "));
}

std::string advice_text(const AdviceOnScenario& answer, TextStyle style) {
  constexpr std::size_t kRoomForAll = 6;
  for (std::size_t room = kRoomForAll;; --room) {
    std::string text = text_with(answer, style, room);
    if (style.verbose || room == 0 ||
        static_cast<std::size_t>(std::ranges::count(text, '\n')) <= kScreenLines)
      return text;
  }
}

}  // namespace rehearse
