#include "tools/analysis/advise/recommendation.hpp"

#include <algorithm>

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
      if (!scenario_.cluster) add_other_hardware();
      if (chosen_->offer.cluster->servers)
        add(Merit::without_reducers,
            choice_.plans->best(options_.objective,
                                [](const Cluster& its) { return !its.servers; }));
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
    constexpr double kGoodValue = 1.25;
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
          plans.best(Objective::time, {}, kGoodValue * cost_of(*cheapest));
      const auto saves = [&](const LaunchablePlans::Entry* its) {
        return !chosen_->price || cost_of(*its) * kTie < cost_of(*chosen_);
      };
      if (value != nullptr && value->plan->time * kTie < cheapest->plan->time &&
          (saves(value) || chosen_ == cheapest))
        add(Merit::best_value, value);
      if (saves(cheapest)) add(Merit::cheapest, cheapest);
    }
    if (kind_of(*chosen_->offer.cluster) == DeviceKind::tpu)
      add(Merit::on_gpus, plans.best(options_.objective, [](const Cluster& its) {
        return kind_of(its) == DeviceKind::gpu;
      }));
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
    if (entry == nullptr || entry->fastest->time * 1.02 > chosen_->fastest->time) return;
    found_.push_back({Merit::tight, predict(entry->fastest->job, context_)});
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

}  // namespace

PlanToLaunch plan_to_launch(const Scenario& scenario, const ChoiceOptions& options,
                            const Context& context) {
  PlanChoice choice(scenario, options, context);
  PlanToLaunch found{{},
                     choice.rules.readiness,
                     choice.max_devices,
                     RunnersUp(scenario, options, choice, context).list(),
                     {},
                     choice.counts};
  if (choice.chosen == nullptr) return found;
  found.plan = predict(choice.chosen->plan->job, context);
  found.also_try = suggestions_for(*found.plan, scenario, context);
  return found;
}

}  // namespace rehearse
