#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tools/interop/launch/unread_settings.hpp"

namespace rehearse::testing {
namespace {

/// The answer on DGX H100 nodes, or the text of the refusal.
Json import_of(const std::string& text, const Settings& flags = {}) {
  const Scratch scratch;
  Settings words{"import", scratch.write("job", text), "--machine", "dgx-h100", "--json"};
  words.insert(words.end(), flags.begin(), flags.end());
  const Outcome outcome = run(words);
  return outcome.status == 0 ? outcome.json() : Json(outcome.err);
}

/// The keys of its scenario by their paths, such as `/strategy/tensor`.
Json keys_in(const std::string& text, const Settings& flags = {}) {
  const Json job = import_of(text, flags);
  REQUIRE_MESSAGE(job.is_object(), job.dump());
  return job["scenario"].flatten();
}

bool is_refused_for(const std::string& text, const std::string& setting,
                    const Settings& flags = {}) {
  const Json job = import_of(text, flags);
  return job.is_string() && contains(job.get<std::string>(), "error: `" + setting);
}

std::string axolotl_job(const std::string& more) {
  return "base_model: Qwen/Qwen3-8B\nsequence_len: 1024\nmicro_batch_size: 1\n" + more;
}

std::string factory_job(const std::string& more, const std::string& model = "llama-3-8b") {
  return fmt::format("model_name_or_path: {}\nstage: sft\nbf16: true\n{}", model, more);
}

std::string megatron_command(
    const std::string& more,
    const std::string& launch = "torchrun --nproc_per_node 8 pretrain_gpt.py") {
  return launch +
         " --num-layers 32 --hidden-size 4096 --num-attention-heads 32 --seq-length 2048 "
         "--micro-batch-size 1 --global-batch-size 64 --bf16 " +
         more;
}

/// A log whose table has these arguments too, from line 2 on.
std::string log_with_arguments(const Json& more) {
  Json arguments = more;
  for (const auto& [name, value] :
       std::vector<std::pair<std::string, std::string>>{{"bf16", "True"},
                                                        {"global_batch_size", "64"},
                                                        {"hidden_size", "4096"},
                                                        {"micro_batch_size", "1"},
                                                        {"num_attention_heads", "32"},
                                                        {"num_layers", "32"},
                                                        {"seq_length", "2048"},
                                                        {"world_size", "16"}})
    arguments.emplace(name, value);
  std::string log = "------------------------ arguments ------------------------\n";
  // As `_print_args` of Megatron-LM core 0.19 fills them.
  for (const auto& row : arguments.items()) {
    const std::size_t dots = 48 - std::min<std::size_t>(48, row.key().size());
    log += fmt::format("  {} {} {}\n", row.key(), std::string(dots, '.'),
                       row.value().get<std::string>());
  }
  log += "-------------------- end of arguments ---------------------\n";
  for (int step = 1; step <= 7; ++step)
    log += fmt::format(
        " iteration {}/ 7 | elapsed time per iteration (ms): 2000.0 | global batch size: 64 |\n",
        step);
  return log;
}

}  // namespace

TEST_CASE("only a setting on the list of harmless ones passes unmentioned") {
  const auto filed = [](const std::string& name, const std::string& value) -> std::string {
    Imported job;
    report_unread(job, "axolotl", {name, value, name, {}});
    if (job.unmapped.empty()) return job.ignored.empty() ? "lost" : "ignored";
    return job.unmapped[0].kind.empty() ? "unmapped" : job.unmapped[0].kind;
  };
  CHECK(filed("learning_rate", "1e-4") == "ignored");
  CHECK(filed("special_tokens.pad_token", "x") == "ignored");
  // To look like a harmless one is not enough.
  CHECK(filed("lr_made_up", "3") == "unmapped");
  CHECK(filed("made_up_dir", "false") == "unmapped");
  CHECK(filed("save_activations_in_fp8", "true") == "precision");
  CHECK(filed("made_up", "int4") == "quantization");
  CHECK(filed("made_up_seq_len", "65536") == "length");
  CHECK(filed("tiled_mlp", "true") == "unmodelled");
  CHECK(filed("tiled_mlp", "false") == "ignored");
  CHECK(filed("ddp_backend", "nccl") == "ignored");
  CHECK(filed("ddp_backend", "gloo") == "backend");
}

TEST_CASE("a major setting is refused by name in every format, until its key is given") {
  const std::string nvme =
      R"({"zero_optimization": {"stage": 3, "offload_param": {"device": "nvme"}}})";
  for (const auto& its : std::vector<std::pair<std::string, std::string>>{
           {axolotl_job("reward_model: true"), "reward_model"},
           {axolotl_job("adapter: lora\nload_in_8bit: true"), "load_in_8bit"},
           {axolotl_job("optimizer: galore_adamw"), "optimizer"},
           {axolotl_job("plugins: [axolotl.integrations.kd.KDPlugin]"), "axolotl.integrations.kd"},
           {axolotl_job("deepspeed: gone.json"), "deepspeed"},
           {factory_job("use_kt: true"), "use_kt"},
           {factory_job("do_predict: true"), "do_predict"},
           {"distributed_type: FSDP\nfsdp_config: {fsdp_auto_wrap_policy: NO_WRAP}", "fsdp_config"},
           {nvme, "zero_optimization.offload_param.device"},
           {megatron_command("--fp4-format e2m1"), "--fp4-format"},
           {megatron_command("--optimizer muon"), "--optimizer"},
           {megatron_command("--deepspeed --deepspeed_config ds.json"), "--deepspeed-config"}})
    CHECK_MESSAGE(is_refused_for(its.first, its.second), its.first);
  CHECK(keys_in(R"({"zero_optimization": {"stage": 2, "offload_optimizer": {"device": "cpu"}}})")
            ["/strategy/offload"] == "optimizer");
  const Json lifted = import_of(nvme, {"--set", "strategy.offload=parameters"});
  CHECK(contains(lifted["unmapped"].dump(), "device=nvme"));
  CHECK(
      import_of(
          R"({"train_batch_size": 8, "curriculum_learning": {"enabled": false, "max_difficulty": 9}})")
          ["unmapped"]
              .empty());
  CHECK_FALSE(contains(import_of(factory_job("hf_hub_token: secret")).dump(), "secret"));
}

TEST_CASE("the devices follow from a file's parallel degrees") {
  const std::string hsdp =
      "dp_shard_size: 8\ndp_replicate_size: 2\nfsdp_config: {reshard_after_forward: true}\n";
  Json keys = keys_in(axolotl_job(hsdp));
  CHECK(keys["/cluster/nodes"] == 8 * 2 / 8);
  CHECK(keys["/workload/global_batch"] == 8 * 2);
  CHECK(keys["/strategy/shard_group"] == 8);
  keys = keys_in(axolotl_job(hsdp + "tensor_parallel_size: 2"));
  CHECK(keys["/cluster/nodes"] == 8 * 2 * 2 / 8);
  CHECK(keys["/workload/global_batch"] == 8 * 2);
  CHECK(keys_in(axolotl_job("context_parallel_size: 32"))["/cluster/nodes"] == 32 / 8);
  CHECK(keys_in(factory_job("ray_num_workers: 4"))["/cluster/machine/devices"] == 4);
  CHECK(keys_in("distributed_type: FSDP\nparallelism_config: {parallelism_config_dp_shard_size: 8, "
                "parallelism_config_dp_replicate_size: 3}")["/cluster/nodes"] == 3);
  CHECK(keys_in(megatron_command("--tensor-model-parallel-size 8 --pipeline-model-parallel-size 4",
                                 "srun python pretrain_gpt.py"))["/cluster/nodes"] == 8 * 4 / 8);
}

TEST_CASE("Accelerate without a distributed type runs one process") {
  Json keys = keys_in("distributed_type: \"NO\"\nnum_machines: 1\nnum_processes: 4");
  CHECK(keys["/cluster/nodes"] == 1);
  CHECK(keys["/cluster/machine/devices"] == 1);
  CHECK(keys_in("distributed_type: MULTI_GPU\nnum_processes: 4")["/cluster/machine/devices"] == 4);
}

TEST_CASE("LoRA targets are matched as PEFT matches them") {
  const auto job = [](const std::string& modules) {
    return axolotl_job("adapter: lora\nlora_target_modules: " + modules);
  };
  const auto targets = [&](const std::string& modules) {
    return import_of(job(modules))["scenario"]["workload"]["finetune"]["targets"];
  };
  CHECK(targets(R"('.*\.(q|v)_proj')") == Json{"q_proj", "v_proj"});
  CHECK(targets(R"('model.layers.[\d]+.mlp.(up|down)_proj')") == Json{"up_proj", "down_proj"});
  CHECK(targets("[self_attn.o_proj, query_key_value]") ==
        Json{"q_proj", "k_proj", "v_proj", "o_proj"});
  CHECK(import_of(job("[q_proj, lm_head]"))["unmapped"].size() == 1);
  for (const char* far : {R"('.*layers\.3[0-5]\..*')", "[in_proj]", "[q_proj, experts.down_proj]",
                          "'(.*)*x'", "'(q'"})
    CHECK_MESSAGE(is_refused_for(job(far), "lora_target_modules"), far);
}

TEST_CASE("a name on the Hub is found without its version, date or tuning") {
  for (const auto& its : std::vector<std::pair<std::string, std::string>>{
           {"mistralai/Mixtral-8x22B-v0.1", "mixtral-8x22b"},
           {"mistralai/Mistral-7B-v0.1", "mistral-7b-v0.1"},
           {"mistralai/Mistral-Nemo-Instruct-2407", "mistral-nemo-12b"},
           {"NousResearch/Meta-Llama-3.1-8B", "llama-3-8b"},
           {"microsoft/Phi-3-mini-4k-instruct", "phi-3.5-mini"}})
    CHECK(keys_in("base_model: " + its.first)["/workload/model"] == its.second);
  for (const std::string other :
       {"Qwen/Qwen2.5-7B-VL", "models/llama3-8b-pro", "org/Mistral-7B-v2-MoE"})
    CHECK_FALSE(keys_in("base_model: " + other).contains("/workload/model"));
}

TEST_CASE("a checkpoint that is already quantized is read as such, or refused") {
  Json keys = keys_in(factory_job("", "example/Meta-Llama-3-8B-GPTQ"));
  CHECK(keys["/workload/model"] == "llama-3-8b");
  CHECK(keys["/workload/finetune/method"] == "qlora");
  CHECK(keys["/workload/finetune/quantization"] == "gptq");
  CHECK(keys_in(factory_job("", "example/llama-3-8b-bnb-4bit"))["/workload/finetune/method"] ==
        "qlora");
  for (const char* name : {"x/Llama-3-8B-AQLM-2Bit", "x/Llama-3-8B-GPTQ-Int8", "x/Llama-3-8B-FP8"})
    CHECK_MESSAGE(
        is_refused_for(factory_job("", name), "model_name_or_path", {"--model", "llama-3-8b"}),
        name);
  CHECK(is_refused_for(factory_job("finetuning_type: full", "x/Llama-3-8B-AWQ"),
                       "model_name_or_path"));

  const Scratch scratch;
  Json config = Json::parse(file("tests/fuzz/config/valid-llama"));
  config["quantization_config"] = {{"quant_method", "gptq"}, {"bits", 4}};
  std::ignore = scratch.write("mine/config.json", config.dump());
  CHECK(keys_in(factory_job("", scratch.path("mine")))["/workload/finetune/quantization"] ==
        "gptq");
}

TEST_CASE("the trainers' FSDP, fp8, float16 and offload are read") {
  Json keys =
      keys_in(factory_job("finetuning_type: full\nfsdp: [full_shard, auto_wrap]\nfp8: true"));
  CHECK(keys["/strategy/sharding"] == "full");
  CHECK(keys["/workload/precision"] == "fp8");
  CHECK(keys_in(axolotl_job("fp8: true"))["/workload/precision"] == "fp8");
  keys = keys_in(axolotl_job("bf16: false\nfloat16: true\nactivation_offloading: true"));
  CHECK(keys["/workload/precision"] == "fp16");
  CHECK(keys["/workload/weights"] == "pure");
  CHECK(keys["/strategy/offload/0"] == "activations");
}

TEST_CASE("a Megatron command with a vision tower or an encoder is refused") {
  CHECK(is_refused_for(
      megatron_command("--decoder-seq-length 16384", "torchrun examples/multimodal/train.py"),
      "--decoder-seq-length 16384"));
  CHECK(is_refused_for(megatron_command("", "torchrun pretrain_t5.py"), "pretrain_t5.py"));
}

TEST_CASE("a Megatron command that trains nothing is refused") {
  for (const std::string program : {"tools/run_text_generation_server.py", "tasks/main.py"})
    CHECK(
        is_refused_for(megatron_command("", "torchrun " + program), program + "` trains nothing"));
  CHECK(is_refused_for(megatron_command("", "python -m examples.offline_inference"),
                       "examples.offline"));
  CHECK(is_refused_for(megatron_command("--skip-train"), "--skip-train"));
  CHECK(keys_in(megatron_command("--train-iters 9", "torchrun main.py"))["/workload/steps"] == 9);
}

TEST_CASE("a wrapper, and the flags for saving, routing and positions, leave nothing unmapped") {
  const Json job = import_of(megatron_command(
      "--save out --load out --save-interval 50 --save-retain-interval 500 --eval-iters 0 "
      "--eval-interval 1000 "
      "--log-interval 1 --data-cache-path cache --no-create-attention-mask-in-dataloader "
      "--distributed-timeout-minutes 60 --padded-vocab-size 50304 --norm-epsilon 1e-6 "
      "--rotary-percent 0.25 "
      "--quick-geglu --num-experts 8 --moe-aux-loss-coeff 0.01 --moe-router-score-function sigmoid "
      "--moe-router-pre-softmax --moe-router-topk-scaling-factor 2.5 --moe-router-num-groups 2 "
      "--moe-router-group-topk 1 --moe-router-enable-expert-bias --moe-router-bias-update-rate "
      "1e-3 "
      "--moe-router-dtype fp32 --moe-router-load-balancing-type seq_aux_loss "
      "--position-embedding-type yarn "
      "--rope-type yarn --rotary-scaling-factor 40 --mscale 1 --yarn-beta-fast 32 "
      "--lr-warmup-fraction 0.01 "
      "--dataloader-inter-document-masking",
      "torchrun --standalone job/train.py pretrain_gpt.py"));
  CHECK(job["unmapped"] == Json::array());
  CHECK(job["scenario"]["workload"]["overheads"] == Json{{"steps_per_checkpoint", 50}});
}

TEST_CASE("evaluation and saving count towards the whole run") {
  const Json job = import_of(
      megatron_command("--tensor-model-parallel-size 8 --train-iters 1000 --eval-interval 100 "
                       "--eval-iters 50 --save-interval 100 --num-workers 0"));
  CHECK(contains(job["unmapped"].dump(), "--num-workers 0"));
  const WholeRun whole = *simulate(job["scenario"].dump()).whole_run;
  // 50 forward passes, each a third of a step, for every 100 steps.
  CHECK(whole.evaluation / whole.steps == near(50.0 / 3 / 100));
  CHECK(whole.checkpoint_interval / whole.steps == near(100.0 / 1000));
  CHECK_FALSE(keys_in(megatron_command("--eval-interval 100 --split 100,0,0"))
                  .contains("/workload/overheads/steps_per_evaluation"));
  CHECK(import_of(megatron_command("--save-interval $SAVE --eval-interval $EVAL"))["unmapped"]
            .size() == 2);

  Json keys = keys_in(factory_job("save_steps: 500\neval_steps: 20\nval_size: 300"));
  CHECK(keys["/workload/overheads/steps_per_checkpoint"] == 500);
  CHECK(keys["/workload/overheads/evaluation_samples"] == 300);
  // A tenth of the data, whose size is not known.
  CHECK(import_of(factory_job("eval_steps: 20\nval_size: 0.1"))["unmapped"].size() == 2);
}

TEST_CASE("a schedule of batch sizes is read at its last step") {
  CHECK(keys_in(megatron_command(
            "--step-batch-size-schedule \"0:16 1B:32 2B:128\" --lr 1"))["/workload/global_batch"] ==
        128);
}

TEST_CASE("Megatron-DeepSpeed has FlashAttention only if it is asked for") {
  const auto kernel = [](const char* second) {
    return keys_in(
        log_with_arguments({{"deepspeed", "True"},
                            {"zero_stage", "1"},
                            {"use_flash_attn", second},
                            {"use_flash_attn_v2", second}}))["/workload/software/attention"];
  };
  CHECK(kernel("False") == "unfused");
  CHECK(kernel("True") == "flash2");
  CHECK(keys_in(megatron_command("--transformer-impl local"))["/workload/software/attention"] ==
        "unfused");
  CHECK_FALSE(keys_in(log_with_arguments({{"use_flash_attn", "False"},
                                          {"transformer_impl", "transformer_engine"}}))
                  .contains("/workload/software/attention"));
}

TEST_CASE("Megatron-DeepSpeed keeps bf16 gradients under ZeRO") {
  // At 4efb479d, `get_model` returns before it builds the DDP that takes this flag.
  const auto gradients = [](const char* deepspeed, const char* stage) {
    return keys_in(log_with_arguments({{"accumulate_allreduce_grads_in_fp32", "True"},
                                       {"deepspeed", deepspeed},
                                       {"zero_stage", stage}}))["/strategy/gradient_precision"];
  };
  CHECK(gradients("True", "1") == "bf16");
  CHECK(gradients("True", "0") == "fp32");
  CHECK(gradients("False", "1") == "fp32");
}

TEST_CASE("the arguments of a Megatron log are filed like those of a command") {
  const std::string gated = log_with_arguments({{"attention_output_gate", "True"}});
  CHECK(contains(import_of(gated).dump(), "job:2:53: error: `attention_output_gate True`"));
  CHECK(is_refused_for(gated, "attention_output_gate", {"--set", "workload.model.vocab=64"}));
  CHECK(import_of(gated, {"--model", "llama-2-7b"})["unmapped"].size() == 1);
  CHECK(import_of(log_with_arguments({{"attention_output_gate", "False"},
                                      {"exp_avg_dtype", "torch.float32"},
                                      {"mamba_state_dim", "128"},
                                      {"offload_modules", "[]"}}))["unmapped"] == Json::array());
  CHECK(import_of(log_with_arguments({{"made_up", "7"}}))["unmapped"] ==
        Json::parse(R"([{"setting": "made_up 7", "line": 2}])"));
  const std::string long_name = "a_name_so_long_that_no_dots_follow_it_in_the_table";
  CHECK(contains(import_of(log_with_arguments({{long_name, "7"}}))["unmapped"].dump(), long_name));
}

TEST_CASE("what a script does around its command is read, listed or refused") {
  const std::string command =
      "torchrun --nproc_per_node gpu pretrain_gpt.py --num-layers 2 --hidden-size 64 "
      "--num-attention-heads 2 "
      "--micro-batch-size 1 --global-batch-size 8 --bf16 --seq-length ";
  CHECK(keys_in("CUDA_VISIBLE_DEVICES=0,1 " + command + "128")["/strategy/data"] == 2);
  CHECK(contains(import_of("source ./common.sh\n" + command + "128")["unmapped"].dump(),
                 "source ./common.sh"));
  CHECK(is_refused_for("export NVTE_FLASH_ATTN=0 NVTE_FUSED_ATTN=0\n" + command + "128", "NVTE_F"));
  CHECK(contains(import_of(command + "128\n" + command + "4096").dump(), "a second job"));
  const std::string axolotl = "base_model: gpt2\nmicro_batch_size: 2\ndatasets: []\n";
  CHECK(keys_in(axolotl + "gpu_ids: '0,1'")["/workload/global_batch"] == 4);
  CHECK(is_refused_for(axolotl + "adapter: lora\nlora_r: 8\nlora_rank_pattern: {'.*': 512}",
                       "lora_rank_pattern"));
}

}  // namespace rehearse::testing
