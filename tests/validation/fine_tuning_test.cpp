#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse::testing {

namespace {

constexpr const char* kTransformers = "workload.software.library=transformers";
constexpr const char* kTunedLlama = R"(
workload: {model: llama-2-7b, seq_len: 2048, global_batch: 4, software: {framework: trl}}
cluster: {machine: {accelerator: {base: a100-80gb, memory: 500 GiB}, devices: 1}}
strategy: {micro_batch: 1})";

}  // namespace

TEST_CASE("peak memory is PyTorch's own count") {
  std::vector<double> errors;
  const Json checked = run({"validate", "tests/oracle/pytorch-memory.jsonl", "--json"}).json();
  for (const Json& each : checked["runs"])
    errors.push_back(std::abs(each["memory_error"].get<double>()));
  std::ranges::sort(errors);
  REQUIRE(errors.size() >= 80);
  CHECK(errors[errors.size() / 2] < 0.01);
  CHECK(errors.back() < 0.05);
}

TEST_CASE("the three kinds of weights take 16, 16 and 8 bytes a parameter") {
  const double parameters = 6'738'415'616.0 / (1U << 30U);
  const auto part = [](const char* weights, MemoryPart its) {
    return gib(simulate(kTunedLlama, {fmt::format("workload.weights={}", weights),
                                      "workload.software.framework=deepspeed"}),
               its);
  };
  CHECK(part("master", MemoryPart::weights) == near(2 * parameters, 0.001));
  CHECK(part("master", MemoryPart::optimizer) == near(12 * parameters, 0.001));
  CHECK(part("autocast", MemoryPart::weights) == near(4 * parameters, 0.001));
  CHECK(part("autocast", MemoryPart::optimizer) == near(8 * parameters, 0.001));
  CHECK(state_gib(simulate(kTunedLlama, {"workload.weights=pure"})) == near(8 * parameters, 0.001));
  CHECK(gib(simulate(kTunedLlama, {"workload.optimizer=none"}), MemoryPart::optimizer) == 0);
}

TEST_CASE("DPO trains on two sequences a sample, and runs the reference forward") {
  // Forward and backward are three forward passes, and the reference is a fourth.
  const double pairs = step(kTunedLlama, {"workload.task=dpo", "workload.optimizer=none"});
  const double plain = step(kTunedLlama, {"workload.global_batch=8", "strategy.micro_batch=2",
                                          "workload.optimizer=none"});
  CHECK(pairs / plain == near(4.0 / 3, 0.06));
}

TEST_CASE("short samples save time and no memory, and packing saves the padding") {
  const Settings shorter{"workload.mean_seq_len=512", "workload.optimizer=none",
                         "workload.tokens=1B"};
  const Result full = simulate(kTunedLlama, {"workload.optimizer=none"});
  const Result single = simulate(kTunedLlama, shorter);
  CHECK(single.memory.peak == full.memory.peak);
  CHECK(single.step_time < 0.5 * full.step_time);
  Settings padded = shorter;
  padded.emplace_back("strategy.micro_batch=4");
  Settings packed = padded;
  packed.emplace_back("workload.packing=true");
  // The longest of four samples of Beta(1, 3) is 1 - (3/4)(6/7)(9/10)(12/13) = 0.466 of `seq_len`,
  // or 954 tokens, against a mean of 0.25.
  CHECK(step(kTunedLlama, padded) ==
        near(step(kTunedLlama,
                  {"workload.seq_len=954", "workload.optimizer=none", "strategy.micro_batch=4"}),
             0.02));
  // Its passes are also larger, and so more efficient.
  const double saved =
      *simulate(kTunedLlama, padded).total_time() / *simulate(kTunedLlama, packed).total_time();
  CHECK(saved > 0.466 / 0.25);
  CHECK(saved < 1.2 * 0.466 / 0.25);
}

TEST_CASE("a classification head has no logits") {
  const Result classifier = simulate(kTunedLlama, {"workload.model.head=classification"});
  CHECK(gib(classifier, MemoryPart::logits) < 0.01);
  CHECK(static_cast<double>(classifier.facts.parameters) ==
        near(6'738'415'616.0 - 32000 * 4096.0, 1e-5));
}

TEST_CASE("adapters are taken to be Hugging Face's, whose words the remedies use") {
  const Outcome advised = run({"advise", "configs/examples/qlora.yaml"});
  CHECK(contains(advised.out, "since no"));
  CHECK(contains(advised.out, "--to transformers"));
  const Json remedies = run({"simulate", "--model", "qwen2.5-7b", "--json", "--set",
                             "workload.seq_len=8192", "--set", "workload.finetune=lora", "--set",
                             "cluster.machine=runpod-1x-l40s", "--set", "strategy.micro_batch=4"})
                            .json()["remedies"];
  std::string words;
  for (const Json& remedy : remedies) words += remedy["in_library"].dump();
  for (const char* setting : {"per_device_train_batch_size: 1", "gradient_checkpointing: true"})
    CHECK_MESSAGE(contains(words, setting), words);
  CHECK_FALSE(contains(remedies.dump(), "recompute: selective"));
}

TEST_CASE("R41 to R45, R49 and R50: what fine-tuners reported" * doctest::test_suite("shared")) {
  const auto folder = shared("users/cases/reports");
  if (!folder) return;
  const auto report = [&](const char* name) {
    return file(*folder / fmt::format("{}.yaml", name));
  };
  const auto variants = [&](const char* name, const char* key,
                            const char* setting = kTransformers) {
    const Json compared = run({"compare", *folder / fmt::format("{}.yaml", name), "--set",
                               kTransformers, "--set", setting, "--json"})
                              .json();
    std::vector<double> values;
    for (const Json& its : compared["options"]) values.push_back(its[key]);
    return values;
  };
  CHECK(simulate(report("R41")).memory.fit() != Fit::safe);
  CHECK(simulate(report("R42"), {kTransformers}).memory.held() > 25 * kGiB);
  CHECK(simulate(report("R42"), {kTransformers, "strategy.offload=[optimizer, parameters]"})
                .memory.device.needed /
            Bytes{13e9} ==
        near(1, 0.15));
  CHECK(simulate(report("R43"), {kTransformers}).memory.fit() != Fit::safe);
  CHECK(simulate(report("R43"), {kTransformers, "workload.software.loss=fused"}).memory.fit() ==
        Fit::safe);
  CHECK(simulate(report("R44"), {"workload.weights=pure", "workload.software.loss=chunked"})
                .memory.peak /
            kGiB ==
        near(25.1, 0.05));
  CHECK(variants("R45", "peak_memory").at(0) == near(26.1, 0.1));
  CHECK(variants("R45", "peak_memory").at(1) == near(15.9, 0.1));
  // Its ZeRO-2 steps are shorter than their traffic would be through the host.
  const auto short_passes =
      variants("R49", "step_time", "cluster.machine.interconnect.peer_to_peer=true");
  const auto long_passes = variants("R49", "step_time", "workload.seq_len=1024");
  CHECK(short_passes.at(2) / short_passes.at(1) == near(2.6, 0.2));
  CHECK(long_passes.at(2) / long_passes.at(1) < 0.8 * short_passes.at(2) / short_passes.at(1));
  CHECK(variants("R50", "step_time").at(1) > 3 * variants("R50", "step_time").at(0));
}

}  // namespace rehearse::testing
