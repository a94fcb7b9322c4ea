#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse::testing {

namespace {

Outcome exported(const std::string& target, const Settings& settings, const Settings& flags = {}) {
  Settings words{"export",
                 "--to",
                 target,
                 "--set",
                 "workload={model: llama-3-8b, seq_len: 4096, global_batch: 128, steps: 1000}",
                 "--set",
                 "cluster={machine: a3-highgpu-8g, nodes: 4}",
                 "--set",
                 "strategy={micro_batch: 1, sharding: full}"};
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  words.insert(words.end(), flags.begin(), flags.end());
  return run(words);
}

void check_holds(const Outcome& outcome, const Settings& parts) {
  INFO(outcome.out, outcome.err);
  CHECK(outcome.status == 0);
  for (const std::string& part : parts) CHECK_MESSAGE(contains(outcome.out, part), part);
}

Json imported(const std::string& text, const Settings& flags = {}) {
  const Scratch scratch;
  Settings words{"import", scratch.write("job", text), "--json"};
  words.insert(words.end(), flags.begin(), flags.end());
  const Outcome outcome = run(words);
  return outcome.status == 0 ? outcome.json() : Json(outcome.err);
}

}  // namespace

TEST_CASE("each target gets the figures in its own terms") {
  const std::string piped =
      "strategy={tensor: 2, pipeline: 4, virtual_stages: 2, sequence_parallel: true, micro_batch: "
      "2, sharding: optimizer}";
  check_holds(
      exported("megatron", {piped, "strategy.recompute=full", "strategy.recompute_layers=6"}),
      {"--num-layers-per-virtual-pipeline-stage 4 ", "--recompute-num-layers 3 ",
       "--group-query-attention", "--num-query-groups 8 ", "--untie-embeddings-and-output-weights",
       "--disable-bias-linear", "--hidden-dropout 0 ", "--nnodes 4 --nproc_per_node 8"});
  check_holds(
      exported("megatron",
               {"strategy={pipeline: 4, layers_per_stage: [9, 9, 9, 5], sharding: optimizer}"}),
      {"'Et*9|t*9|t*9|t*5L'"});
  check_holds(exported("torchtitan-0.2", {piped}),
              {"local_batch_size = 32\n", "data_parallel_shard_degree = 4\n",
               "pipeline_parallel_microbatch_size = 2\n", R"("Interleaved1F1B")",
               R"("layers.31","norm","output"]])"});
  // FSDP shards over the context degree too: groups of 8 are 4 x 2, and 16 replicas make 4 of them.
  check_holds(exported("torchtitan-0.2", {"strategy.context=2", "strategy.shard_group=8"}),
              {"data_parallel_shard_degree = 4\n", "data_parallel_replicate_degree = 4\n",
               R"(flavor = "8B")"});
  const Json config =
      exported("deepspeed", {"strategy.micro_batch=2", "strategy.offload=[optimizer, parameters]"})
          .json();
  CHECK(config["gradient_accumulation_steps"] == 128 / 32 / 2);
  CHECK(config["zero_optimization"]["stage"] == 3);
  CHECK(config["zero_optimization"]["offload_param"]["device"] == "cpu");
  // 128 chips hold 32 replicas, which are 8 of experts times 4, of which 2 lie in each slice.
  check_holds(exported("maxtext",
                       {"workload.model=mixtral-8x7b", "cluster={tpu: {base: v5p-128, slices: 2}}",
                        "strategy.tensor=4", "strategy.expert=8"}),
              {"ici_expert_parallelism=8 ", "ici_fsdp_parallelism=2 ", "dcn_fsdp_parallelism=2 ",
               "per_device_batch_size=0.25 ", "gradient_accumulation_steps=4 "});
  check_holds(exported("slurm", {}), {"#SBATCH --nodes=4\n", "#SBATCH --gpus-per-node=8\n",
                                      "#SBATCH --ntasks-per-node=1\n", "#SBATCH --time=0-0"});
  check_holds(exported("vertex", {"cluster={tpu: v5e-64}"}),
              {"ct5lp-hightpu-4t", R"(tpuTopology: "8x8")", "replicaCount: 1\n", "TPUStrategy"});
  check_holds(exported("vertex", {"cluster={tpu: v3-128}"}), {"TPU_V3", "acceleratorCount: 128"});
  check_holds(exported("vertex", {"cluster={machine: {accelerator: a100-80gb, devices: 8}}"}),
              {"a2-ultragpu-8g", ".MirroredStrategy"});
  check_holds(
      exported("vertex", {"workload.model=bert-large", "workload.seq_len=128",
                          "cluster.machine=a2-highgpu-8g", "strategy={sync: reduction_server}"}),
      {"replicaCount: 3\n", "replicaCount: 13\n", "reductionserver:latest",
       "MultiWorkerMirroredStrategy"});
}

TEST_CASE("what a target cannot express is refused by name, with the nearest that it can") {
  const std::vector<std::array<std::string, 3>> cases{
      {"megatron", "strategy={pipeline: 4, schedule: zero_bubble, sharding: optimizer}",
       "zero_bubble"},
      {"megatron", "strategy.offload=parameters", "strategy.offload"},
      {"deepspeed", "strategy={pipeline: 4, sharding: optimizer}", "strategy.pipeline"},
      {"deepspeed", "strategy.recompute=selective", "strategy.recompute"},
      {"torchtitan", "strategy={sharding: full, recompute: full, recompute_layers: 3}",
       "strategy.recompute"},
      {"torchtitan", "strategy.gradient_precision=bf16", "strategy.gradient_precision"},
      {"maxtext", "strategy.sharding=gradients", "strategy.sharding"},
      {"vertex", "cluster.machine=dgx-h100", "dgx-h100"},
      {"vertex", "cluster.machine.nics.bandwidth=400 Gbit/s", "cannot change"},
      {"vertex", "cluster={tpu: v5p-64}", "tpu-v5p"},
      {"vertex", "cluster={tpu: {base: v6e-16, slices: 2}}", "one TPU slice"}};
  for (const auto& [target, setting, named] : cases) {
    const Outcome refused = exported(target, {setting});
    INFO(refused.err);
    CHECK(refused.status == 1);
    CHECK(refused.out.empty());
    CHECK(contains(refused.err, named));
    Settings nearest{setting};
    for (std::size_t at = 0; (at = refused.err.find("  --set '", at)) != std::string::npos; ++at)
      nearest.push_back(refused.err.substr(at + 9, refused.err.find("'\n", at) - at - 9));
    CHECK(exported(target, nearest).status == 0);
  }
  CHECK(contains(
      exported("megatron", {"workload.software.compiled=true", "strategy.recompute=full"}).err,
      "CUDA graphs"));
  CHECK(contains(exported("megatron", {"workload.finetune=lora"}).err, "workload.finetune"));
  CHECK(contains(exported("megatron", {"workload.optimizer=adafactor"}).err, "adafactor"));
  CHECK(contains(exported("torchtitan", {"workload.model=gpt-2-xl"}).err, "flavors"));
}

TEST_CASE("scripts pass shellcheck, and names from a file stay text") {
  const Scratch scratch;
  const std::string trap = scratch.path("trap");
  const std::string name = Json(fmt::format("x\ntouch {0}\n'; touch {0}; \"$(touch {0})\u2028evil: "
                                            "1\n#SBATCH --qos=high\nEND\ntouch {0}",
                                            trap))
                               .dump();
  const Settings named{"workload.model={base: llama-3-8b, name: " + name + "}",
                       "cluster.machine={base: a3-highgpu-8g, name: " + name + "}",
                       "strategy.sharding=optimizer"};
  const std::vector<std::pair<std::string, std::string>> scripts{
      {"megatron", "megatron"}, {"maxtext", "jax"},   {"slurm", "megatron"},
      {"slurm", "deepspeed"},   {"slurm", "pytorch"}, {"slurm", "jax"}};
  for (const char* program : {"torchrun", "srun", "python3", "scontrol"})
    std::filesystem::permissions(
        scratch.write(fmt::format("bin/{}", program), "#!/bin/sh\necho \"$@\"\n"),
        std::filesystem::perms::owner_all);
  for (const auto& [target, framework] : scripts) {
    Settings settings = named;
    settings.push_back("workload.software.framework=" + framework);
    const Outcome script = exported(target, settings);
    INFO(script.out, script.err);
    REQUIRE(script.status == 0);
    CHECK_FALSE(contains(script.out, "\n#SBATCH --qos"));
    CHECK(std::system(fmt::format("cd {} && shellcheck {} && PATH=bin:$PATH NODE_RANK=0 "
                                  "MASTER_ADDR=a SLURM_JOB_NODELIST=a SLURM_JOB_ID=1 "
                                  "bash job.sh --mine | grep -q -e --mine",
                                  scratch.path(), scratch.write("job.sh", script.out))
                          .c_str()) == 0);
    CHECK_FALSE(std::filesystem::exists(trap));
  }
  const Outcome spec = exported("vertex", {named.front()});
  const Node keys = parse_document(std::make_shared<const Source>(Source{"config.yaml", spec.out}));
  CHECK(keys.children.size() == 2);
  CHECK(keys.find("scheduling") != nullptr);
}

TEST_CASE("a Megatron script is read with its variables, and Megatron's own defaults") {
  const Json job = imported(R"sh(#!/bin/bash
#SBATCH -N 4 --gres=gpu:a100:8
TP=${TP:-2}; LAYERS=12
export GBS=$((TP * (60 + 4)))
MODEL=(--num-layers "$LAYERS" --hidden-size=768  # a comment
       --num-attention-heads 12 --num-query-groups 4 --vocab-size 50257)
MODEL+=(--max-position-embeddings 1024)
OPTIONS="--seq-length 1024 --micro-batch-size 4 \
  --global-batch-size ${GBS} --fp16 --lr 1e-4 --made-up 7"
srun torchrun --nnodes $SLURM_NNODES --nproc_per_node 8 --master_addr "$(hostname)" pretrain_gpt.py "${MODEL[@]}" $OPTIONS \
  --tensor-model-parallel-size $TP --pipeline-model-parallel-size 2 --num-layers-per-virtual-pipeline-stage 2 \
  --recompute-granularity full --recompute-method block --recompute-num-layers 1 $EXTRA 2>&1 | tee log
)sh");
  INFO(job);
  const Json& scenario = job["scenario"];
  // Without `--group-query-attention` the groups do not count, and the defaults are GPT-2's.
  CHECK(scenario["workload"]["model"] == "gpt-2");
  CHECK(scenario["workload"]["global_batch"] == 128);
  CHECK(scenario["cluster"] == Json{{"machine", "dgx-a100"}, {"nodes", 4}});
  for (const auto& [key, value] : Json{
           {"data", 8},
           {"tensor", 2},
           {"virtual_stages", 3},
           {"recompute_layers", 3},
           {"overlap_gradients", false},
           {"gradient_precision",
            "fp16"}}.get<std::map<std::string, Json>>())
    CHECK(scenario["strategy"][key] == value);
  CHECK(
      job["unmapped"] ==
      Json::parse(
          R"([{"setting": "--num-query-groups 4", "line": 6}, {"setting": "--made-up 7", "line": 9}, {"setting": "$EXTRA", "line": 12}])"));
  CHECK(contains(job["ignored"].dump(), "--lr"));
  CHECK(contains(imported("python pretrain_gpt.py --num-layers 2 --hidden-size $WIDTH").dump(),
                 "job:1:53: error: `--hidden-size` is `$WIDTH`"));
  CHECK(contains(imported("echo hello").dump(), "no tool that `import` reads"));
  const Json laid_out = imported(
      "x --num-layers 61 --hidden-size 128 --num-attention-heads 2 --pipeline-model-parallel-size "
      "16 "
      "--pipeline-model-parallel-layout 'Et*3|(tt|)*29,m|L'")["scenario"]["strategy"];
  CHECK(laid_out["virtual_stages"] == 2);
  CHECK(laid_out["layers_per_stage"].front() == 3);
}

TEST_CASE("a script's own tests choose its branches, and a comment cuts a command short") {
  const Json job = imported(R"sh(#SBATCH --nodes=4
SIZE=${1:-7b}; FP8=false
if [ "$SIZE" = 70b ]; then TP=8; elif [[ $SIZE == 7b ]]; then TP=2; else TP=4; fi
case $SIZE in 1b) PP=1 ;; 3b|7b) PP=2 ;; *) PP=4 ;; esac
if [ "$FP8" = true ]; then MORE="--fp8-format hybrid"; else MORE=--bf16; fi
srun python pretrain_gpt.py --num-layers 4 --hidden-size 64 --num-attention-heads 8 $MORE \
  --tensor-model-parallel-size $TP --pipeline-model-parallel-size $PP \
  # --swiglu \
  --micro-batch-size 4
)sh");
  INFO(job);
  CHECK(job["scenario"]["strategy"]["tensor"] == 2);
  CHECK(job["scenario"]["strategy"]["pipeline"] == 2);
  CHECK(job["scenario"]["workload"]["precision"] == "bf16");
  CHECK(job["scenario"]["cluster"]["nodes"] == 4);
  CHECK(contains(job["assumptions"].dump(), "line 9 is left out"));
}

TEST_CASE("a DeepSpeed file is read with its `auto`, its floats and what has no key here") {
  const Json job = imported(
      R"({"train_batch_size": 2.56e2, "train_micro_batch_size_per_gpu": 4, "gradient_accumulation_steps": 4,
    "bf16": {"enabled": "auto"}, "gradient_clipping": 1.0, "zero_optimization": {"stage": 3, "reduce_bucket_size": 5e7,
    "offload_optimizer": {"device": "cpu"}, "offload_param": {"device": "nvme"}}})",
      {"--model", "llama-2-7b", "--machine", "a2-highgpu-4g", "--set",
       "strategy.offload=optimizer"});
  INFO(job);
  CHECK(job["scenario"]["cluster"]["nodes"] == 256 / 4 / 4 / 4);
  CHECK(job["scenario"]["strategy"]["sharding"] == "full");
  CHECK_FALSE(job["scenario"]["workload"].contains("precision"));
  CHECK(job["unmapped"].size() == 2);
  CHECK(contains(job["unmapped"].dump(), "offload_param.device=nvme"));
  const Json open =
      imported(R"({"train_micro_batch_size_per_gpu": 2, "gradient_accumulation_steps": 3})",
               {"--machine", "dgx-h100", "--set", "cluster.nodes=2"});
  CHECK(open["scenario"]["workload"]["global_batch"] == 2 * 3 * 16);
}

TEST_CASE("the search, explain and export agree on what a framework supports") {
  const std::string yaml =
      "{workload: {model: llama-3-8b, seq_len: 2048, global_batch: 8, software: {framework: "
      "megatron}}, cluster: {machine: dgx-h100}, strategy: {pipeline: 8}}";
  const Scratch scratch;
  const std::string path = scratch.write("job.yaml", yaml);
  int unsupported = 0;
  const Json explained = run({"explain", path, "--json"}).json();
  Json trials = explained["would_help"];
  for (const Json& trial : trials) CHECK(trial["supported"] == true);
  trials.insert(trials.end(), explained["would_not_help"].begin(),
                explained["would_not_help"].end());
  for (const Json& trial : trials) {
    const std::string change = trial["change"];
    if (!change.starts_with("strategy.schedule")) continue;
    INFO(change);
    CHECK(run({"export", path, "--to", "megatron", "--set", change, "--json"})
              .json()["refusals"]
              .empty() == trial["supported"].get<bool>());
    unsupported += trial["supported"] ? 0 : 1;
  }
  CHECK(unsupported == 1);
  CHECK_FALSE(contains(explained["takeaway"].get<std::string>(), "zero_bubble"));
  for (const Result& plan : advise(yaml).plans)
    CHECK(Support::for_export(framework_named("megatron")).supports(plan.job));
}

TEST_CASE("every framework's file reads in every year, and torchtitan is a name of its own") {
  for (const Framework& framework : frameworks()) {
    for (const int year : {2010, 2021, 2100}) {
      const Result result = simulate(
          "{workload: {model: gpt-2}, cluster: {machine: dgx-h100}}",
          {fmt::format("workload.software={{framework: {}, year: {}}}", framework.name, year),
           "strategy.micro_batch=1"});
      CHECK(write_scenario(result.job)["workload"]["software"]["framework"] == framework.name);
      // FlashAttention came in 2022.
      CHECK((result.job.stack.attention == AttentionKernel::unfused) == (year < 2022));
    }
  }
  CHECK(framework_named("torchtitan").base == "pytorch");
}

TEST_CASE("only a framework that lists a schedule exports it") {
  const auto to = [](const char* target) {
    return run({"export", "--to", target, "--set",
                "workload={model: llama-3-8b, seq_len: 2048, global_batch: 16}", "--set",
                "cluster={machine: dgx-h100, nodes: 2}", "--set",
                "strategy={pipeline: 8, schedule: zero_bubble_v, sharding: optimizer}"});
  };
  CHECK(contains(to("torchtitan").out, R"("pipeline_parallel_schedule": "ZBVZeroBubble")"));
  CHECK(contains(to("megatron").err, "cannot express the zero_bubble_v schedule"));
}

TEST_CASE("a named framework is offered only what it can run, unless a key is pinned") {
  const std::string yaml =
      "{workload: {model: llama-3-8b, seq_len: 2048, global_batch: 16}, cluster: {machine: "
      "g2-standard-96, nodes: 2}}";
  const auto offers = [&](const Settings& settings, std::string_view schedule) {
    return std::ranges::any_of(
        advise(yaml, settings, {Objective::time, 20}).plans,
        [&](const Result& plan) { return plan.job.strategy.schedule->name == schedule; });
  };
  CHECK(offers({"workload.software.framework=other"}, "zero_bubble"));
  CHECK_FALSE(offers({"workload.software.framework=megatron"}, "zero_bubble"));
  CHECK(offers({"workload.software.framework=megatron", "strategy.schedule=zero_bubble"},
               "zero_bubble"));
  for (const Result& plan :
       advise(yaml,
              {"workload.software.framework=megatron", "cluster=null", "limits.max_devices=4"},
              {Objective::cost, 30})
           .plans)
    CHECK(kind_of(*plan.job.cluster) == DeviceKind::gpu);
}

TEST_CASE("a Megatron command is read with the defaults of its own fork") {
  const std::string command =
      "torchrun --nnodes 1 --nproc_per_node 8 pretrain_gpt.py --hidden-size 4096 "
      "--num-attention-heads 32 --seq-length 2048 --max-position-embeddings 2048 --vocab-size "
      "50257 --micro-batch-size 1 --global-batch-size 64 --bf16 ";
  const auto with = [&](const std::string& flags) {
    const Json job = imported(command + "--num-layers 32 " + flags);
    INFO(flags, job);
    CHECK(job["unmapped"].empty());
    return job["scenario"];
  };
  const auto parameters = [](const Json& given) {
    return facts_of(*scenario(given.dump()).workload).parameters;
  };
  CHECK(with("--use-megatron-fsdp --use-distributed-optimizer")["strategy"]["sharding"] == "full");
  CHECK(with("--deepspeed --zero-stage 3")["strategy"]["sharding"] == "full");
  CHECK(with("--num-experts 1") == with(""));
  CHECK(with("--num-key-value-heads 8")["workload"]["model"]["kv_heads"] == 8);
  CHECK(with("--pad-vocab-size-to 51200")["workload"]["model"]["vocab"] == 51200);
  CHECK(with("--position-embedding-type alibi")["workload"]["model"]["positions"] == "alibi");
  CHECK(imported(command + "--encoder-num-layers 32")["scenario"] == with(""));
  CHECK(imported("sbatch <<'END'\n" + command + "--num-layers 32\nEND\n")["scenario"] == with(""));

  // An expert has 2 x 4096 x 16384 weights and 20,480 biases, and a router 64 x 4096 weights and 64
  // biases. 16 of the layers each gain 63 experts and a router.
  const Count gained = 16 * (63 * (Count{2} * 4096 * 16384 + 20480) + Count{64} * 4097);
  const Json fork = with("--num-experts 64 --deepspeed --moe-expert-parallel-size 8");
  CHECK(parameters(fork) == parameters(with("")) + gained);
  CHECK(fork["workload"]["model"]["experts_per_token"] == 1);
  CHECK(fork["strategy"]["expert"] == 8);
  CHECK(parameters(with("--num-experts 64 --moe-layer-freq 2")) == parameters(fork));

  CHECK(contains(imported(command).dump(), "job:1:1: error: this command lacks `--num-layers`"));
  CHECK(contains(imported("x --num-layers 2 --hidden-size 64\\\n --num-attention-heads 5").dump(),
                 "job:2:24: error: 5 heads do not divide"));
  CHECK(imported(
            R"({"train_batch_size": 8, "torch_autocast": {"enabled": true, "dtype": "bfloat16"}})")
            ["scenario"]["workload"]["precision"] == "bf16");
}

TEST_CASE("layers with experts come back from a Megatron script as they went in") {
  for (const char* keys :
       {"experts_every: 2", "dense_layers: 1, experts_every: 3", "dense_layers: 2"}) {
    const std::string model =
        fmt::format("workload.model={{base: mixtral-8x7b, layers: 8, {}}}", keys);
    const Json back =
        imported(exported("megatron", {model, "strategy.sharding=optimizer", "strategy.expert=8"})
                     .out)["scenario"];
    CHECK_MESSAGE(has_same_shape(scenario(back.dump()).workload->model,
                                 scenario("{}", {model}).workload->model),
                  keys);
  }
}

TEST_CASE("a Megatron script has the dispatcher that was timed") {
  const Settings experts{
      "workload.model=qwen3-30b-a3b",
      "strategy={expert: 16, micro_batch: 1, sharding: optimizer, recompute: full}"};
  std::vector<double> times;
  for (const std::string dispatch : {"deepep", "all_to_all"}) {
    const Json plan =
        exported("megatron", {experts[0], experts[1], "strategy.expert_dispatch=" + dispatch},
                 {"--json"})
            .json();
    const std::string script = plan["text"];
    CHECK(contains(script, "--moe-enable-deepep") == (dispatch == "deepep"));
    CHECK(imported(script)["scenario"]["strategy"]["expert_dispatch"] == dispatch);
    times.push_back(plan["result"]["step_time"]);
  }
  CHECK(times[0] < times[1]);
  CHECK(exported("torchtitan", experts, {"--json"})
            .json()["result"]["scenario"]["strategy"]["expert_dispatch"] == "all_to_all");
}

TEST_CASE("exports keep to the rules of each framework's own source") {
  check_holds(exported("megatron", {"strategy.sharding=optimizer"}), {"--eval-interval 1000"});
  check_holds(exported("deepspeed", {"strategy.tensor=2"}),
              {R"("autotp_size": 2)", R"("stage": 3)"});
  CHECK(contains(exported("deepspeed", {"strategy.shard_group=8"}).err, "MiCS_Init"));
  check_holds(exported("maxtext", {"workload.model=mixtral-8x7b", "strategy.expert=8",
                                   "strategy.recompute=full"}),
              {"megablox=false"});
  CHECK(contains(exported("maxtext", {"workload.precision=fp8"}).err,
                 "gradient accumulation in fp8"));
  check_holds(exported("maxtext", {"workload.precision=fp8", "strategy.micro_batch=4",
                                   "strategy.recompute=full"}),
              {"gradient_accumulation_steps=1 "});

  // Gemma 2 9B has 42 layers, which are 21 of MaxText's.
  const auto in_stages = [](const std::string& nodes) {
    return exported("maxtext", {"workload.model=gemma-2-9b", "workload.global_batch=96",
                                "cluster.nodes=" + nodes,
                                "strategy={schedule: gpipe, sharding: optimizer, recompute: full, "
                                "micro_batch: 1, pipeline: " +
                                    nodes + "}"});
  };
  CHECK(contains(in_stages("3").out, "num_layers_per_pipeline_stage=7 "));
  CHECK(contains(in_stages("2").err, "pairs of layers"));
}

TEST_CASE("a TPU v7 chip is two devices of 96 GiB") {
  const std::string job =
      "{workload: {model: llama-3-8b, seq_len: 2048, global_batch: 64}, cluster: {tpu: tpu7x-8}, "
      "strategy: {micro_batch: 2, recompute: full}}";
  // Each device holds 16 bytes for each of 8.03B parameters, or an eighth of that.
  const Result replicas = simulate(job);
  CHECK(*replicas.memory.device.capacity / kGiB == near(96));
  CHECK(state_gib(replicas) == near(119.7, 0.001));
  CHECK_FALSE(replicas.memory.fits());
  CHECK(state_gib(simulate(job, {"strategy.sharding=full"})) == near(119.7 / 8, 0.001));

  const Settings slice{"cluster={tpu: tpu7x-8}",
                       "strategy={sharding: full, recompute: full, micro_batch: 2}"};
  check_holds(exported("maxtext", slice), {"ici_fsdp_parallelism=8 ", "per_device_batch_size=1 "});
  CHECK(contains(exported("maxtext", {slice[0]}).err, "the devices of a chip cannot share"));
}

TEST_CASE("a Megatron script recomputes and offloads what was simulated") {
  const std::string job =
      "{workload: {model: llama-3-8b, seq_len: 4096, global_batch: 8, software: {framework: "
      "megatron}}, cluster: {machine: dgx-h100}, strategy: {micro_batch: 1, sharding: optimizer}}";
  const Result plain = simulate(job);
  const Result selective = simulate(job, {"strategy.recompute=selective"});
  // An MLP keeps 3 x 14,336 values of 2 bytes a token: 0.33 GiB in each of 32 layers.
  CHECK(gib(plain, MemoryPart::activations) - gib(selective, MemoryPart::activations) ==
        near(10.5, 0.15));
  // It is 75% of the forward FLOPs, which are a third of all.
  CHECK(selective.breakdown[TimeCategory::recompute] / plain.breakdown[TimeCategory::compute] ==
        near(0.25, 0.2));
  CHECK(gib(simulate(job, {"strategy.offload=optimizer"}), MemoryPart::gradients) ==
        gib(plain, MemoryPart::gradients));

  const std::string strategy =
      "strategy={micro_batch: 1, sharding: optimizer, tensor: 4, sequence_parallel: true, "
      "recompute: selective}";
  std::string script = exported("megatron", {strategy}).out;
  CHECK(contains(script, "--recompute-modules mlp "));
  CHECK(imported(script)["scenario"]["strategy"]["recompute"] == "selective");
  script.replace(script.find("modules mlp"), 11, "modules core_attn");
  CHECK(imported(script)["scenario"]["strategy"]["recompute"] == "none");
  CHECK(contains(exported("megatron", {strategy, "workload.model=deepseek-v2-lite"}).out,
                 "--recompute-modules mlp layernorm moe_act mla_up_proj "));
}

TEST_CASE("a Megatron script has the rotary embedding of the config.json") {
  check_holds(
      exported(
          "megatron",
          {"strategy.sharding=optimizer",
           R"(workload.model={model_type: llama, num_hidden_layers: 2, hidden_size: 512, intermediate_size: 1024, num_attention_heads: 8, vocab_size: 1000, rope_theta: 500000.0, rope_scaling: {rope_type: llama3, factor: 8.0}})"}),
      {"--rotary-base 500000 ", "--use-rope-scaling ", "--rope-scaling-factor 8 "});
}

}  // namespace rehearse::testing
