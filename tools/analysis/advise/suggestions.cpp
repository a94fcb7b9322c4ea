#include "tools/analysis/advise/suggestions.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "models/training/simulator.hpp"
#include "tools/analysis/advise/simplest_plan.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/interop/targets.hpp"
#include "tools/interop/trainer_settings.hpp"
#include "tools/interop/vertex/vertex_shapes.hpp"
#include "tools/io/scenario/cluster_defaults.hpp"
#include "tools/io/scenario/validation.hpp"

namespace rehearse {
namespace {

class Suggester {
 public:
  Suggester(const Result& plan, const Scenario& scenario, const Context& context)
      : plan_(plan),
        job_(plan.job),
        cluster_(*job_.cluster),
        scenario_(scenario),
        context_(context) {}

  std::vector<Suggestion> list() && {
    add_software();
    add_gradients();
    if (scenario_.cluster && cluster_.pools.size() == 1 && !cluster_.torus &&
        node_count(cluster_) > 1) {
      add_faster_network();
      add_reducers();
    }
    add_spot();
    std::ranges::stable_sort(found_, {},
                             [](const Suggestion& its) { return std::pair(its.saves, -its.gain); });
    return std::move(found_);
  }

 private:
  /// Whether software sets the strategy up, and not only launches it.
  static bool is_exported(const Result& plan) {
    return std::ranges::any_of(all_of<Target>(), [&](Target target) {
      return is_current_software(target) && std::ranges::count(plan.runs_with, name_of(target)) > 0;
    });
  }

  void attempt(std::string what, std::string change, const Job& job,
               Objective saves = Objective::time) {
    if (validate_hardware(*job.workload, *job.cluster) || validate_strategy(job)) return;
    Result result = predict(job, context_);
    if (result.memory.fit() > plan_.memory.fit() ||
        result.runs_with.empty() != plan_.runs_with.empty() ||
        (is_exported(plan_) && !is_exported(result)))
      return;
    const Seconds time = whole_time(job, result.facts, result.step_time);
    if (!scenario_.limits.are_met_by(time, result.price)) return;
    double share = time / whole_time(job_, plan_.facts, plan_.step_time);
    if (saves == Objective::cost) share *= *result.price / *plan_.price;
    if (share * kTieOfLikePlans < 1)
      found_.push_back({std::move(what), std::move(change), saves, 1 - share, std::move(result)});
  }

  [[nodiscard]] Job with_workload(const std::function<void(Workload&)>& change) const {
    auto workload = std::make_shared<Workload>(*job_.workload);
    change(*workload);
    return {workload, job_.cluster, stack_for(*workload, cluster_), job_.strategy};
  }

  [[nodiscard]] Job on(const Cluster& cluster) const {
    return {job_.workload, std::make_shared<const Cluster>(cluster), job_.stack, job_.strategy};
  }

  void add_software() {
    const Workload& workload = *job_.workload;
    if (job_.stack.precision == Precision::bf16 && workload.model.layer_stack != nullptr &&
        workload.finetune.method == FinetuneMethod::full)
      attempt("fp8", "workload.precision=fp8",
              with_workload([](Workload& its) { its.precision = Precision::fp8; }));
    if (could_use_liger(job_))
      attempt("Liger's kernels", std::string(kLigerSettings), with_workload(add_liger));
    if (!job_.stack.compiled && kind_of(cluster_) == DeviceKind::gpu)
      attempt("Compiling", "workload.software.compiled=true",
              with_workload([](Workload& its) { its.compiled = true; }));
  }

  void add_gradients() {
    if (job_.strategy.gradient_precision != Precision::fp32 || replica_count(job_.strategy) == 1)
      return;
    Job job = job_;
    job.strategy.gradient_precision =
        peak_of(accelerator_of(cluster_), Precision::bf16) && job.stack.precision != Precision::fp16
            ? Precision::bf16
            : Precision::fp16;
    const std::string_view type = name_of(job.strategy.gradient_precision);
    attempt(fmt::format("{} gradients", type), fmt::format("strategy.gradient_precision={}", type),
            job);
  }

  /// The provider's machine with the same devices and the fastest NICs.
  void add_faster_network() {
    const Machine& own = cluster_.pools.front().machine;
    const Machine* fastest = &own;
    for (const Machine& other : context_.catalog.machines.entries()) {
      const bool is_alike = !own.provider.empty() && other.provider == own.provider &&
                            !other.retired && other.accelerator &&
                            other.accelerator->name == own.accelerator->name &&
                            other.devices == own.devices;
      if (is_alike && other.nics && own.nics && other.nics->total() > fastest->nics->total())
        fastest = &other;
    }
    if (fastest == &own || cluster_.servers) return;
    Cluster cluster = cluster_;
    cluster.pools.front().machine = *fastest;
    attempt("A faster network", "cluster.machine=" + fastest->name, on(cluster));
  }

  void add_reducers() {
    if (cluster_.servers || kind_of(cluster_) != DeviceKind::gpu ||
        validate_for_vertex(cluster_, *job_.workload, context_.catalog))
      return;
    Cluster cluster = cluster_;
    move_to_vertex(cluster);
    cluster.servers = usual_servers(cluster, context_.catalog);
    Job job = on(cluster);
    job.strategy.sync = Sync::reduction_server;
    job.strategy.sharding = Sharding::none;
    if (uses(job, Feature::split_beside_servers)) return;
    attempt(fmt::format("{} reducers{}", cluster.servers->nodes,
                        cluster_.platform ? "" : " on Vertex AI"),
            scenario_.describes_strategy || cluster_.platform ? "strategy.sync=reduction_server"
                                                              : "cluster.platform=vertex",
            job);
  }

  void add_spot() {
    Cluster cluster = cluster_;
    cluster.pricing = Pricing::spot;
    // Without the length of the run, preemptions cannot be counted.
    if (cluster_.pricing == Pricing::spot || !plan_.whole_run ||
        plan_.price <= DollarsPerSecond{} || !price_of(cluster))
      return;
    if (cluster.platform && validate_for_vertex(cluster, *job_.workload, context_.catalog)) return;
    attempt("Spot machines", scenario_.cluster ? "cluster.pricing=spot" : "limits.pricing=spot",
            on(cluster), Objective::cost);
  }

  const Result& plan_;
  const Job& job_;
  const Cluster& cluster_;
  const Scenario& scenario_;
  const Context& context_;
  std::vector<Suggestion> found_;
};

}  // namespace

std::vector<Suggestion> suggestions_for(const Result& plan, const Scenario& scenario,
                                        const Context& context) {
  return Suggester(plan, scenario, context).list();
}

}  // namespace rehearse
