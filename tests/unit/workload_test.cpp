#include <fmt/format.h>

#include "models/training/simulator.hpp"
#include "tests/support/checks.hpp"

namespace rehearse::testing {

namespace {

ModelFacts facts(const std::string& workload) {
  return facts_of(*scenario("workload: {" + workload + "}").workload);
}

}  // namespace

TEST_CASE("catalog models have their published parameter counts") {
  const std::vector<std::pair<const char*, Count>> published{{"gpt-2", 124'439'808},
                                                             {"gpt-2-medium", 354'823'168},
                                                             {"gpt-2-large", 774'030'080},
                                                             {"gpt-2-xl", 1'557'611'200},
                                                             {"gpt-3", 174'604'259'328},
                                                             {"gpt-j-6b", 6'050'882'784},
                                                             {"gpt-neox-20b", 20'554'567'680},
                                                             {"gpt-oss-20b", 20'914'757'184},
                                                             {"gpt-oss-120b", 116'829'156'672},
                                                             {"bert-base", 109'482'240},
                                                             {"bert-large", 335'141'888},
                                                             {"roberta-large", 355'412'057},
                                                             {"llama-2-7b", 6'738'415'616},
                                                             {"llama-2-13b", 13'015'864'320},
                                                             {"llama-2-70b", 68'976'648'192},
                                                             {"llama-3-8b", 8'030'261'248},
                                                             {"llama-3-70b", 70'553'706'496},
                                                             {"llama-3-405b", 405'853'388'800},
                                                             {"llama-3.2-1b", 1'235'814'400},
                                                             {"llama-3.2-3b", 3'212'749'824},
                                                             {"mistral-7b", 7'241'732'096},
                                                             {"mistral-nemo-12b", 12'247'782'400},
                                                             {"mixtral-8x7b", 46'702'792'704},
                                                             {"mixtral-8x22b", 140'620'634'112},
                                                             {"qwen2.5-0.5b", 494'032'768},
                                                             {"qwen2.5-1.5b", 1'543'714'304},
                                                             {"qwen2.5-7b", 7'615'616'512},
                                                             {"qwen2.5-14b", 14'770'033'664},
                                                             {"qwen2.5-32b", 32'763'876'352},
                                                             {"qwen2.5-72b", 72'706'203'648},
                                                             {"qwen3-0.6b", 596'049'920},
                                                             {"qwen3-4b", 4'022'468'096},
                                                             {"qwen3-8b", 8'190'735'360},
                                                             {"qwen3-14b", 14'768'307'200},
                                                             {"qwen3-32b", 32'762'123'264},
                                                             {"qwen3-30b-a3b", 30'532'122'624},
                                                             {"qwen3-235b-a22b", 235'093'634'560},
                                                             {"gemma-2b", 2'506'172'416},
                                                             {"gemma-7b", 8'537'680'896},
                                                             {"gemma-2-2b", 2'614'341'888},
                                                             {"gemma-2-9b", 9'241'705'984},
                                                             {"gemma-2-27b", 27'227'128'320},
                                                             {"gemma-3-4b", 3'880'263'168},
                                                             {"gemma-3-27b", 27'009'346'304},
                                                             {"phi-2", 2'779'683'840},
                                                             {"phi-3.5-mini", 3'821'079'552},
                                                             {"olmo-2-7b", 7'298'617'344},
                                                             {"opt-1.3b", 1'315'758'080},
                                                             {"bloom-176b", 176'247'271'424},
                                                             {"falcon-7b", 6'921'720'704},
                                                             {"falcon-40b", 41'303'293'952},
                                                             {"deepseek-v2-lite", 15'706'484'224},
                                                             {"deepseek-v3", 671'026'404'352},
                                                             {"alexnet", 61'100'840},
                                                             {"vgg-16", 138'357'544},
                                                             {"resnet-50", 25'557'032},
                                                             {"resnet-101", 44'549'160},
                                                             {"resnet-152", 60'192'808},
                                                             {"inception-v3", 23'834'568}};
  for (const auto& model : published) {
    INFO(std::string(model.first));
    CHECK(facts(fmt::format("model: {}", model.first)).parameters == model.second);
  }
}

TEST_CASE("the convnets have their published forward FLOPs") {
  for (const auto& [name, giga] :
       std::vector<std::pair<const char*, double>>{{"alexnet", 1.43},
                                                   {"vgg-16", 30.94},
                                                   {"resnet-50", 8.18},
                                                   {"resnet-101", 15.60},
                                                   {"resnet-152", 23.03},
                                                   {"inception-v3", 11.43}}) {
    CHECK(facts(fmt::format("model: {}", name)).forward_flops_per_sample.count() ==
          near(giga * 1e9, 2e-3));
  }
}

TEST_CASE("a size alone gets a shape of that size, and says so") {
  for (const double size : {1e6, 125e6, 1.3e9, 7e9, 70e9, 1e12, 1e13}) {
    const Scenario sized =
        scenario(fmt::format("workload: {{model: {{kind: transformer, parameters: {}}}}}", size));
    CHECK(static_cast<double>(facts_of(*sized.workload).parameters) == near(size, 0.02));
    CHECK(contains(sized.workload->model.notes.assumptions().at(0), "layers"));
  }
}

TEST_CASE("a layer keeps the bytes of Korthikanti's formulas") {
  constexpr const char* kGpt = R"(
workload: {model: gpt-3, global_batch: 2, software: {framework: megatron, attention: unfused}}
cluster: {machine: dgx-a100}
strategy: {micro_batch: 2, tensor: 8})";
  const auto layer = [&](const char* setting) {
    const Scenario given = scenario(kGpt, {setting});
    const Simulator simulator(given.workload, given.cluster, shipped());
    return simulator.costs(simulator.job(given.strategy)).footprint({1, 2});
  };
  const double sbh = 2048.0 * 2 * 12288;
  const double scores = 5.0 * 96 * 2048 / 12288;
  CHECK(layer("strategy.sequence_parallel=false").saved_activations.count() ==
        near(sbh * (10 + 24.0 / 8 + scores / 8)));
  CHECK(layer("strategy.sequence_parallel=true").saved_activations.count() ==
        near(sbh * (34 + scores) / 8));
  CHECK(layer("strategy.sequence_parallel=true").saved_selective.count() == near(sbh * 34 / 8));
  CHECK(layer("strategy.sequence_parallel=false").saved_input.count() == near(2 * sbh));
}

TEST_CASE("a sliding window sees w (1 - w / 2s) keys on average") {
  const auto flops = [](const char* keys) {
    return facts(fmt::format("seq_len: 4096, model: {{kind: transformer, layers: 4, hidden: 512, "
                             "heads: 8, vocab: 1000{}}}",
                             keys))
        .forward_flops_per_sample.count();
  };
  const double saved_in_a_layer = 4.0 * 4096 * 512 * (2048 - 1024 * (1 - 1.0 / 8));
  CHECK(flops("") - flops(", sliding_window: 1024") == near(4 * saved_in_a_layer));
  CHECK(flops("") - flops(", sliding_window: 1024, full_attention_every: 4") ==
        near(3 * saved_in_a_layer));
}

TEST_CASE("each optimizer has its own state beside the fp32 master weight") {
  for (const auto& [name, bytes] :
       std::vector<std::pair<const char*, double>>{{"sgd", 0},
                                                   {"momentum", 4},
                                                   {"adagrad", 4},
                                                   {"adam", 8},
                                                   {"lamb", 8},
                                                   {"adam_8bit", 2},
                                                   {"adafactor", 8.0 / 768}}) {
    const Result result =
        simulate(fmt::format("{{workload: {{model: gpt-2, global_batch: 1, optimizer: {}}}, "
                             "cluster: {{machine: a2-highgpu-1g}}}}",
                             name));
    CHECK(result.memory.parts[MemoryPart::optimizer].count() == near(124'439'808 * (4 + bytes)));
  }
}

TEST_CASE("an assumed batch gives hundreds of steps, and suits the cluster") {
  const auto batch = [](const Settings& settings) {
    return scenario("workload: {model: qwen2.5-7b, seq_len: 4096}", settings)
        .workload->global_batch;
  };
  CHECK(batch({"workload.tokens=1T"}) == 1024);
  CHECK(batch({"workload.steps=10"}) == 1024);
  // 100M tokens are 24,414 samples: 763 steps of 32, or 381 of 64.
  CHECK(batch({"workload.tokens=100M"}) == 32);
  CHECK(batch({"workload.tokens=1M"}) == 1);
  // 9,537 steps of 256.
  CHECK(batch({"workload.tokens=10B", "workload.finetune=lora"}) == 256);
  CHECK(batch({"workload.tokens=100M", "workload.global_batch=1024"}) == 1024);
  CHECK(batch({"workload.tokens=100M", "cluster={machine: dgx-h100, nodes: 3}"}) == 24);
  CHECK(batch({"workload.tokens=100M", "cluster.machine=dgx-h100", "strategy.micro_batch=16"}) ==
        128);
  CHECK(batch({"workload.finetune=lora", "cluster={machine: dgx-h100, nodes: 8}"}) == 64);
}

TEST_CASE("more images than the hosts can decode are a warning") {
  const std::string job =
      "{workload: {model: resnet-50, global_batch: 256}, cluster: {machine: {accelerator: "
      "h100-sxm, devices: 1, cpu_cores: 2}}}";
  CHECK(contains(simulate(job).notes.warnings().at(0), "2 host cores decode about 800"));
  CHECK(simulate(job, {"cluster.machine.cpu_cores=64"}).notes.warnings().empty());
}

TEST_CASE("a TPU pads weights to its matrix unit, and its names count cores") {
  const auto compute = [](int ffn) {
    return simulate(
               fmt::format("{{workload: {{model: {{kind: transformer, layers: 2, hidden: 2048, "
                           "heads: 8, vocab: 256, ffn: {}}}, seq_len: 2048, global_batch: 8}},"
                           "cluster: {{tpu: v6e-1}}, strategy: {{micro_batch: 8}}}}",
                           ffn))
        .breakdown[TimeCategory::compute];
  };
  // Each column past 1024 takes a whole tile of 256, so that the first 8 cost more than the next
  // 248.
  CHECK(compute(1032) - compute(1024) > compute(1280) - compute(1032));
  CHECK(device_count(*scenario("{workload: {model: gpt-2}, cluster: {tpu: v5p-128}}").cluster) ==
        64);
  CHECK(device_count(
            *scenario("{workload: {model: gpt-2}, cluster: {tpu: v5litepod-128}}").cluster) == 128);
}

TEST_CASE("a plan is safe only where the top of its range fits, or the user's headroom is free") {
  const std::string job =
      "{workload: {model: gpt-2, global_batch: 8}, cluster: {machine: {accelerator: h200, devices: "
      "1}}, strategy: {micro_batch: 8}}";
  const MemoryReport roomy = simulate(job).memory;
  const auto fit_in = [&](Bytes memory, const std::string& headroom = "null") {
    return simulate(job,
                    {fmt::format("cluster.machine.accelerator={{base: h200, memory: {:.0f} B}}",
                                 memory.count()),
                     "limits.memory_headroom=" + headroom})
        .memory.fit();
  };
  CHECK(fit_in(roomy.high() * 1.001) == Fit::safe);
  CHECK(fit_in(roomy.high() * 0.999) == Fit::tight);
  CHECK(fit_in(roomy.held() * 0.999) == Fit::too_big);
  CHECK(fit_in(roomy.held() * 1.001, "0%") == Fit::safe);
  CHECK(fit_in(roomy.held() * 2.01, "50 %") == Fit::safe);
  CHECK(fit_in(roomy.held() * 1.99, "0.5") == Fit::tight);
  CHECK_THROWS_AS(fit_in(roomy.held(), "10"), InputError);

  // The host holds 2 + 12 bytes for each of 124M parameters, which is 1.6 GiB.
  const auto fit_on_host = [&](const std::string& memory) {
    return simulate(job, {"strategy.offload=optimizer", "cluster.machine.host_memory=" + memory})
        .memory.fit();
  };
  CHECK(fit_on_host("1.5 GiB") == Fit::too_big);
  CHECK(fit_on_host("2 GiB") == Fit::tight);
  CHECK(fit_on_host("8 GiB") == Fit::safe);
}

}  // namespace rehearse::testing
