#include <nlohmann/json.hpp>

#include "tools/interop/vertex/spec_check.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/scenario/scenario.hpp"
#include "tools/report/buying_report.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

template <class Amount>
Json or_null(const std::optional<Amount>& amount, Amount unit = Amount{1}) {
  return amount ? Json(*amount / unit) : Json();
}

Json transfers_json(const Result& result) {
  Json transfers = Json::array();
  for (const TransferSummary& transfer : result.transfers) {
    transfers.push_back({{"group", name_of(transfer.group_kind)},
                         {"operation", name_of(transfer.operation)},
                         {"algorithm", name_of(transfer.algorithm)},
                         {"type", name_of(transfer.type)},
                         {"calls", transfer.calls},
                         {"bytes", transfer.bytes.count()},
                         {"idle_time", transfer.time.count()},
                         {"link", name_of(transfer.link)},
                         {"link_bytes", transfer.link_bytes.count()}});
  }
  return transfers;
}

Json notes_json(const Notes& notes) {
  Json list = Json::array();
  for (const Note& its : notes.list)
    list.push_back(
        {{"kind", name_of(its.kind)}, {"weight", name_of(its.weight)}, {"text", its.text}});
  return list;
}

Json engine_json(const Result& result) {
  if (!result.rollout) return {};
  const Rollout& its = *result.rollout;
  return {{"weights", its.weights / kGiB}, {"kv_cache", its.cache / kGiB},
          {"sequences", its.sequences},    {"preemptions", its.preemptions},
          {"tail", result.tail.count()},   {"offloads_state", result.offloads_state}};
}

Json whole_run_json(const Result& result) {
  if (!result.whole_run) return {};
  const WholeRun& run = *result.whole_run;
  return {
      {"time", run.time().count()},
      {"time_range", {result.range.low(run.time()).count(), result.range.high(run.time()).count()}},
      {"cost", or_null(result.whole_cost())},
      {"startup", run.startup.count()},
      {"checkpoints", run.checkpoints.count()},
      {"evaluation", run.evaluation.count()},
      {"failures", run.failures.count()},
      {"preemptions", run.preemptions.count()},
      {"checkpoint_interval", run.checkpoint_interval.count()},
      {"checkpoint_size", run.checkpoint_size / kGiB},
      {"interruptions", run.interruptions}};
}

}  // namespace

Json result_json(const Result& result) {
  const Cluster& cluster = *result.job.cluster;
  const MemoryReport& memory = result.memory;
  Json breakdown;
  for (const TimeCategory category : all_of<TimeCategory>())
    breakdown[std::string(name_of(category))] = result.breakdown[category].count();
  Json phases = Json::object();
  for (const PhaseWork& work : phases_of(*result.job.workload)) {
    if (!work.is_interleaved)
      phases[std::string(name_of(work.phase))] = result.phases[work.phase].count();
  }
  Json parts;
  for (const MemoryPart part : all_of<MemoryPart>())
    parts[std::string(name_of(part))] = memory.parts[part] / kGiB;
  const auto steps = step_count(*result.job.workload);
  return {
      {"schema_version", kSchemaVersion},
      {"kind", kind_name(cluster)},
      {"accelerator", accelerator_name(cluster)},
      {"devices", device_count(cluster)},
      {"fits", memory.fits()},
      {"fit", name_of(memory.fit())},
      {"step_time", result.step_time.count()},
      {"step_time_range",
       {result.range.low(result.step_time).count(), result.range.high(result.step_time).count()}},
      {"measured", result.is_measured},
      {"breakdown", breakdown},
      {"phases", phases},
      {"engine", engine_json(result)},
      {"memory_phase", name_of(memory.phase)},
      {"peak_memory", memory.peak / kGiB},
      {"memory_needed", memory.device.needed / kGiB},
      {"memory_shown", memory.held() / kGiB},
      {"memory_range", {memory.low() / kGiB, memory.high() / kGiB}},
      {"memory_capacity", or_null(memory.device.capacity, kGiB)},
      {"memory", parts},
      {"host_memory_needed", memory.host.needed / kGiB},
      {"mfu", result.mfu()},
      {"samples_per_second", result.samples_per_second()},
      {"price_per_hour", or_null(result.price, per(Dollars{1}, kHour))},
      {"availability", result.price ? Json(name_of(result.availability)) : Json()},
      {"min_term", result.min_term > Seconds{} ? Json(result.min_term.count()) : Json()},
      {"cost_per_step", or_null(result.cost_per_step())},
      {"purchase", purchase_json(result.purchase)},
      {"steps", steps ? Json(*steps) : Json()},
      {"total_time", or_null(result.total_time())},
      {"cost", or_null(result.cost())},
      {"whole_run", whole_run_json(result)},
      {"parameters", result.facts.parameters},
      {"parameters_per_device", memory.parameters},
      {"transfers", transfers_json(result)},
      {"runs_with", result.runs_with},
      {"assumptions", result.notes.assumptions()},
      {"warnings", result.notes.warnings()},
      {"notes", notes_json(result.notes)},
      {"platform_needs", vertex_needs(result)},
      {"scenario", write_scenario(result.job)}};
}

Json remedies_json(const std::vector<Remedy>& remedies) {
  Json list = Json::array();
  for (const Remedy& remedy : remedies)
    list.push_back({{"change", remedy.change.text()},
                    {"in_library", remedy.in_library},
                    {"result", result_json(remedy.result)}});
  return list;
}

Json collective_json(const CollectiveResult& result, const Cluster& cluster) {
  return {{"schema_version", kSchemaVersion},       {"time", result.time.count()},
          {"algorithm", name_of(result.algorithm)}, {"bus_bandwidth", result.bus_bandwidth.count()},
          {"devices", device_count(cluster)},       {"assumptions", cluster.notes.assumptions()}};
}

}  // namespace rehearse
