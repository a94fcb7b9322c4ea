#include "tools/analysis/advise/recommendation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

class RunnersUp {
 public:
  RunnersUp(const Scenario& scenario, const ChoiceOptions& options, PlanChoice& choice,
            const Context& context)
      : scenario_(scenario),
        options_(options),
        choice_(choice),
        chosen_(choice.chosen),
        context_(context) {}

  std::vector<RunnerUp> list() && {
    if (chosen_ != nullptr) {
      shown_.push_back(chosen_);
      const auto has_no_servers = [&](const Cluster& its) {
        return !its.servers && (!chosen_->price || price_of(its));
      };
      if (chosen_->offer.cluster->servers)
        add(Merit::without_reducers, choice_.plans->best(options_.objective, has_no_servers));
      if (!scenario_.cluster) add_other_hardware();
      add_faster_on_same_hardware();
    }
    if (!scenario_.cluster && scenario_.workload->names_framework) add_port();
    return std::move(found_);
  }

 private:
  void add(Merit merit, const LaunchablePlans::Entry* entry) {
    if (entry == nullptr || std::ranges::count(shown_, entry) > 0) return;
    shown_.push_back(entry);
    found_.push_back({merit, predict(entry->plan->job, context_)});
  }

  void add_other_hardware() {
    LaunchablePlans& plans = *choice_.plans;
    const LaunchablePlans::Entry* cheapest = plans.best(Objective::cost);
    if (options_.objective == Objective::cost) {
      const LaunchablePlans::Entry* fastest = plans.best(Objective::time);
      if (fastest->plan->time * kTie < chosen_->plan->time) add(Merit::fastest, fastest);
    }
    if (!chosen_->price)
      add(Merit::priced, plans.best(Objective::time,
                                    [](const Cluster& its) { return price_of(its).has_value(); }));
    if (cheapest->price > DollarsPerSecond{}) {
      const LaunchablePlans::Entry* value =
          plans.best(Objective::time, {}, kBestValuePremium * cost_of(*cheapest));
      const auto saves = [&](const LaunchablePlans::Entry* its) {
        return !chosen_->price || cost_of(*its) * kTie < cost_of(*chosen_);
      };
      if (value != nullptr && value->plan->time * kTie < cheapest->plan->time &&
          (saves(value) || chosen_ == cheapest))
        add(Merit::best_value, value);
      if (saves(cheapest)) add(Merit::cheapest, cheapest);
    }
    const auto is_gpu = [](const Cluster& its) { return kind_of(its) == DeviceKind::gpu; };
    if (kind_of(*chosen_->offer.cluster) == DeviceKind::tpu) add_best(Merit::on_gpus, is_gpu);
    if (needs_rocm(accelerator_of(*chosen_->offer.cluster)))
      add_best(Merit::on_nvidia,
               [&](const Cluster& its) { return is_gpu(its) && !needs_rocm(accelerator_of(its)); });
  }

  /// One with a price can be weighed against the recommended plan.
  void add_best(Merit merit, const HardwareFilter& filter) {
    const LaunchablePlans::Entry* priced = choice_.plans->best(
        options_.objective, [&](const Cluster& its) { return filter(its) && price_of(its); });
    add(merit, priced != nullptr ? priced : choice_.plans->best(options_.objective, filter));
  }

  void add_faster_on_same_hardware() {
    if (scenario_.cluster && chosen_->fastest->time * 1.01 < chosen_->plan->time)
      found_.push_back({Merit::about_as_fast, predict(chosen_->fastest->job, context_)});
    if (choice_.rules.fit == Fit::tight) return;
    Scenario same = scenario_;
    same.cluster = chosen_->plan->job.cluster;
    same.strategy.sync = chosen_->plan->job.strategy.sync;
    LaunchRules rules = choice_.rules;
    rules.fit = Fit::tight;
    LaunchablePlans plans(same, std::nullopt, rules, context_);
    const LaunchablePlans::Entry* entry = plans.best(Objective::time);
    if (entry == nullptr || entry->fastest->time * kTieOfLikePlans > chosen_->plan->time) return;
    Result faster = predict(entry->fastest->job, context_);
    if (faster.memory.fit() == Fit::tight) found_.push_back({Merit::tight, std::move(faster)});
  }

  /// The best on hardware that the framework does not run on.
  void add_port() {
    const Framework& own = framework_of(*scenario_.workload);
    if (own.devices[DeviceKind::tpu] || is_open(own)) return;
    Scenario ported = scenario_;
    change_workload(ported, [](Workload& its) { set_framework(its, nullptr); });
    LaunchablePlans plans(ported, choice_.max_devices, {}, context_);
    if (const auto* entry = plans.best(
            options_.objective, [](const Cluster& its) { return kind_of(its) == DeviceKind::tpu; }))
      found_.push_back({Merit::ported, predict(entry->plan->job, context_)});
  }

  const Scenario& scenario_;
  const ChoiceOptions& options_;
  PlanChoice& choice_;
  const LaunchablePlans::Entry* chosen_;
  const Context& context_;
  std::vector<const LaunchablePlans::Entry*> shown_;
  std::vector<RunnerUp> found_;
};

/// A batch that the devices cannot share out forces the model to be split, however small it is.
std::optional<std::string> uneven_batch_warning(const Job& job) {
  const Count devices = device_count(*job.cluster);
  const Count batch = job.workload->global_batch;
  if (job.strategy.data == devices || batch < devices || batch % devices == 0) return std::nullopt;
  const Count below = batch / devices * devices;
  return fmt::format(
      "{} devices cannot share a batch of {}, so the model has to be split. A batch of {} or {} "
      "may allow a simpler and faster plan.",
      devices, batch, below, below + devices);
}

/// What a change of the question would give.
void add_changes(PlanToLaunch& found, const Scenario& scenario, const Context& context) {
  if (found.plan) {
    if (found.plan->memory.fit() == Fit::tight)
      found.safe_if = remedies_for(found.plan->job, context, Fit::safe);
    found.also_try = suggestions_for(*found.plan, scenario, context);
  } else if (scenario.limits.budget || scenario.limits.deadline) {
    Scenario unlimited = scenario;
    unlimited.limits.budget.reset();
    unlimited.limits.deadline.reset();
    found.nearest = chosen_plan(
        unlimited, {scenario.limits.deadline ? Objective::time : Objective::cost}, context);
  }
}

}  // namespace

PlanToLaunch plan_to_launch(const Scenario& scenario, const ChoiceOptions& options,
                            const Context& context) {
  PlanChoice choice(scenario, options, context);
  PlanToLaunch found{{}, choice.rules.readiness, choice.max_devices, {}, {}, choice.counts};
  if (choice.chosen != nullptr) {
    found.plan = predict(choice.chosen->plan->job, context);
    found.gap = choice.plans->gap_of(*choice.chosen, options.objective);
    if (auto warning = uneven_batch_warning(found.plan->job))
      found.plan->notes.warn(NoteKind::batch, std::move(*warning));
  }
  if (!found.counts.complete) return found;
  try {
    found.others = RunnersUp(scenario, options, choice, context).list();
    found.counts.complete = choice.plans->counts().complete && !has_passed(options.deadline);
    // What was cut short may not have the merit that it would be shown for.
    if (!found.counts.complete) found.others.clear();
    add_changes(found, scenario, context);
  } catch (const OutOfTime&) {
    found.counts.complete = false;
  }
  return found;
}

}  // namespace rehearse
