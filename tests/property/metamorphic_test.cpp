// One thing changes in a random scenario, and the result has to move the way that physics says.

#include "models/training/simulator.hpp"
#include "tests/support/for_all.hpp"
#include "tests/support/random_scenario.hpp"

namespace rehearse::testing {
namespace {

/// Flows that meet at other instants share their links otherwise, which may cost this much.
constexpr double kSlack = 1.02;

using Improvement = void (*)(Machine&, double);

const std::array<Improvement, 5> kImprovements{
    [](Machine& its, double factor) {
      for (FlopsPerSecond& peak : its.accelerator->flops.values) peak *= factor;
    },
    [](Machine& its, double factor) { its.accelerator->memory_bandwidth *= factor; },
    [](Machine& its, double factor) { its.accelerator->host_bandwidth *= factor; },
    [](Machine& its, double factor) {
      its.interconnect.bandwidth *= factor;
      its.accelerator->interconnect.bandwidth *= factor;
    },
    [](Machine& its, double factor) {
      if (its.nics) its.nics->bandwidth *= factor;
    }};

template <class Change>
double time_with(Job job, Change change) {
  auto cluster = std::make_shared<Cluster>(*job.cluster);
  change(*cluster, job.strategy);
  job.cluster = cluster;
  return Simulator(job.workload, cluster, shipped()).step_time(job).count();
}

}  // namespace

TEST_CASE("better hardware does not slow a fixed plan, and 1% of it makes no cliff") {
  for_all(random_scenario, 150, [](const std::string& yaml) {
    const Result base = simulate(yaml);
    const double before = base.step_time.count();
    for (const Improvement improve : kImprovements) {
      for (const double factor : {1.01, 2.0}) {
        const double after = time_with(base.job, [&](Cluster& cluster, Strategy&) {
          for (Pool& pool : cluster.pools) improve(pool.machine, factor);
        });
        RC_ASSERT(after < before * kSlack);
        RC_ASSERT(after > before / factor / kSlack);
      }
    }
    RC_ASSERT(time_with(base.job, [](Cluster& cluster, Strategy&) {
                for (Pool& pool : cluster.pools) {
                  if (pool.machine.nics) pool.machine.nics->count *= 2;
                }
              }) < before * kSlack);
  });
}

TEST_CASE("a node at 99% of its speed costs about 1% at most") {
  for_all(random_scenario, 100, [](const std::string& yaml) {
    const Result base = simulate(yaml);
    // A fault would also end the lockstep of a TPU's chips.
    if (base.job.cluster->torus) return;
    const double after = time_with(base.job, [](Cluster& cluster, Strategy&) {
      cluster.faults.push_back({.node = 0, .device = {}, .compute_factor = 0.99});
    });
    RC_ASSERT(after < base.step_time.count() / 0.99 * kSlack);
  });
}

TEST_CASE("more recomputation and a wider shard group need no more memory") {
  for_all(random_scenario, 200, [](const std::string& yaml) {
    Job job = simulate(yaml).job;
    const Simulator simulator(job.workload, job.cluster, shipped());
    job.strategy.recompute_layers.reset();
    job.strategy.recompute = Recompute::none;
    const Bytes plain = simulator.memory(job).peak;
    for (const Recompute recompute : {Recompute::selective, Recompute::full}) {
      job.strategy.recompute = recompute;
      // With one layer in flight there is nothing to drop, and its input is kept as well.
      RC_ASSERT(simulator.memory(job).peak / plain < 1.05);
    }
    const Bytes state = simulator.memory(job).parts[MemoryPart::optimizer];
    job.strategy.shard_group = replica_count(job.strategy);
    RC_ASSERT(simulator.memory(job).parts[MemoryPart::optimizer].count() <= state.count());
  });
}

}  // namespace rehearse::testing
