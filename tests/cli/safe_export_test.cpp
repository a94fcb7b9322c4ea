#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse::testing {
namespace {

Outcome export_of(const std::string& yaml, const std::string& target,
                  const Settings& settings = {}) {
  Settings words{"--to", target};
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  return command_on("export", yaml, words);
}

void check_export(const Outcome& outcome, const Settings& has, const Settings& lacks = {}) {
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  for (const std::string& part : has) CHECK_MESSAGE(contains(outcome.out, part), part);
  for (const std::string& part : lacks) CHECK_MESSAGE(!contains(outcome.out, part), part);
}

void check_refusal(const Outcome& outcome, std::string_view cause) {
  CHECK(outcome.status == 1);
  CHECK_MESSAGE(contains(outcome.err, cause), outcome.err);
}

const std::string kPretraining = R"(
workload: {model: llama-3-8b, seq_len: 4096, global_batch: 128, steps: 10000}
cluster: {machine: dgx-h100, nodes: 2}
strategy: {micro_batch: 1, sharding: full}
)";
const std::string kTuning = R"(
workload: {model: qwen3-0.6b, finetune: lora, seq_len: 512, global_batch: 64, steps: 100}
cluster: {machine: a2-ultragpu-2g}
strategy: {micro_batch: 1}
)";
constexpr std::string_view kSmallConfig =
    "num_hidden_layers: 4, hidden_size: 512, intermediate_size: 1024, num_attention_heads: 8, "
    "num_key_value_heads: 8, vocab_size: 1000";

Outcome to_megatron(std::string_view fields) {
  return export_of(kPretraining, "megatron",
                   {fmt::format("workload.model={{{}, {}}}", kSmallConfig, fields),
                    "strategy.sharding=optimizer"});
}

}  // namespace

TEST_CASE("every export saves as often as was simulated, and resumes") {
  const std::string often = "workload.overheads.checkpoint_interval=30 min";
  const std::vector<std::pair<std::string, Settings>> targets{
      {"megatron", {"--save-interval {} ", "--save \"", "--load \""}},
      {"torchtitan", {"SAVE_STEPS = {}\n", "checkpoint.enable = True"}},
      {"torchtitan-0.2", {"[checkpoint]\nenable = true\ninterval = {}\n"}},
      {"maxtext", {"checkpoint_period={} ", "run_name="}},
      {"transformers", {"\"save_steps\": {},"}},
      {"pytorch", {"SAVE_STEPS = {}\n"}},
      {"jax", {"SAVE_STEPS = {}\n"}},
      {"deepspeed", {"`save_checkpoint` every "}},
      {"slurm", {"SAVE_STEPS = {}\n", "#SBATCH --requeue"}}};
  const Scratch scratch;
  for (const auto& [target, parts] : targets) {
    const Json done = run({"export", scratch.write("job.yaml", kPretraining), "--to", target,
                           "--set", often, "--json"})
                          .json();
    const std::string& name = target;
    INFO(name);
    // The run is cut into equal parts of about half an hour.
    const double parts_of_run = std::ceil(10000 * done["result"]["step_time"].get<double>() / 1800);
    const std::string all = done["text"].get<std::string>() + done["notes"].dump();
    for (const std::string& part : parts)
      CHECK_MESSAGE(contains(all, fmt::format(fmt::runtime(part), std::ceil(10000 / parts_of_run))),
                    part);
  }
}

TEST_CASE("a Slurm job writes only into a folder of its own") {
  for (const Settings& settings :
       {Settings{}, Settings{"workload.finetune=full", "workload.software.framework=deepspeed"}}) {
    const Scratch folder;
    std::ignore = folder.write("job.sbatch", export_of(kTuning, "slurm", settings).out);
    const Outcome started = run_in_shell(
        "mkdir bin; for it in srun scontrol; do ln -s \"$(type -P true)\" bin/$it; done\n"
        "echo mine | tee train.sh train.py plan.py ds_config.json >/dev/null\n"
        "PATH=bin:$PATH SLURM_JOB_ID=7 SLURM_JOB_NODELIST=a bash job.sbatch MODEL DATA && LC_ALL=C "
        "ls . rehearse-job && cat train.* *.json plan.py",
        folder.path());
    CHECK(started.out ==
          ".:\nbin\nds_config.json\njob.sbatch\nplan.py\nrehearse-job\ntrain.py\ntrain."
          "sh\n\nrehearse-job:\n7\nmine\nmine\nmine\nmine\n");
  }
}

TEST_CASE("Liger's saving is counted only for the families that it has kernels for") {
  const auto memory = [](std::string_view family, bool fused) {
    const Result result = simulate(
        kTuning,
        {fmt::format("workload.model={{base: qwen3-0.6b, family: {}}}", family),
         fused ? "workload.software={loss: fused, fused_kernels: true}" : "workload.software={}"});
    return result.memory.device.needed;
  };
  CHECK(memory("qwen3", true) < memory("qwen3", false));
  for (const char* family :
       {"cohere2", "phi", "falcon", "starcoder2", "deepseek_v3", "glm4_moe", "nemotron_h"})
    CHECK_MESSAGE(memory(family, true) == memory(family, false), family);
  const Settings skipped{"workload.model=phi-2",
                         "workload.software={loss: fused, fused_kernels: true}"};
  check_export(export_of(kTuning, "transformers", skipped), {},
               {"liger-kernel", "\"use_liger_kernel\""});
}

TEST_CASE("no target takes packing for a family whose samples would see each other") {
  for (const char* target : {"transformers", "pytorch", "slurm", "skypilot"}) {
    const Settings packed{"workload.packing=true", "workload.mean_seq_len=100"};
    check_export(export_of(kTuning, target, packed), {});
    check_refusal(export_of(kTuning, target, {packed[0], packed[1], "workload.model=opt-1.3b"}),
                  "may see each other");
  }
}

TEST_CASE("a Megatron script has the model's own router") {
  check_export(to_megatron("model_type: qwen3_moe, num_experts: 64, num_experts_per_tok: 4, "
                           "norm_topk_prob: true, router_aux_loss_coef: 0.003"),
               {"--moe-router-load-balancing-type aux_loss ", "--moe-aux-loss-coeff 0.003 ",
                "--moe-router-dtype fp32 "},
               {"--moe-router-pre-softmax"});
  check_export(
      to_megatron(
          "model_type: qwen3_moe, num_experts: 8, num_experts_per_tok: 2, router_aux_loss_coef: 0"),
      {"--moe-aux-loss-coeff 0.01 ", "--moe-router-pre-softmax "});
  // As in DeepSeek-V3's config.json.
  check_export(
      export_of(kPretraining, "megatron",
                {"workload.model={base: deepseek-v3, layers: 4, hidden: 512, expert_ffn: 128}",
                 "strategy.sharding=optimizer", "strategy.expert=8"}),
      {"--moe-router-score-function sigmoid ", "--moe-router-enable-expert-bias ",
       "--moe-router-num-groups 8 ", "--moe-router-group-topk 4 ",
       "--moe-router-topk-scaling-factor 2.5 ", "-type seq_aux_loss ",
       "--rotary-scaling-factor 40 "});
  check_export(
      export_of(kPretraining, "maxtext",
                {"workload.model=mixtral-8x7b", "cluster.nodes=8", "strategy.recompute=full"}),
      {"load_balance_loss_weight=0.02 "});
  check_refusal(export_of(kPretraining, "torchtitan-0.2", {"workload.model=qwen3-30b-a3b"}),
                "load balancing");
}

TEST_CASE("an export with model code of its own trains the model that was described, or refuses") {
  check_export(to_megatron("model_type: gemma, rms_norm_eps: 1.0e-6"),
               {"--quick-geglu ", "ACTIVATION = \"gelu\"", "SCALED_EMBEDDINGS = True",
                "--apply-layernorm-1p ", "--norm-epsilon 1e-06 "},
               {"--swiglu"});
  check_export(to_megatron("model_type: gpt_neox, rotary_pct: 0.5, rotary_emb_base: 20000"),
               {"--rotary-percent 0.5 ", "--rotary-base 20000 ", "PARALLEL_RESIDUAL = True"});
  check_export(to_megatron("model_type: llama"),
               {"--swiglu ", "--padded-vocab-size 1024 ", "PARALLEL_RESIDUAL = False"});
  check_refusal(to_megatron("model_type: granite"), "its multipliers");
  check_refusal(to_megatron("model_type: llama, hidden_act: mish"), "this activation function");
  check_refusal(to_megatron("model_type: llama, rope_scaling: {type: linear, factor: 4}"),
                "scaling of rotary positions");
  check_refusal(to_megatron("model_type: qwen2, rope_scaling: {type: yarn, factor: 4}"), "YaRN");
  for (const char* target : {"torchtitan", "maxtext"}) {
    check_refusal(
        export_of(kPretraining, target, {"workload.model={base: llama-3-8b, activation: gelu}"}),
        "workload.model");
    check_export(
        export_of(kPretraining, target, {"workload.model={base: llama-3-8b, rope_theta: 123000}"}),
        {"123000"});
  }
}

TEST_CASE("MaxText's nodes find each other, and it shards the optimizer only as it can") {
  check_export(export_of(kPretraining, "maxtext"),
               {"JAX_COORDINATOR_IP=$MASTER_ADDR", "NNODES=2 ", "# - NODE_RANK", "packing=true"},
               {"shard_mode"});
  const std::string zero1 = "strategy={sharding: optimizer, micro_batch: 2, recompute: full}";
  check_export(export_of(kPretraining, "maxtext", {zero1}), {"shard_mode=explicit"});
  check_refusal(export_of(kPretraining, "maxtext", {zero1, "workload.model=qwen3-4b"}),
                "other than Llama's");
  check_refusal(export_of(kPretraining, "maxtext", {zero1, "cluster={tpu: tpu7x-32}"}),
                "on TPU v7");
}

TEST_CASE("a SkyPilot task starts with the simulated devices and network, or is refused") {
  const auto on = [](std::string_view cluster, const std::string& setting = "workload.steps=100") {
    return export_of(kTuning, "skypilot", {fmt::format("cluster={}", cluster), setting});
  };
  check_export(on("{machine: p3.2xlarge}"), {"pip install 'torch<2.11' "}, {"BUCKET"});
  check_export(
      on("{machine: a2-highgpu-8g, nodes: 2}",
         "workload={model: resnet-50, global_batch: 64, software: {framework: tensorflow}}"),
      {"'tensorflow[and-cuda]'", "export TF_CONFIG="}, {"network_tier"});
  check_export(on("{machine: a3-highgpu-8g, nodes: 2}"),
               {"infra: gcp", "network_tier: best", "# - BUCKET", "mode: MOUNT"});
  check_export(on("{machine: a4-highgpu-8g, nodes: 2}"),
               {"infra: k8s", "network_tier: best", "# - A Kubernetes cluster"}, {"instance_type"});
  check_export(on("{machine: a4-highgpu-8g}"), {"infra: gcp"}, {"network_tier"});
  check_export(on("{machine: a2-highgpu-1g, pricing: spot}"),
               {"sky jobs launch", "OUTPUT_DIR: \"/checkpoints/"});
  check_refusal(on("{machine: digitalocean-8x-mi300x}"), "its catalog does not list");
  check_refusal(on("{machine: Standard_ND96isr_H100_v5, nodes: 2}"), "the fast network");
}

TEST_CASE("a Vertex AI job names the export that its image has to hold") {
  const Scratch folder;
  const std::string job = folder.write("resnet.yaml", R"(
workload: {model: resnet-50, global_batch: 4096, steps: 1000, software: {framework: tensorflow}}
cluster: {platform: vertex, machine: a2-highgpu-8g, nodes: 4, servers: {machine: n1-highcpu-16}}
strategy: {sync: reduction_server})");
  CHECK(contains(run({"advise", job}).out, "--to tensorflow"));
  const Outcome spec = run({"export", job, "--to", "vertex"});
  check_export(spec, {"--to tensorflow", "/gcs/BUCKET/"});
  std::ignore = folder.write("config.yaml", spec.out);
  const Outcome second =
      run_in_shell("sed -n 's/^#   rehearse /rehearse /p' config.yaml | bash", folder.path());
  check_export(second, {"MultiWorkerMirroredStrategy", "WORLD_SIZE = 32\n"});
}

TEST_CASE("an export that was edited is not replaced") {
  const Scratch folder;
  const Settings words{"export", folder.write("job.yaml", kPretraining),
                       "--to",   "torchtitan",
                       "-o",     folder.path("plan.py")};
  CHECK(run(words).status == 0);
  CHECK(run(words).status == 0);
  REQUIRE(run_in_shell("sed -i 's/keep_latest_k = 2/keep_latest_k = 5/' plan.py", folder.path())
              .status == 0);
  CHECK(run(words).status == 2);
}

TEST_CASE("a model that an earlier result wrote out under a known name gets its details") {
  const std::string stored =
      "workload.model={kind: transformer, name: gemma-2b, layers: 18, hidden: 2048, heads: 8, "
      "kv_heads: 1, "
      "head_dim: 256, vocab: 256000, ffn: 16384, gated_ffn: true, tied_embeddings: true, "
      "rope_theta: 5000}";
  check_export(export_of(kPretraining, "megatron", {stored, "strategy.sharding=optimizer"}),
               {"--quick-geglu ", "--rotary-base 5000 "});
}

TEST_CASE("MaxText goes over the data as often as was planned") {
  check_export(export_of(kPretraining, "maxtext",
                         {"workload.epochs=2.5", "workload.dataset_samples=100000"}),
               {"num_epoch=3 "});
}

TEST_CASE("torchtitan runs a pipeline once for each flush") {
  // A replica's 32 samples are two flushes of 8 micro-batches of 2.
  const Settings flushed{
      "strategy={pipeline: 4, schedule: gpipe, micro_batch: 2, pipeline_flushes: 2, sharding: "
      "full, recompute: full}"};
  check_export(export_of(kPretraining, "torchtitan", flushed), {"\"num_pp_microbatches\": 8,"});
  check_export(export_of(kPretraining, "torchtitan-0.2", flushed), {"local_batch_size = 16\n"});
}

}  // namespace rehearse::testing
