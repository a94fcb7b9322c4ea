#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

namespace {

/// The files that an exported script writes, with a stand-in for its launcher.
Json trainer_files(const std::string& yaml) {
  const Scratch folder;
  const Outcome exported = run({"export", folder.write("job.yaml", yaml), "--to", "transformers",
                                "-o", folder.path("train.sh")});
  REQUIRE_MESSAGE(exported.status == 0, exported.err);
  REQUIRE(run_in_shell("shellcheck train.sh && accelerate() { :; } && NODE_RANK=0 MASTER_ADDR=head "
                       "source train.sh",
                       folder.path())
              .status == 0);
  Json files;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path("rehearse-job"))) {
    if (entry.path().extension() != ".py")
      files[entry.path().stem()] = json_of(read_document(LocalFiles(), entry.path()));
  }
  return files;
}

Json imported_config(const std::string& text,
                     const std::vector<std::string>& flags = {"--machine", "dgx-h100"}) {
  const Scratch folder;
  std::ignore = folder.write(
      "ds.json",
      R"({"bf16": {"enabled": "auto"}, "zero_optimization": {"stage": 2, "offload_optimizer": {"device": "cpu"}}})");
  std::vector<std::string> arguments{"import", folder.write("config.yml", text), "--json"};
  std::ranges::copy(flags, std::back_inserter(arguments));
  const Outcome outcome = run(arguments);
  return outcome.status == 0 ? outcome.json() : Json(outcome.err);
}

}  // namespace

TEST_CASE("a Trainer job carries its plan: FSDP with QLoRA, and DeepSpeed") {
  const Json fsdp = trainer_files(R"(
workload: {model: llama-3-70b, seq_len: 1024, global_batch: 128, finetune: {method: qlora, rank: 8, targets: [q_proj]}, software: {loss: fused}}
cluster: {machine: dgx-h100, nodes: 2}
strategy: {sharding: full, shard_group: 8, recompute: full, micro_batch: 2})");
  CHECK(fsdp["accelerate"]["distributed_type"] == "FSDP");
  CHECK(fsdp["accelerate"]["num_processes"] == 16);
  CHECK(fsdp["accelerate"]["parallelism_config"]["parallelism_config_dp_replicate_size"] == 2);
  CHECK(fsdp["training_args"]["gradient_accumulation_steps"] == 128 / 16 / 2);
  CHECK(fsdp["training_args"]["gradient_checkpointing"] == true);
  CHECK(fsdp["training_args"]["liger_kernel_config"]["rms_norm"] == false);
  CHECK(fsdp["model_args"]["quantization_config"]["bnb_4bit_quant_storage"] == "bfloat16");
  CHECK(fsdp["lora_config"]["r"] == 8);
  CHECK(fsdp["lora_config"]["target_modules"] == Json{"q_proj"});

  const Json zero = trainer_files(R"(
workload: {model: llama-3-8b, seq_len: 1024, software: {framework: deepspeed, library: transformers}}
cluster: {machine: dgx-h100}
strategy: {sharding: gradients, offload: optimizer})");
  CHECK(zero["accelerate"]["distributed_type"] == "DEEPSPEED");
  CHECK(zero["ds_config"]["zero_optimization"]["stage"] == 2);
  CHECK(zero["ds_config"]["zero_optimization"]["offload_optimizer"]["device"] == "cpu");
  CHECK(zero["lora_config"].empty());

  const Json pure = trainer_files(
      "{workload: {model: llama-3.2-1b, seq_len: 512, weights: pure}, cluster: {machine: "
      "runpod-1x-l40s}}");
  CHECK(pure["model_args"]["dtype"] == "bfloat16");
  CHECK(pure["training_args"]["bf16"] == false);
}

TEST_CASE("an export refuses the weights, loss or task that it would not train") {
  for (const auto& each : {std::pair("transformers", "workload.software.loss=chunked"),
                           std::pair("transformers", "workload.weights=master"),
                           std::pair("megatron", "workload.task=dpo"),
                           std::pair("megatron", "workload.weights=pure")}) {
    const char* target = each.first;
    const char* setting = each.second;
    const Outcome outcome =
        run({"export", "--model", "llama-3.2-1b", "--set", "cluster.machine=dgx-h100", "--set",
             "strategy.micro_batch=1", "--set", setting, "--to", target});
    CHECK_MESSAGE(outcome.status == 1, setting);
    CHECK(contains(outcome.err,
                   std::string_view(setting).substr(0, std::string_view(setting).find('='))));
  }
}

TEST_CASE("an Axolotl configuration is imported") {
  const std::string config =
      "# QLoRA\nbase_model: meta-llama/Meta-Llama-3-8B-Instruct\nadapter: qlora\nload_in_4bit: "
      "true\nlora_r: 32\nlora_model_dir:\nlora_target_modules: [q_proj, v_proj]\n"
      "sequence_len: 4096\nsample_packing: true\nmicro_batch_size: 2\ngradient_accumulation_steps: "
      "4\noptimizer: paged_adamw_8bit\nbf16: auto\ngradient_checkpointing: true\nlearning_rate: "
      "2e-4\nunsloth_rope: true\n";
  const Json job = imported_config(config);
  const Json& workload = job["scenario"]["workload"];
  CHECK(job["format"] == "axolotl");
  CHECK(workload["model"] == "llama-3-8b");
  CHECK(workload["global_batch"] == 8 * 2 * 4);
  CHECK(workload["finetune"] ==
        Json{{"method", "qlora"}, {"rank", 32}, {"targets", {"q_proj", "v_proj"}}});
  CHECK(workload["optimizer"] == "adam_8bit");
  CHECK(workload["packing"] == true);
  CHECK(job["scenario"]["strategy"]["recompute"] == "full");
  CHECK(job["unmapped"] == Json::parse(R"([{"setting": "unsloth_rope=true", "line": 16}])"));
  CHECK(imported_config(config + "fsdp_config: {fsdp_sharding_strategy: HYBRID_SHARD}",
                        {"--machine", "dgx-h100", "--set",
                         "cluster.nodes=4"})["scenario"]["strategy"]["shard_group"] == 8);
  CHECK(imported_config(
            "base_model: Qwen/Qwen3-8B\nbf16: true")["scenario"]["workload"]["weights"] == "pure");
  CHECK(contains(imported_config(config + "rl: grpo").dump(), "config.yml:17"));
  CHECK(contains(imported_config("base_model: mine/unknown")["assumptions"].dump(),
                 "`mine/unknown` is not in the catalog"));
}

TEST_CASE("a LLaMA-Factory configuration is imported, with its DeepSpeed file") {
  const std::string config =
      "model_name_or_path: Qwen/Qwen3-4B-Instruct-2507\nstage: dpo\nfinetuning_type: "
      "lora\nper_device_train_batch_size: 1\nbf16: true\n";
  const Json scenario = imported_config(config + "deepspeed: ds.json")["scenario"];
  CHECK(scenario["workload"]["model"] == "qwen3-4b");
  CHECK(scenario["workload"]["task"] == "dpo");
  CHECK(scenario["workload"]["seq_len"] == 2048);
  CHECK(scenario["workload"]["finetune"]["rank"] == 8);
  CHECK(scenario["workload"]["software"]["framework"] == "deepspeed");
  CHECK(scenario["strategy"]["sharding"] == "gradients");
  CHECK(scenario["strategy"]["recompute"] == "full");
  CHECK(imported_config(config +
                        "deepspeed: gone/ds_z3_config.json")["scenario"]["strategy"]["sharding"] ==
        "full");
}

TEST_CASE("an Accelerate configuration is imported") {
  const std::string config =
      "compute_environment: LOCAL_MACHINE\nnum_machines: 2\nmixed_precision: bf16\n";
  const Json scenario =
      imported_config(config +
                      "num_processes: 8\ndistributed_type: FSDP\nfsdp_config: {fsdp_version: 2, "
                      "fsdp_reshard_after_forward: false}")["scenario"];
  CHECK(scenario["cluster"]["nodes"] == 2);
  CHECK(scenario["cluster"]["machine"]["devices"] == 4);
  CHECK(scenario["strategy"]["sharding"] == "gradients");
  const Json zero =
      imported_config(config +
                      "distributed_type: DEEPSPEED\ndeepspeed_config: {zero_stage: 3, "
                      "offload_optimizer_device: cpu, offload_param_device: none}")["scenario"];
  CHECK(zero["strategy"]["sharding"] == "full");
  CHECK(zero["strategy"]["offload"] == Json{"optimizer"});
  CHECK(contains(imported_config(config + "num_processes: 3").dump(),
                 "3 processes cannot be shared out"));
}

TEST_CASE("an import drops nothing that changes the job") {
  const std::string axolotl = "base_model: llama-3-8b\nadapter: lora\n";
  const auto strategy = [&](const char* more) {
    return imported_config(axolotl + more)["scenario"]["strategy"];
  };
  CHECK(strategy("fsdp: [no_shard]")["sharding"] == "none");
  CHECK(strategy("fsdp: full_shard auto_wrap")["sharding"] == "full");
  CHECK(strategy("fsdp: [shard_grad_op, offload]")["offload"] == Json{"optimizer", "parameters"});
  for (const char* typo : {"fsdp: [ful_shard]", "tf32: ture"})
    CHECK_MESSAGE(contains(imported_config(axolotl + typo).dump(), "config.yml:3"), typo);
  for (const char* major : {"lora_modules_to_save: [lm_head]", "use_adam_mini: true",
                            "fsdp_config: {auto_wrap_policy: NO_WRAP}"})
    CHECK_MESSAGE(contains(imported_config(axolotl + major).dump(), "config.yml:3"), major);
  CHECK(imported_config(
            axolotl + "lora_dropout: 0.05")["scenario"]["workload"]["finetune"]["dropout"] == 0.05);

  const std::string factory = "model_name_or_path: llama-3-8b\nstage: sft\n";
  const Json workload = imported_config(factory + "max_samples: 1000")["scenario"]["workload"];
  CHECK(workload["epochs"] == 3);
  CHECK(workload["dataset_samples"] == 1000);
  CHECK(contains(imported_config(factory + "finetuning_type: freeze").dump(), "not modelled"));
}

TEST_CASE("advice for the Trainer is what the Trainer runs, at the price of a real machine") {
  const std::string job =
      "workload: {model: llama-3-70b, finetune: qlora, seq_len: 2048, steps: 100}\ncluster: ";
  const Advice four = advise(job + "{machine: runpod-4x-rtx-4090}");
  CHECK(four.recommended()->runs_with.front() == "transformers");
  const Advice two = advise(job + "{machine: runpod-2x-rtx-4090}");
  CHECK(two.remedies.front().change.text() == "cluster.machine=runpod-4x-rtx-4090");
  CHECK(two.remedies.front().result.price == four.recommended()->price);
  for (const Remedy& remedy : two.remedies)
    CHECK(remedy.result.runs_with.front() == "transformers");

  const std::string dpo =
      "{workload: {model: qwen3-4b, task: dpo, seq_len: 512}, cluster: {machine: dgx-h100}}";
  CHECK(advise(dpo).recommended()->runs_with.front() == "transformers");
  const Outcome on_tpu = run({"simulate", "--model", "llama-3-8b", "--set", "cluster.tpu=v5e-64",
                              "--set", "workload.software.library=transformers"});
  CHECK(contains(on_tpu.err, "transformers does not run on jax"));
  CHECK(contains(
      run({"advise", "--model", "gpt-2", "--set", "workload.gradient_checkpointing=true"}).err,
      "`recompute: full` under `strategy`"));
}

TEST_CASE("a model that Transformers has no SDPA for is timed and exported with eager attention") {
  const std::string job =
      "{workload: {model: gpt-j-6b, seq_len: 512, finetune: lora}, cluster: {machine: dgx-h100}}";
  CHECK(simulate(job).job.stack.attention == AttentionKernel::unfused);
  CHECK(trainer_files(job)["model_args"]["attn_implementation"] == "eager");
}

}  // namespace rehearse::testing
