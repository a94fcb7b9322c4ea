#include "tools/analysis/launch/export.hpp"

#include <utility>

#include <fmt/format.h>

#include "tools/analysis/advise/follow_up_search.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/interop/launch/export_builder.hpp"
#include "tools/interop/vertex/vertex_shapes.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {
namespace {

class Exporter {
 public:
  Exporter(Target target, Scenario scenario, const Context& context)
      : target_(target),
        framework_(framework_of(target)),
        scenario_(std::move(scenario)),
        context_(context) {}

  Export run() && {
    done_.software = framework_ != nullptr ? support_of(target_)->software : title_of(target_);
    adopt_framework();
    if (target_ == Target::vertex) adopt_platform();
    done_.plan = scenario_.cluster ? predict_training(scenario_, context_) : best_plan(scenario_);
    if (!done_.plan) {
      done_.refusals.push_back(
          {scenario_.document->locate("limits"),
           fmt::format("no plan within the limits can run under {}", done_.software),
           "`rehearse advise` says why, and what would help"});
      return std::move(done_);
    }
    if (!scenario_.cluster)
      done_.notes.push_back(
          fmt::format("No `cluster` is given, so this is the fastest plan for it: {}.",
                      hardware_phrase(*done_.plan->job.cluster)));
    if (!done_.plan->memory.fits()) search_open_keys();
    ExportBuilder builder = built(*done_.plan);
    for (const ValidationError& invalid : builder.errors)
      done_.refusals.push_back(
          {scenario_.document->locate(invalid.key), invalid.message, invalid.help});
    if (done_.refusals.empty()) {
      done_.text = std::move(builder.text);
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

  void adopt_framework() {
    Workload workload = *scenario_.workload;
    if (framework_ != nullptr &&
        !(workload.names_framework && is_for(target_, framework_of(workload)))) {
      const FrameworkProfile& named = *workload.frameworks[DeviceKind::gpu];
      const bool was_named = workload.names_framework;
      set_framework(workload, framework_);
      if (was_named && named.fitted_as != workload.frameworks[DeviceKind::gpu]->fitted_as) {
        done_.notes.push_back(fmt::format("The scenario names {}; the prediction here is for {}.",
                                          named.name, framework_->name));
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
    if (sync == Sync::all_reduce && cluster.servers) {
      cluster.servers.reset();
      done_.notes.emplace_back(
          "The servers are left out: they would stand idle without `strategy.sync`.");
    } else if (sync != Sync::all_reduce && !cluster.servers && !cluster.torus) {
      cluster.servers = usual_servers(cluster, context_.catalog);
    }
    scenario_.cluster = std::make_shared<const Cluster>(std::move(cluster));
  }

  /// The fastest that the target takes, else the fastest, whose refusal says what is in the way.
  [[nodiscard]] std::optional<Result> best_plan(const Scenario& scenario) const {
    SearchOptions options = SearchOptions().for_one([&](const Cluster& cluster) {
      return (!cluster.servers || (cluster.platform && target_ != Target::slurm) ||
              scenario.strategy.sync) &&
             (!cluster.torus || target_ == Target::vertex || target_ == Target::maxtext ||
              scenario.cluster) &&
             (kind_of(cluster) != DeviceKind::cpu || framework_ == nullptr || scenario.cluster);
    });
    options.top = 10;
    const Shortlist list = scenario.cluster
                               ? FollowUpSearch(scenario, {}, options, context_).top_plans()
                               : shortlist(scenario, options, context_);
    for (const Result& plan : list.plans) {
      if (built(plan).errors.empty()) return plan;
    }
    return list.plans.empty() ? std::nullopt : std::optional(list.plans.front());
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
    plain.strategy = with_defaults({}, job.stack, device_count(*job.cluster));
    const Json usual = write_scenario(plain)["strategy"];
    Json strategy = Json::object();
    for (const auto& [key, value] : whole["strategy"].items()) {
      if (key == "micro_batch" || usual.value(key, Json()) != value) strategy[key] = value;
    }
    done_.nearest_settings.push_back("strategy=" + flow_text(strategy));
  }

  Target target_;

  const Framework* framework_;
  Scenario scenario_;
  const Context& context_;
  Export done_;
};

}  // namespace

Export export_to(Target target, Scenario scenario, const Context& context) {
  if (!scenario.workload)
    scenario.refuse({"collective", "a lone collective cannot be launched", "give a `workload`"});
  return Exporter(target, std::move(scenario), context).run();
}

}  // namespace rehearse
