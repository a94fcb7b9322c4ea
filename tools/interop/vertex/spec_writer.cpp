#include "tools/interop/vertex/spec_writer.hpp"

#include <cmath>
#include <regex>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "tools/interop/launch/start_command.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {
namespace {

Json pool_json(const VmShape& shape, Count replicas, const Json& container) {
  Json machine{{"machineType", shape.machine_type}};
  if (shape.accelerator_count > 0)
    machine.update({{"acceleratorType", shape.accelerator_type},
                    {"acceleratorCount", shape.accelerator_count}});
  if (!shape.topology.empty()) machine["tpuTopology"] = shape.topology;
  if (shape.needs_reservation) {
    machine["reservationAffinity"] = {{"reservationAffinityType", "SPECIFIC_RESERVATION"},
                                      {"key", "compute.googleapis.com/reservation-name"},
                                      {"values", Json::array({"RESERVATION"})}};
  }
  Json pool{{"machineSpec", machine}, {"replicaCount", replicas}, {"containerSpec", container}};
  if (!shape.boot_disk.empty()) pool["diskSpec"] = {{"bootDiskType", shape.boot_disk}};
  return pool;
}

/// Adds the fields of a map that `target` lacks in either spelling, but for those that are named.
void keep_fields(Json& target, const SpecMap& map,
                 std::initializer_list<std::string_view> but = {}) {
  for (const Node& field : map.fields()) {
    const auto same = [&](std::string_view key) {
      return normalised(key) == normalised(field.key);
    };
    bool taken = std::ranges::any_of(but, same);
    for (const auto& entry : target.items()) taken = taken || same(entry.key());
    if (!taken) target[field.key] = json_of(field);
  }
}

/// The API's fields as the Python SDK spells them. Those of a pool hold no keys of the user's own.
Json in_snake_case(const Json& value) {
  if (value.is_primitive()) return value;
  Json spelled = value.is_array() ? Json::array() : Json::object();
  for (const auto& entry : value.items()) {
    static const std::regex kCapital("[A-Z]");
    Json& slot =
        value.is_array()
            ? spelled.emplace_back()
            : spelled[boost::to_lower_copy(std::regex_replace(entry.key(), kCapital, "_$&"))];
    slot = in_snake_case(entry.value());
  }
  return spelled;
}

}  // namespace

Json spec_for(const Result& plan) {
  const Cluster& cluster = *plan.job.cluster;
  Json container{{"imageUri", "IMAGE_URI"}};
  if (plan.job.strategy.sync == Sync::parameter_server)
    container["env"].push_back(
        {{"name", "DISTRIBUTION_STRATEGY"}, {"value", "ParameterServerStrategy"}});
  if (plan.job.stack.expandable_segments)
    container["env"].push_back({{"name", kAllocatorVariable}, {"value", kExpandableSegments}});
  const VmShape& worker = *worker_shape(cluster);
  Json pools = Json::array(
      {pool_json(cluster.torus ? worker : *shape_of(cluster.pools.front().machine), 1, container)});
  if (!cluster.torus && node_count(cluster) > 1)
    pools.push_back(pool_json(worker, node_count(cluster) - 1, container));
  if (cluster.servers) {
    if (pools.size() < kServerPool) pools.push_back(Json::object());
    if (plan.job.strategy.sync == Sync::reduction_server)
      container["imageUri"] = vertex_rules().reduction_images.front() + ":latest";
    pools.push_back(
        pool_json(*shape_of(cluster.servers->machine), cluster.servers->nodes, container));
  }
  Json spec{{"workerPoolSpecs", pools}};
  if (cluster.pricing == Pricing::spot) spec["scheduling"]["strategy"] = "SPOT";
  if (const auto timeout = timeout_for(plan))
    spec["scheduling"]["timeout"] = fmt::format("{:.0f}s", timeout->count());
  return spec;
}

Json spec_moved_to(const Result& plan, const JobSpec& job) {
  Json spec = spec_for(plan);
  Json& pools = spec["workerPoolSpecs"];
  const std::vector<const PoolSpec*> trainers = job.trainers();
  for (std::size_t index = 0; index < pools.size(); ++index) {
    if (pools[index].empty()) continue;
    const PoolSpec& old = index == kServerPool  ? job.pools[index]
                          : index == kChiefPool ? *trainers.front()
                                                : *trainers.back();
    const bool is_reducer =
        index == kServerPool && plan.job.strategy.sync == Sync::reduction_server;
    if (is_reducer && !old.runs_reduction_image()) continue;
    if (!old.image.empty() || old.map.find("pythonPackageSpec") != nullptr)
      pools[index].erase("containerSpec");
    if (old.machine.find("reservationAffinity") != nullptr)
      pools[index]["machineSpec"].erase("reservationAffinity");
    keep_fields(pools[index]["machineSpec"], old.machine,
                {"acceleratorType", "acceleratorCount", "tpuTopology"});
    if (pools[index].contains("diskSpec"))
      keep_fields(pools[index]["diskSpec"], old.map.section("diskSpec"));
    keep_fields(pools[index], old.map);
  }
  const PoolSpec& evaluators = job.pools[kEvaluatorPool];
  if (evaluators.runs() && !evaluators.runs_reduction_image() && !plan.job.cluster->torus) {
    while (pools.size() < kEvaluatorPool) pools.push_back(Json::object());
    keep_fields(pools.emplace_back(Json{{"replicaCount", 1}}), evaluators.map);
  }
  Json scheduling = spec.value("scheduling", Json::object());
  const Node* timeout = job.scheduling().find("timeout");
  if (timeout != nullptr && api_duration(*timeout) >= timeout_for(plan))
    scheduling.erase("timeout");
  keep_fields(scheduling, job.scheduling(), {job.pricing() == Pricing::spot ? "strategy" : ""});
  if (!scheduling.empty()) spec["scheduling"] = scheduling;
  keep_fields(spec, job.spec, {"scheduling"});
  return spec;
}

std::string job_file_with(const Json& spec, const JobSpec& job) {
  const Node* old_pools =
      job.document->is_list() ? job.document.get() : job.spec.find("workerPoolSpecs");
  const bool snake_case = std::ranges::any_of(
      old_pools->children, [](const Node& pool) { return pool.find("machine_spec") != nullptr; });
  const Json pools = snake_case ? in_snake_case(spec["workerPoolSpecs"]) : spec["workerPoolSpecs"];
  Json file = json_of(*job.document);
  if (file.is_array()) {
    file = pools;
  } else {
    Json* inner = &file;
    for (const std::string& key : job.path) inner = &(*inner)[key];
    (*inner)[old_pools->key] = pools;
    const Node* old_terms = job.spec.find("scheduling");
    if (old_terms != nullptr || spec.contains("scheduling"))
      (*inner)[old_terms != nullptr ? old_terms->key : "scheduling"] =
          spec.value("scheduling", Json::object());
  }
  const std::string& text = job.document->at.source->text;
  const bool is_json =
      std::string_view("{[").find(text[job.document->at.offset]) != std::string_view::npos;
  return is_json ? json_text(file, true) : yaml_text(file) + "# Corrected by `rehearse check`.\n";
}

std::optional<Seconds> timeout_for(const Result& plan) {
  constexpr double kMargin = 1.25;
  constexpr Seconds kLongest = 3650 * kDay;
  if (!plan.whole_run) return std::nullopt;
  const Seconds longest = plan.range.high(plan.whole_run->time());
  if (longest <= vertex_rules().default_timeout) return std::nullopt;
  return std::min(kLongest, kDay * std::ceil(kMargin * longest / kDay));
}

}  // namespace rehearse
