#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

// The questions that users bring, with a senior engineer's verdicts. The verdicts and their
// estimates are model-labelled, and the estimates are good to about 30%.

namespace {

Result best(const std::string& yaml, const Settings& settings = {}) {
  return advise(yaml, settings, {Objective::time, 1}).plans.at(0);
}

double days(const Result& result) { return *result.total_time() / kDay; }

}  // namespace

TEST_CASE("T01: several machines beat one of them, but one machine with all the GPUs is faster") {
  const std::string job = example("several-machines");
  const Result several = simulate(job);
  CHECK(several.memory.fits());
  CHECK(several.step_time.count() < 0.5 * step(job, {"cluster.nodes=1", "strategy.data=4"}));
  CHECK(several.step_time.count() > step(job, {"cluster.nodes=1", "cluster.machine.devices=16",
                                               "cluster.machine.interconnect.kind=nvswitch"}));
}

TEST_CASE("T02: a pod slice takes about two weeks, one GPU cannot, and CPUs take ages") {
  const std::string job = example("tpu-pod");
  CHECK(days(best(job)) == near(14, 0.3));
  CHECK(advise(job, {"cluster={machine: a2-ultragpu-1g}"}).plans.empty());
  CHECK(days(best(job, {"cluster={machine: m3-ultramem-128}"})) > 100 * 365);
  CHECK(days(best(job, {"cluster={machine: n2-highmem-128, nodes: 64}"})) > 5 * 365);
}

TEST_CASE("T03: sharded tables with replicated dense layers beat the other options") {
  const std::string job = example("recommender");
  CHECK_FALSE(simulate(job, {"strategy.embeddings=replicated"}).memory.fits());
  CHECK(simulate(job, {"strategy.embeddings=replicated", "workload.optimizer=sgd"}).memory.fits());
  for (const char* optimizer : {"workload.optimizer=adagrad", "workload.optimizer=sgd"}) {
    const Result sharded = simulate(job, {optimizer});
    CHECK(sharded.memory.fits());
    const double time = sharded.step_time.count();
    CHECK(time < step(job, {optimizer, "strategy={embeddings: replicated}"}));
    CHECK(time < step(job, {optimizer, "strategy={embeddings: replicated}",
                            "workload.model.embedding_gradients=dense"}));
    CHECK(time < step(job, {optimizer, "strategy={tensor: 16}"}));
    // A TPU slice has faster links than these nodes, and sharding wins there too.
    CHECK(step(job, {optimizer, "cluster={tpu: v3-8}"}) <
          step(job, {optimizer, "strategy={}", "cluster={tpu: v3-8}"}));
    const Strategy chosen = best(job, {optimizer, "strategy={}"}).job.strategy;
    CHECK(chosen.embeddings == Embeddings::sharded);
    CHECK(chosen.data == 16);
  }
}

TEST_CASE("T04: a huge model has to be split, and a huge data set changes no memory") {
  const std::string job = example("too-big-for-one-gpu");
  const Result replicas = simulate(job);
  CHECK_FALSE(replicas.memory.fits());
  CHECK(state_gib(replicas) == near(306, 0.01));
  CHECK(simulate(job, {"strategy={tensor: 8}"}).memory.fits());
  CHECK(simulate(job, {"strategy={sharding: full}"}).memory.fits());
  CHECK(simulate(job, {"workload.model=gpt-2", "workload.seq_len=1024", "workload.tokens=100T"})
            .memory.fits());
}

TEST_CASE("T05: TPU v4 is faster for each chip, and v5e does more for each dollar") {
  const Result v5e = best(example("tpu-generations"));
  const Result v4 = best(example("tpu-generations"), {"cluster.tpu.accelerator=tpu-v4"});
  CHECK(v4.step_time < v5e.step_time);
  CHECK(*v5e.cost() < *v4.cost());
}

TEST_CASE("T06: matrix units win, and the generation matters more than the family") {
  const auto on = [](const char* limit) {
    return best(example("cpu-gpu-or-tpu"), {"limits.max_devices=4", limit}).step_time;
  };
  CHECK(on("limits.kinds=[cpu]") > 5 * on("limits.accelerators=[tpu-v5p]"));
  CHECK(on("limits.accelerators=[h100-sxm]") < on("limits.accelerators=[tpu-v4]"));
  CHECK(on("limits.accelerators=[tpu-v5p]") < on("limits.accelerators=[v100-16gb]"));
}

TEST_CASE("T07: four nodes need 13 reducers, and TPUs cannot use them") {
  const std::string job = example("reduction-server");
  CHECK(step(job) < step(job, {"strategy.sync=all_reduce"}));
  CHECK(step(job, {"cluster.servers.nodes=26"}) == near(step(job), 0.01));
  const Result sized = best(job, {"cluster={machine: a2-highgpu-8g, nodes: 4}",
                                  "strategy={sync: reduction_server, data: 32}"});
  CHECK(sized.job.cluster->servers->nodes == 13);
  CHECK_THROWS_AS(simulate(job, {"cluster.tpu=v4-64"}), InputError);
}

TEST_CASE("T08: many GPUs with data parallelism shorten training most") {
  const std::string job = example("data-parallel");
  const Seconds many = simulate(job).step_time;
  for (const char* other : {"cluster={machine: c3-standard-176}",
                            "cluster={machine: a2-highgpu-1g}", "cluster={tpu: v6e-1}"}) {
    CHECK(many * 5 < best(job, {other, "strategy={}"}).step_time);
  }
}

TEST_CASE("T09: a tiny model is cheapest on one CPU machine, which takes minutes") {
  const Advice advice = advise(
      "workload: {model: {kind: recommender, tables: [{count: 5, rows: 1000, dim: 16}], "
      "dense_features: 20, "
      "bottom_mlp: [64, 16], top_mlp: [64, 1], interaction: concat}, global_batch: 256, samples: "
      "10M}\nlimits: {max_devices: 4}");
  const Cluster& cheapest = *advice.cheapest->job.cluster;
  CHECK(accelerator_of(cheapest.pools.front()).kind == DeviceKind::cpu);
  CHECK(node_count(cheapest) == 1);
  CHECK(*advice.cheapest->total_time() < Seconds{300});
}

TEST_CASE("T10: fp64 and custom kernels rule TPUs out, with the reason") {
  for (const auto& need : std::vector<std::pair<const char*, const char*>>{
           {"precision: fp64", "fp64"},
           {"needs: [custom_ops]", "custom_ops"},
           {"needs: [dynamic_shapes]", "dynamic_shapes"}}) {
    const Advice advice = advise(fmt::format(
        "{{workload: {{model: gpt-2, global_batch: 64, {}}}, limits: {{max_devices: 4}}}}",
        need.first));
    for (const Result& plan : advice.frontier) CHECK_FALSE(plan.job.cluster->torus);
    const auto tpu = std::ranges::find(advice.rejected, "tpu-v5p", &Rejection::option);
    REQUIRE(tpu != advice.rejected.end());
    CHECK(contains(tpu->reason, need.second));
  }
}

TEST_CASE("P06: on 8 nodes reducers pay in time and money, but with fewer than 15 the ring wins") {
  const std::string job = example("reduction-server-8-nodes");
  const Result reducers = simulate(job);
  const Result ring =
      simulate(job, {"cluster={machine: a2-highgpu-8g, nodes: 8}", "strategy.sync=all_reduce"});
  CHECK(ring.step_time / reducers.step_time > 1.4);
  CHECK(*reducers.cost() < *ring.cost());
  CHECK(step(job, {"cluster.servers.nodes=12"}) > ring.step_time.count());
  CHECK(step(job, {"cluster.servers.nodes=15"}) < ring.step_time.count());
}

TEST_CASE("P07: on 2 nodes reducers gain nothing") {
  const std::string job = example("reduction-server-2-nodes");
  CHECK(step(job) == near(step(job, {"strategy.sync=all_reduce"}), 0.03));
  CHECK_FALSE(advise(job, {"strategy={data: 16}"}).cheapest->job.cluster->servers);
}

}  // namespace rehearse::testing
