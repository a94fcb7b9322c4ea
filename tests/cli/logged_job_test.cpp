// What a log tells of its job. The lines follow torchtitan 0.1.0, 0.2.2 and main of 2026-08-21,
// Transformers 5.17 and nccl-tests 2.17.

#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

std::string titan_lines(const Settings& messages) {
  std::string log;
  for (const std::string& message : messages)
    log += "[rank0]:[titan] 2025-11-01 10:00:00,000 - root - INFO - " + message + "\n";
  return log;
}

/// Llama 3 8B on four stages, which take 16 sequences at a time, in 8 micro-batches.
std::string titan_setup(const Settings& more = {}, int accumulation = 1,
                        const std::string& gpu = "NVIDIA H200 with 139.81GiB") {
  return titan_lines({"Starting job: test", "Building 1-D device mesh with ['pp'], [4]",
                      "Building llama3 8B with TransformerModelArgs(dim=4096)",
                      "CUDA capacity: " + gpu + " memory",
                      "Using pipeline schedule GPipe with 8 microbatches and 4 stages."}) +
         titan_lines(more) +
         titan_lines({fmt::format("Trainer is initialized with local batch size 16, global batch "
                                  "size {}, gradient accumulation steps {}, sequence length 1024, "
                                  "total steps 50 (warmup 5)",
                                  16 * accumulation, accumulation),
                      "Training starts at step 1"});
}

std::string titan_steps() {
  std::string log;
  for (const int step : {1, 10, 20})
    log += titan_lines({fmt::format(
        "step: {}  loss: 5.0  memory: 73.00GiB(50.00%)  tps: 6,400  tflops: 100.00  mfu: 10.00%",
        step)});
  return log;
}

constexpr const char* kOutOfMemory =
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.\n";

Outcome import_log(const std::string& log, Settings flags = {}) {
  const Scratch scratch;
  flags.insert(flags.begin(), {"import", scratch.write("train.log", log), "--json"});
  return run(flags);
}

/// Validates on one GPU, with a model and nothing else.
Outcome validate_log(const std::string& log, const Settings& settings = {}) {
  const Scratch scratch;
  Settings words{
      "validate", scratch.write("train.log", log), "--json", "--set", "workload.model=gpt-2",
      "--set",    "cluster.machine=a2-ultragpu-1g"};
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  return run(words);
}

double predicted_from(const std::string& log, const Settings& settings = {}) {
  const Outcome outcome = validate_log(log, settings);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.json()["runs"][0]["predicted"].get<double>();
}

/// Of a run of 500 s.
std::string state_with(int steps, const std::string& totals) {
  return fmt::format(
      R"({{"max_steps": {0}, "train_batch_size": 1, "log_history": [{{"step": {0}, "train_runtime": 500, "train_loss": 1, {1}}}]}})",
      steps, totals);
}

std::string printed_totals() {
  return "{'train_runtime': '500', 'train_samples_per_second': '1.6', 'train_steps_per_second': "
         "'0.2', 'train_loss': '1', 'epoch': '1'}\n";
}

std::string nccl_output(const std::string& title, const std::string& columns) {
  return title +
         "# nThread 1 nGpus 2 minBytes 1024 maxBytes 1024 agg iters: 1 validation: 1 graph: 0\n"
         "#  Rank  0 Group  0 Pid 10 on host device  0 [0x00] NVIDIA H100 80GB HBM3\n"
         "#  Rank  1 Group  0 Pid 10 on host device  1 [0x01] NVIDIA H100 80GB HBM3\n"
         "#  size  count  type  redop  root  time  algbw  busbw  #wrong\n" +
         (columns.empty() ? "" : "1024  256  float  " + columns + "  30.0  0.03  0.03  0\n");
}

}  // namespace

TEST_CASE("a torchtitan log gives its precision and its GPU") {
  const std::string log = titan_setup({"Mixed precision training is disabled"}) + titan_steps();
  const Json job = import_log(log).json()["scenario"];
  CHECK(job["workload"]["precision"] == "fp32");
  CHECK(accelerator_of(*scenario(job.dump()).cluster).name == "h200");
  const Scratch scratch;
  CHECK(run({"validate", scratch.write("fp32.log", log)}).status == 0);

  CHECK(contains(import_log(log, {"--machine", "dgx-h100"}).json()["assumptions"].dump(),
                 "line 4 names NVIDIA H200"));
  const std::string unknown = titan_setup({}, 1, "Acme Z9 with 64.00GiB") + titan_steps();
  CHECK(contains(import_log(unknown).err, "`Acme Z9` is not in the catalog"));
  const std::string other = titan_setup({}, 1, "NVIDIA L40S with 44.40GiB") + titan_steps();
  CHECK(accelerator_of(*scenario(import_log(other).json()["scenario"].dump()).cluster).name ==
        "l40s");
}

TEST_CASE("torchtitan accumulates gradients over whole runs of its pipeline") {
  const Json once = import_log(titan_setup() + titan_steps()).json()["scenario"];
  const Json four = import_log(titan_setup({}, 4) + titan_steps()).json()["scenario"];
  CHECK(four["workload"]["global_batch"] == 64);
  CHECK(four["strategy"]["micro_batch"] == 2);
  CHECK(four["strategy"]["pipeline_flushes"] == 4);
  // 64 x 1,024 tokens, at 6,400 a second on each of 4 devices.
  CHECK(four["measured"]["step_time"].get<double>() == near(2.56));
  const Result result = simulate(four.dump());
  CHECK(result.memory.fits());
  CHECK(gib(result, MemoryPart::activations) ==
        near(gib(simulate(once.dump()), MemoryPart::activations), 0.1));
}

TEST_CASE("a torchtitan log lists what it leaves unmapped, and is refused for a major setting") {
  const auto with = [](const std::string& message, const Settings& flags = {}) {
    return import_log(titan_setup({message}) + titan_steps(), flags);
  };
  CHECK(
      with("Checkpointing active. Checkpoints will be loaded from /c").json()["unmapped"].empty());
  CHECK(with("Applied a new trick").json()["unmapped"] ==
        Json::parse(R"([{"setting": "Applied a new trick", "line": 6}])"));
  for (const char* message :
       {"Swapped to MXLinear layers", "Converted Linear layers to NVFP4Linear",
        "LoRA training active with rank=8, alpha=16", "Selected 0.5 budget option",
        "Applied MemoryBudgetAC activation checkpointing to the model",
        "Optimizer Muon (model_part=0): 9 params"}) {
    const Outcome outcome = with(message);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, fmt::format("train.log:6:1: error: `{}`", message)));
  }
  CHECK(with("Swapped to MXLinear layers", {"--set", "workload.precision=fp8"}).status == 0);
  CHECK(contains(with("Model llama3 8B size: 2,795,573,248 total parameters").out,
                 "though the log counts 2.8"));
}

TEST_CASE("Trainer's rates give its batch") {
  const auto with_batch = [](int batch) {
    return predicted_from(state_with(100, R"("epoch": 1)"),
                          {fmt::format("workload.global_batch={}", batch)});
  };
  // 1.6 x 500 samples in 100 steps.
  const std::string state = state_with(100, R"("epoch": 1, "train_samples_per_second": 1.6)");
  CHECK(predicted_from(state) == with_batch(8));
  CHECK(predicted_from(printed_totals(), {"strategy.micro_batch=1"}) == with_batch(8));
  std::string bars;
  for (int step = 1; step <= 10; ++step)
    bars += fmt::format("{0}%|#| {0}/100 [00:{1:02}<07:00, 5.00s/it]\n", step, 5 * step);
  CHECK(predicted_from(bars + printed_totals(), {"strategy.micro_batch=1"}) == with_batch(8));
  CHECK(contains(validate_log(state, {"workload.global_batch=32"}).err, "is 32 here, but 8"));
  // 3 epochs of 1,000 samples, each in 62 batches of 16 and a short one.
  CHECK(predicted_from(state_with(189, R"("epoch": 3, "train_samples_per_second": 6)")) ==
        with_batch(16));

  // 100 samples in 4 steps: any batch from 25 to 33 if the last is short, down to 21 if it is left
  // out.
  const std::string few = state_with(4, R"("epoch": 1, "train_samples_per_second": 0.2)");
  CHECK(contains(validate_log(few).err, "its global batch is 20 to 33"));
  CHECK(validate_log(few, {"workload.global_batch=32"}).status == 0);
  CHECK(validate_log(few, {"workload.global_batch=64"}).status == 2);
}

TEST_CASE("Trainer's metrics and messages tell what kind of job it is") {
  const auto with = [](const std::string& line, const Settings& settings = {}) {
    return validate_log(line + "\n" + printed_totals(), settings);
  };
  CHECK(contains(with("{'loss': 0.1, 'reward': 0.7, 'kl': 0.1}").err, "reinforcement learning"));
  CHECK(contains(validate_log(state_with(100, R"("reward": 1)")).err, "reinforcement learning"));
  CHECK(contains(with("{'loss': 0.1, 'my_metric': 3}").err, "left out: my_metric (line 1)"));
  CHECK_FALSE(contains(with("{'loss': 0.1, 'grad_norm': 3}").err, "unmapped"));

  const std::string peft = "trainable params: 294,912 || all params: 124,734,720 || trainable%: 0";
  CHECK(contains(with(peft).err, "changes which weights are trained"));
  CHECK(with(peft, {"workload.finetune=lora"}).status == 0);
  CHECK(contains(with("fsdp=[<FSDPOption.FULL_SHARD: 'full_shard'>],").err, "sharded"));
  CHECK(with("fsdp=[],\ndeepspeed=None,\noptim=adamw_torch,").status == 0);

  const auto means = [](const std::string& line, const std::string& setting) {
    const double logged = predicted_from(line + "\n" + printed_totals());
    return logged == predicted_from(printed_totals(), {setting}) &&
           logged != predicted_from(printed_totals());
  };
  CHECK(means("{'loss': 0.6, 'rewards/chosen': 0.1, 'logps/chosen': -9}", "workload.task=dpo"));
  CHECK(means("`use_cache=True` is incompatible with gradient checkpointing.",
              "strategy.recompute=full"));
  CHECK(contains(with("bf16=False,").err, "no `workload.precision` is given"));
  CHECK_FALSE(contains(with("fp16=True,").err, "no `workload.precision` is given"));
}

TEST_CASE("a log without its batch is refused") {
  const std::string state = state_with(100, R"("epoch": 1)");
  const Outcome outcome = validate_log(state);
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "does not say what its global batch was"));
  CHECK(validate_log(state, {"workload.global_batch=8"}).status == 0);
}

TEST_CASE("a run that leaves its batch or its precision to a default says so") {
  const Scratch scratch;
  for (const std::string& path :
       {scratch.write("runs.csv", "model,machine,step_time\ngpt-2,dgx-h100,0.1\n"),
        scratch.write("runs.jsonl",
                      R"({"workload": {"model": "gpt-2"}, "cluster": {"machine": "dgx-h100"}, )"
                      R"("measured": {"step_time": 0.1}})")}) {
    CAPTURE(path);
    const std::string validated = run({"validate", path}).err;
    const std::string calibrated = run({"calibrate", path, "-o", "/dev/null"}).err;
    Settings words{"validate", path};
    for (const auto& [key, value] : {std::pair{"workload.global_batch", "8"},
                                     {"workload.precision", "bf16"},
                                     {"workload.seq_len", "1024"},
                                     {"strategy.micro_batch", "1"}}) {
      const std::string warning = fmt::format("no `{}` is given", key);
      CHECK(contains(validated, warning));
      CHECK(contains(calibrated, warning));
      words.insert(words.end(), {"--set", fmt::format("{}={}", key, value)});
    }
    CHECK(run(words).err == "");
  }
}

TEST_CASE("a failed run among several logs is data, or is skipped") {
  const Scratch scratch;
  const std::string good = scratch.write("good.log", titan_setup() + titan_steps());
  const std::string too_big = scratch.write("too-big.log", titan_setup() + kOutOfMemory);
  const std::string killed = scratch.write("killed.log", titan_setup());
  const std::string traceback = scratch.write("traceback.out", "ImportError: no module\n");
  const std::string vague =
      scratch.write("vague.out", std::string("  0%| | 0/9 [00:00<?, ?it/s]\n") + kOutOfMemory);
  const std::string nccl = scratch.write("nccl.txt", nccl_output("", ""));
  const Settings failed{killed, traceback, vague, nccl, scratch.write("empty.out", "")};
  Settings words{"validate", "--json", good, too_big};
  words.insert(words.end(), failed.begin(), failed.end());
  const Outcome outcome = run(words);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(outcome.json()["runs"].size() == 2);
  CHECK(outcome.json()["logs"].size() == 1);
  for (const std::string& path : failed) CHECK(contains(outcome.err, path + " is skipped"));
  CHECK(import_log(titan_setup() + kOutOfMemory).json()["scenario"]["measured"] ==
        Json({{"fits", false}}));
  CHECK(run({"calibrate", good, too_big, killed, "-o", scratch.path("site.yaml")}).status == 0);

  CHECK(contains(run({"validate", killed}).err, "no step's time"));
  CHECK(contains(run({"validate", killed, traceback}).err, "none of these files"));
}

TEST_CASE("a test of nccl-tests that is not modelled is named, as is a setting that is left out") {
  const Scratch scratch;
  const auto validate = [&](const std::string& name, const std::string& text) {
    return run({"validate", scratch.write(name, text)});
  };
  // The columns go before a misleading name.
  for (const char* name : {"out.txt", "all_reduce.txt"})
    CHECK(
        contains(validate(name, nccl_output("", "sum 0")).err, "`reduce`, which is not modelled"));
  CHECK(contains(validate("gather_perf.txt", nccl_output("", "none 0")).err, "`gather`, which"));
  CHECK(contains(
      validate("out.txt", nccl_output("# Collective test starting: scatter_perf\n", "none 0")).err,
      "`scatter`, which"));
  CHECK(validate("all_reduce_perf.txt", nccl_output("", "sum -1")).err == "");
  // mpirun may tag the middle of a row too.
  CHECK(validate("out.txt", nccl_output("", "sum -1[1,0]<stdout>:")).status == 0);
  const Outcome tree =
      validate("out.txt",
               nccl_output("a:1:1 [0] NCCL INFO NCCL_ALGO set by environment to Tree\n", "sum -1"));
  CHECK(tree.status == 0);
  CHECK(contains(tree.err, "NCCL_ALGO=Tree (line 1)"));
}

}  // namespace rehearse::testing
