#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

constexpr const char* kGrpoJob = R"(
workload:
  model: qwen3-4b
  task: grpo
  global_batch: 512
  steps: 100
  generation: {samples_per_prompt: 8, prompt_len: 256, max_prompt_len: 768, response_len: 1024, max_response_len: 3072}
  rl: {updates: 4, reference_model: true}
cluster: {machine: dgx-h100})";

/// As in verl's examples.
constexpr const char* kVerlScript = R"(set -x
PROMPTS=${PROMPTS:-128}
ACTOR=(
  actor_rollout_ref.actor.ppo_mini_batch_size=32
  actor_rollout_ref.actor.use_kl_loss=True
)
python3 -m verl.trainer.main_ppo algorithm.adv_estimator=grpo data.train_batch_size=$PROMPTS \
  data.max_response_length=2048 actor_rollout_ref.model.path=Qwen/Qwen3-4B "${ACTOR[@]}" \
  actor_rollout_ref.rollout.n=5 actor_rollout_ref.rollout.gpu_memory_utilization=0.6 \
  trainer.n_gpus_per_node=8 trainer.nnodes=2 )";

}  // namespace

TEST_CASE("advice for GRPO is synchronous, names the limiting phase, and can be exported") {
  const Json plan = command_on("advise", kGrpoJob, {"--json"}).json()["recommended"];
  CHECK(plan["fit"] == "safe");
  CHECK_FALSE(plan["scenario"]["strategy"]["generation"].contains("devices"));
  CHECK_FALSE(plan["runs_with"].empty());
  CHECK(plan["engine"]["tail"] > 0);
  CHECK(plan["engine"]["tail"] < plan["phases"]["generation"]);
  CHECK(contains(command_on("advise", kGrpoJob).out, "longest"));
}

TEST_CASE("verl's export counts prompts, and imports as the same job") {
  const Scratch scratch;
  const std::string script = scratch.path("train.sh");
  REQUIRE(command_on("export", kGrpoJob, {"--to", "verl", "-o", script}).status == 0);
  const std::string text =
      run_in_shell("shellcheck -S warning train.sh && cat train.sh", scratch.path()).out;
  for (const char* override :
       {"data.train_batch_size=64", "actor.ppo_mini_batch_size=16", "rollout.n=8",
        "data.max_prompt_length=768", "data.max_response_length=3072", "rollout.max_model_len=3840",
        "actor.use_kl_loss=true", "trainer.total_training_steps=100", "trainer.n_gpus_per_node=8"})
    CHECK_MESSAGE(contains(text, override), override);
  const Json workload = run({"import", script, "--json"}).json()["scenario"]["workload"];
  CHECK(workload["global_batch"] == 512);
  CHECK(workload["rl"]["updates"] == 4);
}

TEST_CASE("verl's export gives Megatron the layers of uneven stages") {
  const Outcome script =
      command_on("export", kGrpoJob,
                 {"--to", "verl", "--set", "workload.software.framework=megatron", "--set",
                  "strategy={pipeline: 2, layers_per_stage: [20, 16]}"});
  CHECK(contains(script.out, "pipeline_model_parallel_layout=\"'Et*20|t*16L'\""));
}

TEST_CASE("TRL's export generates one step's responses at once, and counts updates as steps") {
  const Json answer = command_on("export", kGrpoJob, {"--to", "transformers", "--json"}).json();
  const std::string text = answer["text"];
  const int micro_batch = answer["result"]["scenario"]["strategy"]["micro_batch"];
  // GRPOConfig: generation_batch_size = per-device batch x processes x steps_per_generation.
  CHECK(contains(text, "\"steps_per_generation\": " + std::to_string(512 / 8 / micro_batch)));
  CHECK(contains(text,
                 "\"gradient_accumulation_steps\": " + std::to_string(512 / 4 / 8 / micro_batch)));
  CHECK(contains(text, "\"max_steps\": 400"));
  CHECK(contains(text, "\"num_generations\": 8"));
  CHECK_FALSE(contains(text, "vllm_enable_sleep_mode"));
}

TEST_CASE("an export refuses a step that its framework would not run as planned") {
  for (const auto& [target, setting] :
       {std::pair{"verl", "workload.generation.samples_per_prompt=1"},
        {"verl", "workload.rl.updates=128"},
        {"verl", "workload.generation.engine=tensorrt-llm"},
        {"transformers", "workload.task=ppo"},
        {"transformers", "workload.generation.sleep=true"},
        {"transformers", "workload.generation.engine=sglang"},
        {"megatron", "workload.task=grpo"}}) {
    const std::string refused = setting;
    INFO(refused);
    const Outcome outcome =
        command_on("export", kGrpoJob,
                   {"--to", target, "--set", "workload.global_batch=1024", "--set",
                    "workload.generation.samples_per_prompt=16", "--set", setting});
    CHECK(outcome.status == 1);
    CHECK(outcome.out.empty());
  }
}

TEST_CASE("a script of verl imports with verl's defaults, and a setting without a key is refused") {
  const Scratch scratch;
  const auto imported = [&](const std::string& more) {
    return run(
        {"import", scratch.write("run.sh", kVerlScript + more), "--machine", "dgx-h100", "--json"});
  };
  const Json job = imported("").json()["scenario"];
  CHECK(job["workload"]["task"] == "grpo");
  CHECK(job["workload"]["global_batch"] == 640);
  CHECK(job["workload"]["rl"]["updates"] == 4);
  CHECK(job["workload"]["rl"]["reference_model"] == true);
  CHECK(job["workload"]["generation"]["max_prompt_len"] == 512);
  CHECK(job["strategy"]["generation"]["tensor"] == 2);
  CHECK(job["cluster"]["nodes"] == 2);
  CHECK(job["strategy"]["generation"]["offload_trainer"] == false);
  // 2,560 tokens and four times 854 are within the budget, and a replica has 10 responses.
  CHECK(imported("actor_rollout_ref.actor.use_dynamic_bsz=True "
                 "actor_rollout_ref.actor.ppo_max_token_len_per_gpu=7000")
            .json()["scenario"]["strategy"]["micro_batch"] == 5);
  const Outcome refused = imported("actor_rollout_ref.rollout.multi_turn.enable=True");
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "multi_turn"));
}

TEST_CASE("a batch job is generated in a few large parts") {
  const Json result = command_on("simulate",
                                 "{workload: {model: qwen3-4b, task: generation, samples: 100000}, "
                                 "cluster: {machine: a3-highgpu-1g}}",
                                 {"--json"})
                          .json();
  CHECK(result["steps"] == 2);
  CHECK(result["scenario"]["workload"]["global_batch"] == 50'000);
}

TEST_CASE("keys that contradict a task that generates are errors") {
  for (const auto& [setting, cause] :
       {std::pair{"workload.seq_len=2048", "`prompt_len` and `response_len`"},
        {"workload.global_batch=100", "prompts x samples_per_prompt"},
        {"workload.generation.response_len=9000", "above the `max_response_len`"},
        {"workload.task=generation", "`rl` is not for the task"},
        {"workload.model=bert-large", "decoder"},
        {"strategy.generation.devices=8", "leave none"},
        {"strategy.generation.tensor=3", "does not divide"}}) {
    const Outcome outcome = command_on("simulate", kGrpoJob, {"--set", setting});
    CHECK(outcome.status == 2);
    CHECK_MESSAGE(contains(outcome.err, cause), outcome.err);
  }
}

}  // namespace rehearse::testing
