#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse::testing {

namespace {

constexpr const char* kHybrid = R"(
workload:
  model:
    kind: layer_stack
    layers: 16
    hidden: 2048
    vocab: 1000
    layer_types:
      - {name: light, mamba2: {heads: 32, head_dim: 64, state: 64, groups: 4}, norms: 1}
      - {name: heavy, attention: {heads: 16}, mlp: {ffn: 32768}}
    pattern: [light, light, light, light, light, light, light, light, heavy, heavy, heavy, heavy, heavy, heavy, heavy, heavy]
  seq_len: 2048
  global_batch: 32
cluster: {machine: {base: dgx-h100, devices: 2}}
strategy: {pipeline: 2, micro_batch: 1})";

constexpr const char* kSeeing = R"(
workload:
  model:
    base: llama-3.2-1b
    vision: {layers: 4, hidden: 512, patches: {image: 448, patch: 14, fixed_size: false, bias: false}, merge: 2, projector: [2048],
             layer_types: [{name: full, attention: {heads: 8, causal: false}, mlp: {ffn: 1024}}]}
  seq_len: 2048
  global_batch: 4
cluster: {machine: a2-ultragpu-1g}
strategy: {micro_batch: 1})";

std::string tables(Count count, const char* rest = "nodes: 8}\nstrategy: {embeddings: sharded}") {
  return fmt::format(
      "workload: {{model: {{kind: recommender, tables: [{{count: {}, size: 20 GB, dim: 128, "
      "lookups: 20}}], "
      "dense_features: 13, bottom_mlp: [512, 128], top_mlp: [1024, 1]}}, global_batch: 65536, "
      "optimizer: "
      "rowwise_adagrad}}\ncluster: {{machine: dgx-h100, {}",
      count, rest);
}

}  // namespace

TEST_CASE("unlike layers are balanced by cost, and the range says that no run has them") {
  const Result balanced = simulate(kHybrid);
  // A heavy layer has 151M parameters and a light one 14M, so the second stage gets four or five.
  CHECK(balanced.job.strategy.layers_per_stage.back() <= 5);
  CHECK(balanced.step_time.count() < 0.8 * step(kHybrid, {"strategy.layers_per_stage=[8, 8]"}));
  CHECK(simulate(result_json(balanced)["scenario"].dump()).step_time == balanced.step_time);
  CHECK(contains(Json(balanced.notes.assumptions()).dump(), "no measured run has mamba2"));
  CHECK(balanced.range.width() > simulate(kHybrid, {"workload.model.pattern=heavy"}).range.width());
  CHECK(std::ranges::count(balanced.runs_with, "megatron") == 0);
}

TEST_CASE("a vision tower counts only with images, and has gradients only when it is trained") {
  const Result text = simulate(kSeeing);
  const Result frozen = simulate(kSeeing, {"workload.images=2"});
  const Result trained = simulate(kSeeing, {"workload.images=2", "workload.vision_tower=trained"});
  // Patches of 588 values; layers of four matrices, an MLP and two norms; a norm; the projector.
  const Count tower = 588 * 512 + 4 * (4 * 512 * 512 + 2 * 512 * 1024 + 1024) + 512 + 2048 * 2048;
  CHECK(contains(Json(text.notes.assumptions()).dump(), "only the language model"));
  CHECK(frozen.facts.parameters == text.facts.parameters + tower);
  CHECK(frozen.facts.trainable_parameters == text.facts.parameters);
  CHECK(trained.facts.trainable_parameters == text.facts.parameters + tower);
  const Flops forward = frozen.facts.flops_per_sample - text.facts.flops_per_sample;
  CHECK((trained.facts.flops_per_sample - text.facts.flops_per_sample) / forward == near(3, 0.03));
  CHECK(gib(frozen, MemoryPart::activations) == near(gib(text, MemoryPart::activations), 0.01));
  CHECK(text.step_time < frozen.step_time);
  CHECK(frozen.step_time < trained.step_time);
  CHECK(contains(Json(frozen.notes.assumptions()).dump(), "the images take 512 of"));
  const Scratch folder;
  CHECK(contains(
      run({"simulate", folder.write("job.yaml", kSeeing), "--set", "workload.images=9"}).err,
      "the images take 2,304 tokens"));
}

TEST_CASE("the short forms have the published sizes of ViT-B/16 and T5 v1.1 base") {
  const auto parameters = [](const char* model) {
    return facts_of(*scenario(fmt::format("workload: {{model: {}}}", model)).workload).parameters;
  };
  CHECK(parameters("{kind: vision_transformer, layers: 12, hidden: 768, heads: 12, ffn: 3072, "
                   "image: 224, patch: 16, classes: 1000}") == 86'567'656);
  CHECK(parameters("{kind: encoder_decoder, encoder_layers: 12, decoder_layers: 12, hidden: 768, "
                   "heads: 12, head_dim: 64, ffn: 2048, "
                   "gated_ffn: true, vocab: 32128}") == 247'577'856);
}

TEST_CASE("fewer tables never make a step much slower, and none is lost") {
  double fewer = 0;
  for (const Count count : {5, 13, 32, 48, 63, 64, 65, 100, 128}) {
    const Result result = simulate(tables(count));
    CHECK_MESSAGE(result.step_time.count() > 0.97 * fewer, count);
    CHECK(gib(result, MemoryPart::weights) * 64 >= count * 20e9 / (1U << 30U));
    fewer = result.step_time.count();
  }
}

TEST_CASE("2 TB of tables get a plan on 8 GPUs, with the tables on the host") {
  const Advice advice = advise(tables(100, "nodes: 1}"));
  const Result& plan = *advice.recommended();
  CHECK(plan.job.strategy.embeddings == Embeddings::host);
  CHECK(plan.runs_with.front() == "torchrec");
  CHECK(plan.memory.host.needed / Bytes{2e12} == near(1, 0.02));
  // Under a quarter is cached. The rest of 65,536 x 100 x 20 rows of 512 bytes go both ways, over 8
  // links of 63 GB/s.
  CHECK(plan.step_time.count() > 0.75 * 65536 * 100 * 20 * 512 * 2 / 8 / 63e9);
}

TEST_CASE("each of today's models gets a safe plan that exports" * doctest::test_suite("shared")) {
  const auto folder = shared("users/hf-current");
  if (!folder) return;
  for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
    if (entry.path().extension() != ".json") continue;
    INFO(entry.path().string());
    const Advice advice =
        advise(fmt::format("{{workload: {{model: '{}', finetune: lora}}, limits: {{max_devices: "
                           "32, accelerators: [h200]}}}}",
                           entry.path().string()));
    REQUIRE(advice.recommended() != nullptr);
    CHECK(advice.recommended()->memory.fit() == Fit::safe);
    CHECK_FALSE(advice.recommended()->runs_with.empty());
  }
}

TEST_CASE("a model gets the same export, whether it is written by its sizes or by its layers") {
  const auto exported = [](const std::string& model) {
    const Outcome outcome = run(
        {"export", "--to", "megatron", "--json", "--set",
         "workload={seq_len: 1024, global_batch: 16, model: {name: mine, layers: 4, hidden: 1024, "
         "vocab: 32000, " +
             model + "}}",
         "--set", "cluster.machine=dgx-h100", "--set", "strategy={pipeline: 2, micro_batch: 1}"});
    REQUIRE_MESSAGE(outcome.status == 0, outcome.out);
    const std::string text = outcome.json()["text"];
    const std::size_t start = text.find("--num-layers");
    return std::pair(text.substr(start, text.rfind("--micro-batch-size") - start),
                     outcome.json()["result"]["step_time"].get<double>());
  };
  CHECK(exported("kind: transformer, heads: 8, ffn: 4096, gated_ffn: true, bias: false, norm: "
                 "rmsnorm, positions: rotary, experts: 4, experts_per_token: 2, expert_ffn: 512, "
                 "dense_layers: 1") ==
        exported("kind: layer_stack, pattern: [a, b, b, b], layer_types: [{name: a, attention: "
                 "{heads: 8}, mlp: {ffn: 4096, gated: true}}, {name: b, attention: {heads: 8}, "
                 "experts: {count: 4, per_token: 2, ffn: 512, gated: true}}]"));
}

}  // namespace rehearse::testing
