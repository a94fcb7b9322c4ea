#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/workload/model_facts.hpp"
#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

std::string model_named(const std::string& name) {
  return scenario("workload: {model: " + name + "}").workload->model.name;
}

const std::string kMixture = R"(
workload: {model: qwen3-30b-a3b, finetune: full, seq_len: 2048, global_batch: 64, steps: 1000}
cluster: {machine: dgx-h100, nodes: 2}
strategy: {micro_batch: 1, expert: 8, sharding: full, recompute: full}
)";

}  // namespace

TEST_CASE("hybrids get expert parallelism, from software that has it") {
  for (const char* workload :
       {"model: nemotron-3-nano, software: {framework: pytorch}", "model: qwen3.5-35b-a3b",
        "model: qwen3.5-35b-a3b, finetune: full"}) {
    INFO(workload);
    const Result plan = advise(fmt::format("workload: {{{}, seq_len: 4096, global_batch: 64}}\n"
                                           "cluster: {{machine: dgx-h200, nodes: 2}}",
                                           workload))
                            .plans.at(0);
    CHECK(plan.job.strategy.expert > 1);
    CHECK(!offloads(plan.job.strategy));
    CHECK(plan.runs_with.at(0) == "automodel");
  }
}

TEST_CASE("a hybrid that fills one node gets expert parallelism, and not offload") {
  const Advice advice = advise(
      "workload: {model: nemotron-3-nano, seq_len: 4096, global_batch: 512}\ncluster: {machine: "
      "dgx-h100}");
  CHECK(advice.plans.at(0).job.strategy.expert > 1);
}

TEST_CASE("a full fine-tune's usual batch has a sample for each device that its state needs") {
  // A trillion parameters at 16 bytes each fill 256 devices of 64 GB.
  CHECK(scenario("workload: {model: kimi-k2, finetune: full}").workload->global_batch == 256);
  CHECK(scenario("workload: {model: kimi-k2, finetune: lora}").workload->global_batch == 32);
}

TEST_CASE("a plan without expert parallelism says what that costs, and whose gap it is") {
  const auto warnings_for = [](const std::string& workload) {
    const Advice advice = advise("workload: {seq_len: 2048, global_batch: 64, finetune: lora, " +
                                 workload + "}\ncluster: {machine: dgx-h100, nodes: 2}");
    return fmt::format("{}", fmt::join(advice.plans.at(0).notes.warnings(), " "));
  };
  const std::string theirs = warnings_for("model: llama-4-scout");
  CHECK(contains(theirs, "With expert parallelism a step would take"));
  CHECK(contains(theirs, "cannot express expert parallelism for"));
  CHECK(contains(warnings_for("model: qwen3-30b-a3b, packing: true"), "rehearse's export for"));
  const Outcome megatron =
      command_on("export", kMixture, {"--model", "nemotron-3-nano", "--to", "megatron"});
  CHECK(contains(megatron.err, "rehearse's export for Megatron-LM"));
}

TEST_CASE("AutoModel's recipe has the plan, and none of the defaults that would spoil it") {
  const Outcome full = command_on("export", kMixture, {"--to", "automodel"});
  INFO(full.err);
  for (const char* part :
       {"ep_size: 8", "dp_size: 16", "reshard_after_forward: true", "defer_fsdp_grad_sync: false",
        "torch_dtype: float32", "max_steps: 1000", "restore_from: LATEST", "dispatcher: deepep"})
    CHECK_MESSAGE(contains(full.out, part), part);
  const auto with = [&](const Settings& settings) {
    Settings words{"--to", "automodel"};
    for (const std::string& its : settings) words.insert(words.end(), {"--set", its});
    return command_on("export", kMixture, words);
  };
  CHECK(contains(with({"workload.model=nemotron-3-nano"}).out, "gate_bias_update_factor: 0.001"));
  const std::string adapted = with({"workload.finetune=lora"}).out;
  CHECK(contains(adapted, "torch_dtype: bfloat16"));
  // No adapters are counted on routed experts.
  const std::size_t targets = adapted.find("target_modules");
  CHECK(!contains(adapted.substr(targets, adapted.find("dim:", targets) - targets), "experts"));
  CHECK(contains(with({"strategy.pipeline=2"}).out, "model.layers.47"));
  CHECK(contains(with({"strategy.pipeline=2", "workload.model=qwen3-next-80b"}).err,
                 "a pipeline for `qwen3_next`"));
  CHECK(
      contains(with({"workload.model=mixtral-8x7b"}).err, "cannot express expert parallelism for"));
  const Scratch scratch;
  const Json again = run({"import", scratch.write("train.sh", full.out), "--json"}).json();
  CHECK(again["scenario"]["workload"]["software"]["framework"] == "automodel");
}

TEST_CASE("more work is never quicker for being timed on other code") {
  const std::string job = R"(
workload: {model: qwen3-vl-8b, finetune: lora, seq_len: 8192, mean_seq_len: 2500, global_batch: 32}
cluster: {machine: dgx-h200})";
  const Result pictured = advise(job, {"workload.images=1"}).plans.at(0);
  CHECK(pictured.runs_with.at(0) == "transformers");
  CHECK(pictured.step_time > advise(job).plans.at(0).step_time);

  const std::string text = R"(
workload: {model: qwen2.5-7b, tokens: 100M, global_batch: 32}
cluster: {machine: gpu_1x_gh200})";
  for (const Result& plan : advise(text).plans) {
    if (plan.runs_with.at(0) == "pytorch" || plan.runs_with.at(0) == "transformers")
      CHECK(plan.job.stack.framework->library == Library::transformers);
  }
}

TEST_CASE("a module is timed on Transformers' model, or says what it assumed of the user's") {
  const std::string job = R"(
workload: {model: llama-3.2-1b, seq_len: 1024, global_batch: 16}
cluster: {machine: dgx-h100}
strategy: {micro_batch: 2})";
  const Outcome usual = command_on("export", job, {"--to", "pytorch"});
  CHECK(contains(usual.out, R"("library":"transformers")"));
  CHECK(contains(usual.out, "HAS_OWN_LAYERS = False"));
  const Outcome own = command_on(
      "export", job, {"--to", "pytorch", "--set", "workload.software.framework=pytorch"});
  CHECK(contains(own.out, "Model code with fused projections"));
  CHECK(contains(own.out, "HAS_OWN_LAYERS = True"));
}

TEST_CASE("names of the Hub find their shapes, and a near miss is only offered") {
  CHECK(model_named("Qwen/Qwen3-Next-80B-A3B-Instruct") == "qwen3-next-80b-a3b");
  CHECK(model_named("mistralai/Mistral-7B-v0.1") == "mistral-7b-v0.1");
  CHECK(model_named("mistralai/Mistral-7B-Instruct-v0.3") == "mistral-7b-v0.3");
  CHECK(model_named("mistralai/Mixtral-8x7B-Instruct-v0.1") == "mixtral-8x7b");
  CHECK(model_named("nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16") == "nemotron-3-nano-30b-a3b");
  CHECK(model_named("google/vit-base-patch16-224") == "vit-base");
  const Outcome near = run({"model", "Qwen/Qwen3.5-28B"});
  CHECK(near.status == 2);
  CHECK(contains(near.err, "qwen3.5-27b"));
}

TEST_CASE("a model in the Hugging Face cache is found by its name") {
  const Scratch scratch;
  const Outcome found = run_in_shell(R"(
    folder=hub/models--me--Mine; mkdir -p $folder/refs $folder/snapshots/abc; printf abc >$folder/refs/main
    echo '{"model_type": "llama", "num_hidden_layers": 3, "hidden_size": 64, "num_attention_heads": 4,
           "intermediate_size": 128, "vocab_size": 100}' >$folder/snapshots/abc/config.json
    HF_HOME=$PWD rehearse model me/Mine --json)",
                                     scratch.path());
  INFO(found.err);
  // Two tables, a final norm, and layers of four projections, an MLP and two norms.
  CHECK(found.json()["parameters"] == 2 * 6400 + 64 + 3 * (4 * 4096 + 3 * 8192 + 128));
}

TEST_CASE("the catalog's current models count as their classes do") {
  // Without the vision tower, as Transformers 5.17 builds each from its published config.json.
  for (const auto& its :
       std::vector<std::pair<std::string, Count>>{{"qwen3-next-80b", 79'674'391'296},
                                                  {"qwen3.5-35b-a3b", 34'660'610'688},
                                                  {"qwen3.5-27b", 26'895'998'464},
                                                  {"qwen3-vl-8b", 8'190'735'360},
                                                  {"nemotron-3-nano", 31'577'937'344},
                                                  {"deepseek-v3.2", 671'877'929'216},
                                                  {"glm-5", 743'911'199'232},
                                                  {"kimi-k2", 1'026'408'209'408},
                                                  {"minimax-m2.5", 228'689'748'992},
                                                  {"llama-4-scout", 107'769'861'120},
                                                  {"gemma-4-26b-a4b", 25'233'141'760}})
    CHECK(facts_of(*scenario("workload: {model: " + its.first + "}").workload).parameters ==
          its.second);
}

}  // namespace rehearse::testing
