#include "tools/analysis/launch/spec_trial.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/advise/suggestions.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/interop/vertex/spec_writer.hpp"
#include "tools/io/scenario/cluster_defaults.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// A spec under a workload.
class SpecTrial {
 public:
  SpecTrial(const JobSpec& job, const Scenario& scenario, const Context& context,
            Findings& findings)
      : job_(job),
        servers_(job.pools[kServerPool]),
        scenario_(scenario),
        context_(context),
        findings_(findings) {}

  std::optional<Result> as_written() {
    Cluster cluster;
    for (const PoolSpec* pool : job_.trainers()) {
      const std::optional<Cluster> part = hardware_of(pool->shape, pool->replicas);
      if (!part) return std::nullopt;
      if (cluster.pools.empty()) {
        cluster = *part;
      } else if (shape_of(cluster.pools.front().machine) == pool->shape) {
        cluster.pools.front().nodes += pool->replicas;
      } else {
        cluster.pools.push_back(part->pools.front());
      }
    }
    if (!servers_.runs()) return run_on(cluster, Sync::all_reduce);
    const auto hosts = hardware_of(servers_.shape, 1);
    if (!hosts) return std::nullopt;
    cluster.servers = Servers{hosts->pools.front().machine, servers_.replicas};
    const Sync sync = written_sync();
    if (sync == Sync::all_reduce && servers_.runs_reduction_image()) {
      findings_.warn("idle_reducers", servers_.map.at("replicaCount"),
                     "the workload's strategy makes no all-reduce of whole gradients through "
                     "servers, so the reducers stand idle",
                     "remove pool 2, or train with `sharding: none` and `sync: reduction_server`");
    }
    return run_on(cluster, sync);
  }

  /// Like workers, and the faster of no reducers and as many as Google's rule gives.
  std::optional<Result> corrected() {
    const std::vector<const PoolSpec*> trainers = job_.trainers();
    if (trainers.empty()) return std::nullopt;
    const PoolSpec* model = *std::ranges::max_element(trainers, {}, [](const PoolSpec* its) {
      return std::pair(its->has_gpus(), its->replicas);
    });
    std::optional<Cluster> cluster = hardware_of(model->nearest_shape(), job_.training_nodes());
    if (!cluster) return std::nullopt;
    if (!model->nearest_shape()->spot) cluster->pricing = Pricing::on_demand;
    if (keeps_parameter_servers() && !cluster->torus) {
      const Machine* host = context_.catalog.machines.find(servers_.machine_type);
      cluster->servers = Servers{host != nullptr && !servers_.has_gpus() ? *host : usual_server(),
                                 servers_.replicas};
      return run_on(*cluster, Sync::parameter_server);
    }
    std::optional<Result> plain = run_on(*cluster, Sync::all_reduce);
    const bool wants_reducers = job_.lacks_reduction_image() ||
                                std::ranges::any_of(job_.pools, &PoolSpec::runs_reduction_image);
    if (!wants_reducers || !can_use_servers() || kind_of(*cluster) != DeviceKind::gpu ||
        job_.scheduling_strategy() == "FLEX_START")
      return plain;
    cluster->servers = usual_servers(*cluster, context_.catalog);
    std::optional<Result> served = run_on(*cluster, Sync::reduction_server);
    return served && (!plain || served->step_time < 0.99 * plain->step_time) ? served : plain;
  }

 private:
  [[nodiscard]] const Machine& usual_server() const {
    return *context_.catalog.machines.find(kUsualServer);
  }

  [[nodiscard]] bool can_use_servers() const {
    return scenario_.strategy.sharding.value_or(Sharding::none) == Sharding::none;
  }

  [[nodiscard]] bool keeps_parameter_servers() const {
    return servers_.runs() && written_sync() == Sync::parameter_server;
  }

  [[nodiscard]] Sync written_sync() const {
    if (!can_use_servers()) return Sync::all_reduce;
    if (servers_.runs_reduction_image()) return Sync::reduction_server;
    return scenario_.strategy.sync == Sync::parameter_server || !job_.lacks_reduction_image()
               ? Sync::parameter_server
               : Sync::all_reduce;
  }

  void note(std::string text) {
    if (std::ranges::count(findings_.notes, text) == 0) findings_.notes.push_back(std::move(text));
  }

  std::optional<Cluster> hardware_of(const VmShape* shape, Count nodes) {
    if (shape == nullptr) return std::nullopt;
    std::optional<Cluster> cluster = cluster_of(*shape, nodes, context_.catalog);
    if (!cluster)
      note(fmt::format("The catalog lacks {}, so that it cannot be simulated.",
                       shape->accelerator_type));
    if (cluster) cluster->pricing = job_.pricing();
    return cluster;
  }

  /// As `simulate` runs it. Where that does not fit, the open keys are searched.
  std::optional<Result> run_on(const Cluster& cluster, Sync sync) {
    if (device_count(cluster) > kMaxDevices ||
        (cluster.servers && cluster.servers->nodes > kMaxServers))
      fail(job_.pools_at, "the job has too many machines to simulate",
           "docs/format.md lists the limits");
    Scenario scenario = scenario_;
    scenario.cluster = std::make_shared<const Cluster>(cluster);
    scenario.strategy.sync = sync;
    scenario.limits = {};
    Result result = plan_on_cluster(scenario, context_);
    if (!result.memory.fits() && sync == Sync::all_reduce)
      result = chosen_plan(scenario, {}, context_).value_or(result);
    add_bystanders(result);
    return result;
  }

  /// An evaluator, and a chief that only coordinates, are paid for too.
  void add_bystanders(Result& result) const {
    const std::vector<const PoolSpec*> trainers = job_.trainers();
    for (const std::size_t index : {kChiefPool, kEvaluatorPool}) {
      const PoolSpec& pool = job_.pools[index];
      if (!pool.runs() || pool.runs_reduction_image() || pool.shape == nullptr ||
          std::ranges::count(trainers, &pool) > 0)
        continue;
      std::optional<Cluster> hosts = cluster_of(*pool.shape, pool.replicas, context_.catalog);
      if (hosts) hosts->pricing = job_.pricing();
      const auto price = hosts ? price_of(*hosts) : std::nullopt;
      result.price = result.price && price ? std::optional(*result.price + *price) : std::nullopt;
    }
  }

  const JobSpec& job_;
  const PoolSpec& servers_;
  const Scenario& scenario_;
  const Context& context_;
  Findings& findings_;
};

void check_run(const JobSpec& job, const Result& result, Findings& findings) {
  if (!result.memory.fits()) {
    findings.error("does_not_fit", job.pools[kChiefPool].machine.at("machineType"),
                   "the workload does not fit in the memory of these machines",
                   "`rehearse advise` with `limits.platform: vertex` finds what does");
  }
  const Node* given = job.scheduling().find("timeout");
  const Seconds timeout = (given != nullptr ? api_duration(*given) : std::nullopt)
                              .value_or(vertex_rules().default_timeout);
  if (!result.whole_run) return;
  const Seconds longest = result.range.high(result.whole_run->time());
  if (longest <= timeout) return;
  findings.warn("timeout", given != nullptr ? given->at : job.pools_at,
                fmt::format("the run takes {} and perhaps {}, and the {}timeout stops it after {}",
                            time_text(result.whole_run->time(), 2), time_text(longest, 2),
                            given != nullptr ? "" : "default ", time_text(timeout)),
                fmt::format("set `scheduling.timeout` to {:.0f}s",
                            timeout_for(result).value_or(vertex_rules().default_timeout).count()));
}

}  // namespace

SpecCheck check_spec(const JobSpec& job, const Scenario& workload, const Context& context) {
  if (!workload.workload)
    workload.refuse(
        {"collective", "`--workload` needs a `workload`", "name a scenario that trains a model"});
  SpecCheck check = check_spec(job, context.catalog);
  SpecTrial trial(job, workload, context, check.findings);
  const auto attempt = [&](std::optional<Result> (SpecTrial::*run)(),
                           const char* which) -> std::optional<Result> {
    try {
      return (trial.*run)();
    } catch (const InputError& error) {
      // The faults that were found are still the answer.
      if (check.findings.list.empty()) throw;
      const Diagnostic& cause = error.diagnostics().front();
      check.findings.notes.push_back(
          fmt::format("{}, it cannot run the workload: {}.", which, cause.message));
      return std::nullopt;
    }
  };
  if (check.findings.verdict() != Verdict::error)
    check.written = attempt(&SpecTrial::as_written, "As it is written");
  if (check.findings.verdict() != Verdict::ok)
    check.corrected = attempt(&SpecTrial::corrected, "Corrected");
  if (check.corrected) {
    check.corrected_spec = spec_moved_to(*check.corrected, job);
    check.corrected_file = job_file_with(check.corrected_spec, job);
  }
  if (const auto& result = check.written ? check.written : check.corrected)
    check_run(job, *result, check.findings);
  if (const auto& result = check.corrected ? check.corrected : check.written) {
    const Solver as_described = [&](const Scenario& changed) {
      return predict_training(changed, context);
    };
    for (const Suggestion& its : suggestions_for(*result, scenario_of(result->job, context.catalog),
                                                 Objective::time, as_described, context)) {
      if (its.saves == Objective::time)
        check.findings.notes.push_back(fmt::format("{} would cut the time by about {} (`{}`).",
                                                   its.what, percent_text(its.gain),
                                                   its.change.text()));
    }
  }
  check.findings.sort_by_place();
  return check;
}

}  // namespace rehearse
