#include "tools/analysis/launch/export.hpp"

#include <utility>

#include <fmt/format.h>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/interop/launch/export_builder.hpp"
#include "tools/interop/vertex/vertex_shapes.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/scenario.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

class Exporter {
 public:
  Exporter(Target target, Scenario scenario, Objective objective, const Context& context)
      : target_(target),

        scenario_(std::move(scenario)),
        objective_(objective),
        context_(context) {}

  Export run() && {
    name_software(*scenario_.workload->frameworks[DeviceKind::gpu]);
    const bool is_open = !scenario_.cluster || !scenario_.describes_strategy;
    const std::optional<Result> advised =
        is_open ? chosen_plan(scenario_, as_advised(objective_), context_) : std::nullopt;
    if (is_open && !advised && scenario_.cluster && misses_only_limits()) {
      done_.refusals.push_back({scenario_.document->locate("limits"),
                                "no plan on this cluster meets the limits",
                                "`rehearse advise` says what would help"});
      return std::move(done_);
    }
    adopt_framework();
    if (target_ == Target::vertex) adopt_platform();
    if (advised) done_.plan = nearest_to_advice(*advised);
    if (!done_.plan)
      done_.plan = scenario_.cluster ? predict_training(scenario_, context_) : best_plan(scenario_);
    if (!done_.plan) {
      done_.refusals.push_back(
          {scenario_.document->locate("limits"),
           fmt::format("no plan within the limits can run under {}", done_.software),
           "`rehearse advise` says why, and what would help"});
      return std::move(done_);
    }

    if (!done_.plan->memory.fits()) search_open_keys();
    name_software(*done_.plan->job.stack.framework);
    ExportBuilder builder = built(*done_.plan);
    for (const ValidationError& invalid : builder.errors)
      done_.refusals.push_back(
          {scenario_.document->locate(invalid.key), invalid.message, invalid.help});
    if (done_.refusals.empty()) {
      done_.text = std::move(builder.text);
      note_missed_limits(*done_.plan);
      std::ranges::move(builder.notes, std::back_inserter(done_.notes));
    } else {
      find_nearest();
    }
    return std::move(done_);
  }

 private:
  [[nodiscard]] ExportBuilder built(const Result& plan) const {
    return build_export(target_, plan, context_.catalog);
  }

  void note_missed_limits(const Result& plan) {
    const Limits& limits = scenario_.limits;
    if (const auto cost = plan.whole_cost(); cost && !limits.meets_budget(cost))
      done_.missed_limits.push_back(fmt::format("As exported, it costs {}, over the budget of {}.",
                                                money_text(*cost), money_text(*limits.budget)));
    if (plan.whole_run && !limits.meets_deadline(plan.time_in_all()))
      done_.missed_limits.push_back(
          fmt::format("As exported, it takes {}, past the deadline of {}.",
                      time_text(plan.time_in_all()), time_text(*limits.deadline)));
  }

  void name_software(const FrameworkProfile& software) {
    done_.software =
        is_launcher(target_) ? title_of(target_) : support_of(target_, software)->software;
  }

  [[nodiscard]] bool misses_only_limits() const {
    Scenario unlimited = scenario_;
    unlimited.limits = {};
    return scenario_.document->find("limits") != nullptr && chosen_plan(unlimited, {}, context_);
  }

  void adopt_framework() {
    Workload workload = *scenario_.workload;
    const FrameworkProfile& named = *workload.frameworks[DeviceKind::gpu];
    const bool was_named = workload.names_framework || named.library != Library::none;
    if (!is_launcher(target_) &&
        (wraps_any_model(target_) || !was_named || !is_for(target_, named))) {
      workload = workload_for(target_, workload);
      const FrameworkProfile& own = *workload.frameworks[DeviceKind::gpu];
      if (scenario_.workload->names_framework && named.fitted_as != own.fitted_as) {
        done_.notes.push_back(fmt::format("The scenario names {}; the prediction here is for {}.",
                                          named.name, own.name));
      } else if (named.library != own.library) {
        done_.notes.push_back(
            fmt::format("The prediction here is for the model code of {}.",
                        own.library == Library::transformers ? "Transformers" : title_of(target_)));
      }
    }
    if (target_ == Target::maxtext && !std::exchange(workload.compiled, true).value_or(true))
      done_.notes.emplace_back("MaxText always compiles, and the prediction here is for that.");
    scenario_.workload = std::make_shared<const Workload>(std::move(workload));
  }

  /// A machine that is only described stands for Vertex AI's with the same devices and stated
  /// links.
  void name_machine(Cluster& cluster) {
    const Machine& described = cluster.pools.front().machine;
    const Node* written = scenario_.document->find("cluster")->find("machine");
    if (written == nullptr || cluster.torus || !described.name.empty()) return;
    const Cluster real = nearest_on_vertex(cluster, *scenario_.workload, context_.catalog);
    const Machine& machine = real.pools.front().machine;
    const bool stands_for_it = described.accelerator->provenance.built_in &&
                               described.accelerator->name == machine.accelerator->name &&
                               described.devices == machine.devices &&
                               (written->find("nics") == nullptr ||
                                described.nics.value_or(Nics{}).total() == machine.nics->total()) &&
                               (written->find("interconnect") == nullptr ||
                                described.interconnect.kind == machine.interconnect.kind);
    if (!stands_for_it) return;
    cluster.pools = real.pools;
    done_.notes.push_back(fmt::format("The machine is taken to be {}.", machine.name));
  }

  void adopt_platform() {
    scenario_.limits.platform = Platform::vertex;
    if (!scenario_.cluster) return;
    Cluster cluster = *scenario_.cluster;
    move_to_vertex(cluster);
    name_machine(cluster);
    const Sync sync = scenario_.strategy.sync.value_or(Sync::all_reduce);
    if (sync == Sync::all_reduce && cluster.servers && scenario_.describes_strategy) {
      cluster.servers.reset();
      done_.notes.emplace_back(
          "The servers are left out: they would stand idle without `strategy.sync`.");
    } else if (uses_servers(sync) && !cluster.servers && !cluster.torus) {
      cluster.servers = usual_servers(cluster, context_.catalog);
    }
    scenario_.cluster = std::make_shared<const Cluster>(std::move(cluster));
  }

  /// The advised plan itself, else its strategy or at least its hardware, else the target's own
  /// best.
  std::optional<Result> nearest_to_advice(const Result& advised) {
    const auto noted = [&](const Result& plan, std::string_view what) {
      done_.notes.push_back(fmt::format("{}: {}; {}.", what, hardware_phrase(*plan.job.cluster),
                                        strategy_phrase(plan.job)));
      return plan;
    };
    Job job = advised.job;
    if (target_ == Target::vertex) {
      auto cluster = std::make_shared<Cluster>(*job.cluster);
      move_to_vertex(*cluster);
      job.cluster = cluster;
    }
    const bool keeps_framework =
        is_for(target_, *job.stack.framework) &&
        (!wraps_any_model(target_) || library_of(*job.workload) == library_of(*scenario_.workload));
    if (!keeps_framework) {
      job.workload = scenario_.workload;
      job.stack = stack_for(*job.workload, *job.cluster);
      if (auto& engine = job.strategy.generation)
        engine->memory = scenario_.strategy.generation.value_or(EngineStrategy{}).memory;
      job.strategy.gradient_precision =
          with_defaults(scenario_.strategy, job.stack, *job.cluster).gradient_precision;
    }
    if (refusals_of(target_, job, context_.catalog).empty()) {
      const Result same = predict(job, context_);
      const bool is_as_good = same.memory.fit() <= advised.memory.fit() &&
                              scenario_.limits.are_met_by(same.time_in_all(), same.cost_in_all());
      if (is_as_good)
        return noted(same,
                     keeps_framework
                         ? "This is the plan that `advise` recommends"
                         : "This is the plan that `advise` recommends, timed for this framework");
    }
    const auto has_its_hardware = [&](const Cluster& its) {
      return device_count(its) == device_count(*job.cluster) &&
             accelerator_of(its).name == accelerator_of(*job.cluster).name &&
             its.pools.front().machine.name == job.cluster->pools.front().machine.name;
    };
    std::optional<Result> own = chosen_plan(scenario_,
                                            {.objective = objective_,
                                             .parts = Parts::useful,
                                             .only = has_its_hardware,
                                             .target = target_},
                                            context_);
    if (!own &&
        (!scenario_.cluster || scenario_.cluster->pools.size() > 1 || scenario_.cluster->sites))
      own = chosen_plan(scenario_,
                        {.objective = objective_, .parts = Parts::useful, .target = target_},
                        context_);
    if (!own) return std::nullopt;
    return noted(
        *own,
        fmt::format("{} does not take the plan that `advise` recommends, so this is its own best",
                    title_of(target_)));
  }

  /// The best that the target takes, else the fastest, whose refusal says what is in the way.
  [[nodiscard]] std::optional<Result> best_plan(const Scenario& scenario) const {
    if (auto plan = chosen_plan(scenario, {.objective = objective_, .target = target_}, context_))
      return plan;
    const auto is_plain = [&](const Cluster& cluster) {
      return scenario.cluster || (!cluster.servers && kind_of(cluster) == DeviceKind::gpu);
    };
    return chosen_plan(
        scenario, {.objective = objective_, .only = is_plain, .eligible = kAnyStrategy}, context_);
  }

  void search_open_keys() {
    Scenario open = scenario_;
    open.limits = {};
    open.strategy.sync = done_.plan->job.strategy.sync;
    const std::optional<Result> found = best_plan(open);
    if (!found) return;
    done_.plan = found;
    done_.notes.push_back(
        fmt::format("With the open keys of `strategy` at their defaults it does not fit, so they "
                    "were searched: {}.",
                    strategy_phrase(found->job)));
  }

  /// On Vertex AI the hardware gives way first, and elsewhere the strategy.
  void find_nearest() {
    Scenario other = scenario_;
    Cluster cluster = *done_.plan->job.cluster;
    if (target_ == Target::vertex) {
      cluster = nearest_on_vertex(cluster, *other.workload, context_.catalog);
      if (done_.plan->job.cluster->servers && !cluster.torus)
        cluster.servers = usual_servers(cluster, context_.catalog);
    } else {
      cluster.servers.reset();
    }
    other.cluster = std::make_shared<const Cluster>(cluster);
    other.limits = {};
    for (const bool keeps_strategy : {true, false}) {
      if (!keeps_strategy) other.strategy = {};
      try {
        const auto plan = keeps_strategy ? predict_training(other, context_) : best_plan(other);
        if (!plan || !plan->memory.fits() || !built(*plan).errors.empty()) continue;
        done_.nearest = plan;
      } catch (const InputError&) {
        // The strategy is not legal there, and the next round searches for one.
        continue;
      }
      return describe_nearest(keeps_strategy);
    }
  }

  void describe_nearest(bool keeps_strategy) {
    const Job& job = done_.nearest->job;
    Json whole = write_scenario(job);
    if (whole["cluster"] != write_cluster(*done_.plan->job.cluster)) {
      if (job.cluster->torus && !job.cluster->torus->name.empty())
        whole["cluster"]["tpu"] = job.cluster->torus->name;
      done_.nearest_settings.push_back("cluster=" + flow_text(whole["cluster"]));
    }
    if (keeps_strategy) return;
    Job plain = job;
    plain.strategy = with_defaults({}, job.stack, *job.cluster);
    const Json usual = write_scenario(plain)["strategy"];
    Json strategy = Json::object();
    for (const auto& [key, value] : whole["strategy"].items()) {
      if (key == "micro_batch" || usual.value(key, Json()) != value) strategy[key] = value;
    }
    done_.nearest_settings.push_back("strategy=" + flow_text(strategy));
  }

  Target target_;

  Scenario scenario_;
  Objective objective_;
  const Context& context_;
  Export done_;
};

}  // namespace

Export export_to(Target target, Scenario scenario, Objective objective, const Context& context) {
  if (!scenario.workload)
    scenario.refuse({"collective", "a lone collective cannot be launched", "give a `workload`"});
  if (!trains(*scenario.workload))
    scenario.refuse(
        {"workload.task", "there is no export for generation alone",
         "give your engine the degrees and the share of memory that `rehearse advise` names"});
  if (target == Target::verl && !generates(*scenario.workload))
    scenario.refuse({"workload.task", "verl is for reinforcement learning",
                     "add `task: grpo`, or choose another target"});
  // An export's job is an ordinary one, which needs more memory than a benchmark.
  auto ordinary = std::make_shared<Workload>(*scenario.workload);
  const bool was_even = std::exchange(ordinary->routing, Routing::learned) == Routing::even;
  const bool was_tuned = std::exchange(ordinary->tuned, false);
  scenario.workload = ordinary;
  Export made = Exporter(target, std::move(scenario), objective, context).run();
  if (was_tuned || (was_even && experts_of(ordinary->model) != nullptr))
    made.notes.emplace_back(
        "An exported job is not tuned, and learns its routing. Its time and memory are predicted "
        "so.");
  return made;
}

}  // namespace rehearse
