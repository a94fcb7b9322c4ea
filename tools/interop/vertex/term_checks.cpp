#include <fmt/format.h>

#include "tools/interop/vertex/findings.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

void check_flex_start(const JobSpec& job, Findings& findings) {
  const SpecMap scheduling = job.scheduling();
  const VmShape* first = job.pools[kChiefPool].shape;
  if (first != nullptr && !first->flex_start) {
    findings.error(
        "flex_start", scheduling.at("strategy"),
        fmt::format("FLEX_START does not offer {}", first->is_tpu() ? "TPUs" : first->name),
        "use L4, A100, H100, H200 or B200 GPUs, or another `strategy`");
  }
  for (const PoolSpec& pool : job.pools) {
    if (first == nullptr || !pool.runs() || pool.shape == nullptr || pool.shape == first) continue;
    findings.error(
        "flex_start", pool.machine.at("machineType"),
        fmt::format(
            "FLEX_START needs the same machines in all pools, and pool {} differs from pool 0",
            pool.index),
        pool.runs_reduction_image() ? "remove the reducers, or use another `strategy`"
                                    : "make them alike, or use another `strategy`");
  }
  const Node* timeout = scheduling.find("timeout");
  const Seconds most = vertex_rules().flex_start_timeout;
  if (timeout != nullptr && api_duration(*timeout) > most) {
    findings.error(
        "flex_start", timeout->at,
        fmt::format("a FLEX_START job runs for at most {}", time_text(most)),
        fmt::format("set `timeout: {:.0f}s`, and go on from a checkpoint", most.count()));
  }
}

}  // namespace

void check_terms(const JobSpec& job, Findings& findings) {
  const std::string name = job.job.text("displayName");
  const Count most = vertex_rules().most_name_length;
  if (std::ranges::count_if(name, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; }) >
      most)
    findings.error("name", job.job.at("displayName"),
                   fmt::format("`displayName` is longer than {} characters", most), "shorten it");

  const SpecMap scheduling = job.scheduling();
  for (const char* field : {"timeout", "maxWaitDuration"}) {
    const Node* time = scheduling.find(field);
    if (time != nullptr && !api_duration(*time))
      findings.error("duration", time->at,
                     fmt::format("`{}` must be seconds that end in `s`", time->key),
                     "write 7 days as `604800s`");
  }
  if (scheduling.flag("disableRetries") && scheduling.flag("restartJobOnWorkerRestart")) {
    findings.warn("retries", scheduling.at("restartJobOnWorkerRestart"),
                  "`disableRetries` overrides `restartJobOnWorkerRestart`",
                  "remove one of the two");
  }
  // The last three are older names, which the API still has.
  constexpr auto kStrategies = spelled("", "STANDARD", "SPOT", "FLEX_START", "ON_DEMAND",
                                       "LOW_COST", "STRATEGY_UNSPECIFIED");
  const std::string strategy = job.scheduling_strategy();
  if (std::ranges::count(kStrategies, strategy) == 0)
    findings.error("strategy", scheduling.at("strategy"),
                   fmt::format("{} is no scheduling strategy", strategy),
                   "use STANDARD, SPOT or FLEX_START");
  if (strategy == "FLEX_START") check_flex_start(job, findings);
  const VmShape* first = job.pools[kChiefPool].shape;
  if (strategy == "SPOT" && first != nullptr && !first->spot)
    findings.error("spot", scheduling.at("strategy"),
                   "a TPU pod slice, which has several hosts, cannot be SPOT",
                   "use STANDARD, or a slice of one host");
}

}  // namespace rehearse
