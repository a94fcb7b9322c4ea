#include "tools/interop/vertex/spec_check.hpp"

#include <cmath>

#include <fmt/format.h>

#include "tools/interop/vertex/spec_writer.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {

SpecCheck check_spec(const JobSpec& job, const Catalog& catalog) {
  SpecCheck check;
  std::vector<Fleet> fleets;
  for (const PoolSpec& pool : job.pools) {
    if (pool.is_written()) check_pool(pool, check.findings);
    if (pool.shape != nullptr && pool.runs())
      fleets.push_back({pool.shape, pool.is_tpu() ? 1 : pool.replicas});
  }
  check_roles(job, catalog, check.findings);
  check_terms(job, check.findings);
  check.findings.sort_by_place();
  if (!fleets.empty()) check.findings.notes.push_back(quota_sentence(fleets, job.pricing()));

  check.training_devices = 0;
  for (const PoolSpec* pool : job.trainers()) {
    const VmShape* shape = pool->shape;
    if (shape == nullptr) check.training_devices.reset();
    if (check.training_devices)
      *check.training_devices += shape->is_tpu() ? shape->chips : shape->gpus() * pool->replicas;
  }
  const PoolSpec& servers = job.pools[kServerPool];
  check.reducers = servers.runs_reduction_image() ? servers.replicas : 0;
  return check;
}

std::vector<std::string> vertex_needs(const Result& plan) {
  const Cluster& cluster = *plan.job.cluster;
  const VmShape* shape = cluster.platform ? worker_shape(cluster) : nullptr;
  if (shape == nullptr) return {};
  std::vector<std::string> needs{quota_sentence(fleets_of(cluster), cluster.pricing)};
  if (shape->needs_reservation) needs.push_back(shape->machine_type + " needs a reservation.");
  if (const auto timeout = timeout_for(plan)) {
    const Seconds usual = vertex_rules().default_timeout;
    needs.push_back(
        fmt::format("The run {} the default timeout of {}: set `scheduling.timeout` to {:.0f}s, as "
                    "`export` does.",
                    plan.whole_run->time() > usual ? "would pass" : "may pass", time_text(usual),
                    timeout->count()));
  }
  return needs;
}

}  // namespace rehearse
