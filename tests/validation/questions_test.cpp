#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

// The questions that users bring, with a senior engineer's verdicts. The verdicts and their
// estimates are model-labelled, and the estimates are good to about 30%.

namespace {

/// The fastest that fits, whatever software it needs.
Result best(const std::string& yaml, const Settings& settings = {}) {
  const Host host = local_host(2);
  return chosen_plan(scenario(yaml, settings),
                     {.objective = Objective::time, .eligible = kAnyStrategy},
                     {catalog(), shipped(), host})
      .value();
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

TEST_CASE("T11: a smaller micro-batch is the first cure when activations overflow") {
  const Result full = simulate(
      "{workload: {model: bert-large, seq_len: 512, global_batch: 64, precision: fp32, software: "
      "{attention: unfused}}, cluster: {machine: {accelerator: t4, devices: 1}}, strategy: "
      "{micro_batch: 64}}");
  CHECK_FALSE(full.memory.fits());
  CHECK(state_gib(full) == near(5, 0.02));
  CHECK(gib(full, MemoryPart::activations) > 64 * 1.2);
  CHECK(remedies_for(scenario_of(full.job, catalog()), full, {catalog(), shipped(), local_host(1)})
            .front()
            .change.text()
            .starts_with("strategy.micro_batch"));
}

TEST_CASE("P01: QLoRA of an 8B model needs one GPU, and an A100 costs about what an L4 does") {
  const std::string job = example("qlora");
  const Result l4 = best(job, {"cluster={machine: g2-standard-8}"});
  const Result a100 = best(job, {"cluster={machine: a2-highgpu-1g}"});
  CHECK(*l4.total_time() / kHour == near(30, 0.35));
  CHECK(*a100.total_time() / kHour == near(9, 0.35));
  CHECK(*a100.cost() / *l4.cost() == near(1, 0.5));
  // Eight newer GPUs tie on the steps alone, but are paid for while they start.
  const Advice advice = advise(job, {}, {Objective::cost});
  CHECK(device_count(*std::ranges::min(advice.plans, {}, &Result::whole_cost).job.cluster) == 1);
}

TEST_CASE("P02: full fine-tuning of an 8B model needs sharding, offload or LoRA") {
  const std::string job =
      "{workload: {model: llama-3-8b, seq_len: 4096, global_batch: 32}, cluster: {machine: "
      "a2-ultragpu-1g}}";
  CHECK_FALSE(simulate(job).memory.fits());
  CHECK(state_gib(simulate(job)) == near(120, 0.01));
  CHECK(best(job).job.strategy.offload[Offload::optimizer]);
  CHECK_FALSE(offloads(best(job, {"cluster.machine=a2-ultragpu-4g"}).job.strategy));
  CHECK_FALSE(offloads(advise(job, {"cluster.machine=a2-highgpu-8g"}).recommended()->job.strategy));
  CHECK(simulate(job, {"workload.finetune=lora"}).memory.fits());
}

TEST_CASE("P04: 200B tokens take an 8B model four to six days on 64 H100s") {
  const Result plan = best(example("llama-3-8b"), {"cluster={machine: a3-highgpu-8g, nodes: 8}"});
  CHECK(days(plan) == near(5, 0.2));
  CHECK(plan.job.strategy.sharding != Sharding::none);
  CHECK(plan.job.strategy.tensor <= 2);
}

TEST_CASE("P05: a 1B model meets three days on 16 H100s or 32 A100s, and is unsafe on 8 H100s") {
  const std::string job =
      "{workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 512, tokens: 100B}, limits: "
      "{deadline: 3 days}}";
  CHECK(days(best(job, {"cluster={machine: a3-highgpu-8g, nodes: 2}"})) == near(1.6, 0.3));
  CHECK(days(best(job, {"cluster={machine: a2-ultragpu-8g, nodes: 4}"})) == near(2, 0.3));
  const Advice eight =
      advise(job, {"cluster={machine: a3-highgpu-8g}", "workload.software.framework=pytorch"});
  CHECK(days(*eight.best_or_nearest()) == near(3, 0.15));
  CHECK(deadline_at_risk(*eight.best_or_nearest(), eight.scenario.limits));
  CHECK(advise(job, {"cluster={machine: a3-highgpu-8g}", "limits.deadline=2d"})
            .remedies.at(0)
            .change.text() == "cluster.nodes=2");
}

TEST_CASE("P09: four RTX 4090s run LoRA as plain replicas, and cannot fine-tune in full") {
  const std::string job =
      "{workload: {model: llama-2-7b, seq_len: 2048, global_batch: 32, finetune: {method: lora, "
      "rank: 8}}, cluster: {machine: {accelerator: rtx-4090, devices: 4, interconnect: {kind: "
      "pcie, bandwidth: 16 GB/s}}}}";
  const Result replicas = best(job, {"strategy={data: 4, sharding: none}"});
  CHECK(best(job, {"cluster.machine.devices=1"}).step_time / replicas.step_time == near(4, 0.05));
  CHECK(replicas.step_time < best(job, {"strategy={tensor: 4}"}).step_time);
  CHECK(replicas.step_time < best(job, {"strategy={data: 4, sharding: full}"}).step_time);
  CHECK(is_tied(replicas, best(job), Objective::time));
  CHECK(advise(job, {"workload.finetune=full"}).plans.empty());
}

TEST_CASE("P11: Mixtral computes like a 13B model and takes the memory of a 47B one") {
  const std::string job =
      "{workload: {model: mixtral-8x7b, seq_len: 4096, global_batch: 256}, cluster: {machine: "
      "a3-highgpu-8g, nodes: 4}}";
  const Result sparse = best(job);
  const Result dense = best(job, {"workload.model=llama-2-13b"});
  CHECK(sparse.breakdown[TimeCategory::compute] / dense.breakdown[TimeCategory::compute] ==
        near(1, 0.3));
  CHECK(state_gib(simulate(job, {"strategy.micro_batch=1"})) == near(696, 0.01));
  CHECK(sparse.job.strategy.expert <= 8);
  CHECK((sparse.job.strategy.pipeline > 1 || sparse.job.strategy.sharding != Sharding::none));
}

TEST_CASE("P12: 64 H100s are about 1.5 times as fast as a v5p-128, which has 64 chips") {
  const std::string job = example("llama-3-8b");
  const Result tpu = best(job, {"workload.software.framework=jax", "cluster.tpu=v5p-128"});
  const Result gpus =
      best(job, {"workload.software.framework=jax", "cluster={machine: dgx-h100, nodes: 8}"});
  CHECK(device_count(*tpu.job.cluster) == 64);
  CHECK(tpu.step_time / gpus.step_time == near(1.5, 0.3));
}

TEST_CASE("P13: an H200 beats an H100 by more where memory limits the plan") {
  const auto gain = [](const std::string& model, const Settings& settings = {}) {
    const auto on = [&](const std::string& device) {
      return advise(fmt::format(
                        "{{workload: {{model: {}, seq_len: 8192, global_batch: 256}}, "
                        "cluster: {{machine: {{base: dgx-h100, accelerator: {}}}, nodes: 4}}}}",
                        model, device),
                    settings)
          .recommended()
          ->step_time;
    };
    return on("h100-sxm") / on("h200") - 1;
  };
  CHECK(gain("llama-3-70b") > 0.05);
  CHECK(gain("llama-3-70b") < 0.3);
  // At a strategy that fits both, only the bandwidth is left.
  CHECK(gain("llama-3-8b", {"workload.software.framework=megatron",
                            "strategy={tensor: 2, micro_batch: 1, sharding: optimizer}"}) < 0.1);
}

TEST_CASE("P15: ResNet-50 states the input rate that it needs, and starves without it") {
  const std::string job =
      "{workload: {model: resnet-50, global_batch: 2048, epochs: 90, dataset_samples: 1281167, "
      "optimizer: momentum, input: {bytes_per_sample: 110 kB}, software: {compiled: true}}, "
      "cluster: {machine: a2-highgpu-8g}}";
  const Result fed = simulate(job);
  CHECK(fed.samples_per_second() == near(20'000, 0.3));
  CHECK(contains(fmt::format("{}", fmt::join(fed.notes.assumptions(), ";")), "GB/s"));
  // 2,048 images of 110 kB at 1 GB/s.
  const Result starved = simulate(job, {"workload.input.storage_bandwidth=1 GB/s"});
  CHECK(starved.step_time.count() == near(0.22528));
  CHECK(starved.breakdown[TimeCategory::input] > 0.4 * starved.step_time);
}

TEST_CASE("P06: on 8 nodes reducers pay in time and money, but with too few the ring wins") {
  const std::string job = example("reduction-server-8-nodes");
  const Result reducers = simulate(job);
  const Result ring =
      simulate(job, {"cluster={machine: a2-highgpu-8g, nodes: 8}", "strategy.sync=all_reduce"});
  CHECK(ring.step_time / reducers.step_time > 1.4);
  CHECK(*reducers.cost() < *ring.cost());
  // At line rate that is below 15. The published gain of 1.75 with 20 puts it below 12.
  CHECK(step(job, {"cluster.servers.nodes=10"}) > ring.step_time.count());
  CHECK(step(job, {"cluster.servers.nodes=15"}) < ring.step_time.count());
}

TEST_CASE("P07: on 2 nodes reducers gain nothing") {
  const std::string job = example("reduction-server-2-nodes");
  CHECK(step(job) == near(step(job, {"strategy.sync=all_reduce"}), 0.03));
  CHECK_FALSE(advise(job, {"strategy={data: 16}"}).cheapest->job.cluster->servers);
}

}  // namespace rehearse::testing
