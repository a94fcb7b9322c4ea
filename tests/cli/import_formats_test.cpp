#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

Outcome imported_file(const std::string& name, const std::string& text, const Settings& more = {}) {
  const Scratch scratch;
  Settings words{"import", scratch.write(name, text), "--json"};
  words.insert(words.end(), more.begin(), more.end());
  return run(words);
}

/// Each pair is a JSON pointer into the scenario, and its value.
void check_scenario(const Outcome& outcome, const Json& expected) {
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  const Json found = outcome.json()["scenario"];
  for (const auto& item : expected.items())
    CHECK_MESSAGE(found.value(Json::json_pointer(item.key()), Json()) == item.value(), item.key());
}

const Settings kOnOneNode{"--machine", "dgx-h100"};
const std::string kTitan = R"(# A comment.
[model]
name = "llama3"
flavor = '8B'
[training]
local_batch_size = 2  # for each rank
seq_len = 4_096
[parallelism]
data_parallel_shard_degree = 8
)";

}  // namespace

TEST_CASE("torchtitan's TOML is read with its own defaults") {
  check_scenario(imported_file("job.toml", kTitan), {{"/workload/model", "llama-3-8b"},
                                                     {"/workload/global_batch", 16},
                                                     {"/workload/seq_len", 4096},
                                                     {"/strategy/sharding", "full"},
                                                     {"/strategy/recompute_layers", 16}});
  check_scenario(
      imported_file("job.toml", kTitan + "pipeline_parallel_degree = 2\n"
                                         "pipeline_parallel_schedule = \"Interleaved1F1B\"\n"),
      {{"/cluster/nodes", 2}, {"/strategy/micro_batch", 1}, {"/strategy/virtual_stages", 2}});
  CHECK(contains(imported_file("job.toml", kTitan + "tensor = \n").err, "job.toml:10"));
  CHECK(contains(imported_file("job.toml", kTitan + "[optimizer]\nname = \"Muon\"\n").err,
                 "job.toml:11"));
}

TEST_CASE("a recipe of TRL is read with its own defaults") {
  const std::string recipe =
      "model_name_or_path: Qwen/Qwen3-8B\ndataset_name: mine\nper_device_train_batch_size: 2\n"
      "gradient_accumulation_steps: 4\n";
  check_scenario(imported_file("sft.yaml", recipe + "use_peft: true\nlora_r: 8\n", kOnOneNode),
                 {{"/workload/global_batch", 64},
                  {"/workload/seq_len", 1024},
                  {"/workload/precision", "bf16"},
                  {"/workload/finetune/rank", 8},
                  {"/workload/finetune/targets", {"q_proj", "v_proj"}},
                  {"/strategy/recompute", "full"}});
  check_scenario(imported_file("dpo.yaml", recipe + "beta: 0.1\ntorch_dtype: bfloat16\n"),
                 {{"/workload/task", "dpo"}, {"/workload/weights", "pure"}});
  // A generation holds 2 x 8 devices x 8 passes, and an update 4 passes.
  check_scenario(imported_file("grpo.yaml",
                               recipe + "beta: 0.1\nnum_generations: 4\nsteps_per_generation: 8\n",
                               kOnOneNode),
                 {{"/workload/task", "grpo"},
                  {"/workload/global_batch", 128},
                  {"/workload/rl/updates", 2},
                  {"/workload/rl/reference_model", true},
                  {"/workload/generation/engine", "transformers"}});
}

TEST_CASE("LLaMA-Factory's newer format and its command line are read") {
  check_scenario(imported_file("v1.yaml",
                               "model: Qwen/Qwen3-0.6B\ndist_config: {name: fsdp2}\n"
                               "micro_batch_size: 2\npeft_config: {name: lora, r: 4}\n",
                               kOnOneNode),
                 {{"/workload/global_batch", 16},
                  {"/workload/finetune/rank", 4},
                  {"/strategy/sharding", "full"}});
  check_scenario(
      imported_file("train.sh",
                    "RANK=4\nCUDA_VISIBLE_DEVICES=0,1 llamafactory-cli train \\\n"
                    "  --model_name_or_path Qwen/Qwen3-8B --stage sft --do_train "
                    "--lora_rank $RANK --per_device_train_batch_size=3 --bf16 > log 2>&1\n"),
      {{"/workload/model", "qwen3-8b"},
       {"/workload/global_batch", 6},
       {"/workload/precision", "bf16"},
       {"/workload/finetune/rank", 4}});
}

TEST_CASE("Megatron's pattern of hybrid layers is read") {
  check_scenario(imported_file("hybrid.sh",
                               "torchrun --nproc_per_node 8 pretrain_hybrid.py "
                               "--hybrid-layer-pattern 'M-M*' --hidden-size 4096 "
                               "--num-attention-heads 32 --micro-batch-size 1 --seq-length 2048"),
                 {{"/workload/model/pattern", {"mamba", "mlp", "mamba", "attention"}},
                  {"/workload/model/layer_types/0/mamba2/heads", 128}});
}

TEST_CASE("logs of LLaMA-Factory, NeMo and AutoModel give their step time") {
  std::string factory;
  std::string nemo;
  std::string automodel;
  for (int line = 1; line < 8; ++line) {
    factory +=
        fmt::format(R"({{"current_steps": {}, "loss": 1.0, "elapsed_time": "1 day, 0:0{}:00"}})"
                    "\n",
                    20 * line, line);
    nemo += fmt::format(
        "Training epoch 0 | global_batch_size: 128 | global_step: {} | train_step_timing in s: "
        "9.0\n",
        line);
    automodel += fmt::format(
        "step {} | epoch 0 | mem 50.00 GiB | tps 8192.00(2048.00/gpu) | num_label_tokens 9 |\n",
        line);
  }
  check_scenario(imported_file("trainer_log.jsonl", factory), {{"/measured/step_time", 3}});
  check_scenario(imported_file("nemo.log", nemo),
                 {{"/measured/step_time", 9}, {"/workload/global_batch", 128}});
  // 16 x 1,024 tokens, in a pipeline of two stages.
  check_scenario(imported_file("automodel.log", automodel,
                               {"--machine", "dgx-h100", "--set", "workload.global_batch=16",
                                "--set", "workload.seq_len=1024"}),
                 {{"/measured/step_time", 2}});
}

TEST_CASE("a table of nccl-tests without its ranks is of the cluster that is given") {
  const Scratch scratch;
  const std::string table = scratch.write(
      "all_reduce.txt",
      "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
      "1073741824 268435456 float sum -1 6000.0 178.96 335.54 0 6000.0 178.96 335.54 0\n");
  CHECK(contains(run({"validate", table}).err, "no `cluster`"));
  const Outcome given =
      run({"validate", table, "--set", "cluster={machine: dgx-h100, nodes: 2}", "--json"});
  CHECK(given.json()["runs"][0]["measured"].dump().find("0.006") != std::string::npos);
}

TEST_CASE("a file of an unknown tool is called that") {
  for (const char* text : {"model_name_or_path: gpt2\nblock_size: 512\n", "trainer: {devices: 8}\n",
                           R"({"bf16": true, "epochs": 3})", "python run.py --epochs 3\n"})
    CHECK_MESSAGE(contains(imported_file("job", text).err, "no tool that `import` reads"), text);
}

}  // namespace rehearse::testing
