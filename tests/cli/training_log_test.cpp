// The lines follow each framework's source, at the versions that tools/interop/logs/ names.

#include <map>

#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

std::string megatron_arguments() {
  std::string log =
      "using world size: 16\n------------------------ arguments ------------------------\n";
  const std::map<std::string, std::string> arguments{
      {"add_bias_linear", "False"},
      {"attention_backend", "AttnBackend.auto"},
      {"bf16", "True"},
      {"data_path", "['/a b/$c']"},
      {"ffn_hidden_size", "14336"},
      {"fp16", "False"},
      {"fp8", "None"},
      {"global_batch_size", "64"},
      {"group_query_attention", "True"},
      {"hidden_size", "4096"},
      {"micro_batch_size", "1"},
      {"normalization", "RMSNorm"},
      {"num_attention_heads", "32"},
      {"num_layers", "32"},
      {"num_query_groups", "8"},
      {"position_embedding_type", "rope"},
      {"seq_length", "8192"},
      {"swiglu", "True"},
      {"tensor_model_parallel_size", "2"},
      {"untie_embeddings_and_output_weights", "True"},
      {"use_distributed_optimizer", "True"},
      {"vocab_size", "128256"},
      {"world_size", "16"}};
  for (const auto& [name, value] : arguments)
    log += fmt::format(" 0:   {} {} {}\r\n", name, std::string(48 - name.size(), '.'), value);
  log += "-------------------- end of arguments ---------------------\n";
  return log;
}

std::string megatron_line(int iteration, const char* milliseconds, int batch = 64) {
  return fmt::format(
      " [2026-12-20 10:01:00.123456] iteration {:8d}/    1000 | consumed samples: 640 | elapsed "
      "time per "
      "iteration (ms): {} | global batch size: {:5d} | lm loss: 8.1E+00 | number of skipped "
      "iterations:   0 |\n",
      iteration, milliseconds, batch);
}

std::string torchtitan_line(int step, const char* tps) {
  return fmt::format(
      "[rank0]:[titan] 2026-08-21 10:00:00,000 - root - INFO - \x1b[31mstep: {:2}  \x1b[32mloss:  "
      "8.12345  "
      "grad_norm:  1.0000  \x1b[36mmemory: 49.58GiB(62.61%)  \x1b[34mtps: {}  tflops: 300.00  mfu: "
      "30.00%\x1b[39m\n",
      step, tps);
}

std::string bar(int step, int total, int seconds, const char* rate) {
  return fmt::format("\r{:3}%|##        | {}/{} [{:02}:{:02}<01:00, {}]", 100 * step / total, step,
                     total, seconds / 60, seconds % 60, rate);
}

constexpr const char* kFineTuning =
    "workload: {model: llama-3-8b, seq_len: 1024, finetune: lora, global_batch: 16}\n"
    "cluster: {machine: a2-ultragpu-2g}\n";

Json log_in(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"validate", "--json"});
  const Outcome outcome = run(arguments);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  REQUIRE(outcome.json()["runs"].size() == 1);
  return outcome.json()["logs"].at(0);
}

}  // namespace

TEST_CASE("a Megatron log gives the job in its arguments, and the median of its steady steps") {
  const Scratch scratch;
  const std::string log =
      megatron_arguments() + megatron_line(1, "31000.0") + megatron_line(10, "7000.0") +
      "[Rank 0] (after 10 iterations) memory (MB) | allocated: 21000.00 | max allocated: 61440.00 "
      "| "
      "reserved: 66000.00 | max reserved: 66000.00\n" +
      megatron_line(20, "2000.0", 32) + megatron_line(30, "4100.0") + megatron_line(40, "4000.0") +
      "saving checkpoint at iteration      40 to /c in torch_dist format\n" +
      megatron_line(50, "9000.0") +
      " validation loss at iteration 50 | lm loss value: 8.0E+00 |\n" +
      megatron_line(60, "9000.0") + megatron_line(70, "4300.0");
  // The job was killed in the middle of a line.
  const std::string path =
      scratch.write("train.log", log + " iteration 80/ 1000 | elapsed time per iteration (ms): 4");

  const Json found = log_in({path, "--set", "cluster.machine=dgx-h100"});
  CHECK(found["step_time"].get<double>() == near(4.1));
  CHECK(found["steps_used"] == Json::parse(R"([{"first":21,"last":40},{"first":61,"last":70}])"));
  const std::string text = run({"validate", path, "--set", "cluster.machine=dgx-h100"}).out;
  for (const char* cause : {"(warm-up)", "(checkpoint)", "(evaluation)", "another"})
    CHECK(contains(text, cause));

  const Json job = run({"import", path, "--machine", "dgx-h100", "--json"}).json()["scenario"];
  CHECK(job["cluster"]["nodes"] == 2);
  CHECK(job["strategy"]["tensor"] == 2);
  CHECK(job["strategy"]["sharding"] == "optimizer");
  CHECK(job["measured"]["peak_memory"] == 60);
  CHECK(facts_of(*scenario(job.dump()).workload).parameters == 8'030'261'248);
  CHECK(contains(run({"validate", path}).err, "what hardware it ran on"));
}

TEST_CASE("a log without its arguments takes the job from a scenario beside it") {
  const Scratch scratch;
  const std::string log =
      scratch.write("tail.log", megatron_line(510, "9000.0") + megatron_line(520, "3000.0") +
                                    megatron_line(530, "3000.0"));
  const std::string job = scratch.write(
      "job.yaml", "workload: {model: gpt-2, global_batch: 64}\ncluster: {machine: dgx-h100}\n");
  CHECK(log_in({log, job})["step_time"] == 3);
  CHECK(log_in({log, "--scenario", job})["step_time"] == 3);
  CHECK(contains(run({"validate", log, "--set", "cluster.machine=dgx-h100"}).err,
                 "what model it trained"));
  CHECK(contains(run({"validate", log, job, job}).err, "second scenario"));
  const std::string short_log = scratch.write("short.log", megatron_line(1, "9000.0"));
  CHECK(contains(run({"validate", short_log, job}).err, "warm-up"));
}

TEST_CASE("torchtitan's tokens a second become a step time, in each of its releases") {
  const Scratch scratch;
  const std::string steps = torchtitan_line(1, "900") + torchtitan_line(10, "5,000") +
                            torchtitan_line(20, "8,192") + torchtitan_line(20, "8,192") +
                            "[titan] INFO - Saving the checkpoint.\n" +
                            torchtitan_line(30, "2,000");
  const std::string old_batch =
      "[titan] Trainer is initialized with local batch size 2, global batch size 16, gradient "
      "accumulation steps 1, sequence length 8192, total steps 1000 (warmup 200)\n";
  const std::string mesh =
      "[titan] Building device mesh with parallelism: pp=1, dp_replicate=2, dp_shard=4, cp=1, "
      "tp=2, ep=1\n";
  const std::vector<std::string> headers{
      "[titan] Building 3-D device mesh with ['dp_replicate', 'dp_shard', 'tp'], [2, 4, 2]\n"
      "[titan] Building llama3 8B with TransformerModelArgs(dim=4096)\n"
      "[titan] Applied full activation checkpointing to the model\n" +
          old_batch,
      mesh +
          "[titan] Building llama3 8Bwith {\n[titan] Applied full activation checkpointing to the "
          "model\n" +
          old_batch,
      mesh +
          "[titan] Building llama3 8B\n[titan] Applied FullAC activation checkpointing to "
          "the model\n"
          "[titan] Trainer is initialized with 16384 tokens per DP rank, 131072 tokens per "
          "train step, "
          "gradient accumulation steps 1, maximum context length 8192, total steps 1000 "
          "(warmup 200)\n"};
  for (const std::string& header : headers) {
    const std::string path = scratch.write("titan.log", header + steps);
    // 16 sequences of 8,192 tokens on 16 devices.
    CHECK(log_in({path, "--set", "cluster.machine=dgx-h100"})["step_time"].get<double>() ==
          near(1));
    const Json job = run({"import", path, "--machine", "dgx-h100", "--json"}).json()["scenario"];
    CHECK(job["workload"]["model"] == "llama-3-8b");
    CHECK(job["cluster"]["nodes"] == 2);
    CHECK(job["strategy"]["shard_group"] == 4);
    CHECK(job["strategy"]["micro_batch"] == 2);
    CHECK(job["strategy"]["recompute"] == "full");
    CHECK(job["measured"]["peak_memory"] == 49.58);
  }
}

TEST_CASE("Trainer's progress bar is timed without its warm-up, evaluations and other bars") {
  const Scratch scratch;
  std::string log =
      "Map: 100%|##########| 40/40 [00:09<00:00,  4.00it/s]\n***** Running training *****\n"
      "  Instantaneous batch size per device = 4\n"
      "  Total train batch size (w. parallel, distributed & accumulation) = 16\n"
      "  Gradient Accumulation steps = 2\n  Total optimization steps = 40\n";
  // Steps take 5 s, the first 30 more, and an evaluation 60. The printed rate lags behind.
  for (int step = 1; step <= 40; ++step) {
    log += bar(step, 40, 30 + 5 * step + (step > 20 ? 60 : 0), " 5.60s/it");
    if (step == 20)
      log += "\n" + bar(6, 12, 30, " 5.00s/it") +
             "\x1b[A\n{'eval_loss': '2.1', 'eval_runtime': '60'}\n";
  }
  const std::string path = scratch.write("slurm.out", log + "\n");
  const std::string job = scratch.write("job.yaml", kFineTuning);
  const Json found = log_in({path, job});
  CHECK(found["step_time"].get<double>() == near(5));
  CHECK(found["steps_used"] == Json::parse(R"([{"first":4,"last":20},{"first":22,"last":40}])"));
  CHECK(
      contains(run({"calibrate", path, job, "-o", scratch.path("site.yaml")}).out, "(evaluation)"));

  const std::string other = scratch.write(
      "other.yaml",
      "workload: {model: gpt-2, global_batch: 32}\ncluster: {machine: a2-ultragpu-2g}\n");
  CHECK(contains(run({"validate", path, other}).err, "`global_batch` is 32 here, but 16"));
}

TEST_CASE("trainer_state.json gives the whole run less its evaluations, or else each timed entry") {
  const Scratch scratch;
  const std::string job = scratch.write("job.yaml", kFineTuning);
  const auto state = [&](const std::string& history) {
    return scratch.write(
        "trainer_state.json",
        R"({"global_step": 100, "save_steps": 50, "train_batch_size": 4, "log_history": [)" +
            history + "]}");
  };
  const Json whole =
      log_in({job, state(R"({"loss": 2, "step": 50}, {"eval_runtime": 20, "step": 50},
      {"train_runtime": 220, "train_loss": 2, "step": 100}, {"eval_runtime": 20, "step": 100})")});
  CHECK(whole["step_time"].get<double>() == near(2));
  CHECK(contains(whole["caveat"].get<std::string>(), "warm-up"));

  const Json timed = log_in({job, state(R"({"loss": 2, "train_runtime": 90, "step": 25},
      {"loss": 2, "train_runtime": 165, "step": 50}, {"loss": 2, "train_runtime": 400, "step": 75})")});
  CHECK(timed["step_time"].get<double>() == near(3));
  CHECK(timed["steps_left_out"].back()["cause"] == "checkpoint");

  CHECK(contains(run({"validate", job, state(R"({"loss": 2, "step": 50})")}).err, "save_state"));
}

TEST_CASE("of a job that starts again, the last start with steady steps is read") {
  const Scratch scratch;
  const auto start = [](const char* milliseconds) {
    return megatron_arguments() + megatron_line(10, "99000.0") + megatron_line(20, milliseconds);
  };
  const std::string killed = " iteration 30/ 1000 | elapsed time per iteration (ms):\n";
  const std::string log =
      scratch.write("again.log", start("9000.0") + start("4000.0") + killed + megatron_arguments());
  const std::string machine = "cluster.machine=dgx-h100";
  CHECK(log_in({log, "--set", machine})["step_time"] == 4);
  const auto error_with = [&](const std::string& setting) {
    return run({"validate", log, "--set", machine, "--set", setting}).err;
  };
  CHECK(contains(error_with("workload.global_batch=128"), "is 128 here, but 64"));
  CHECK(contains(error_with("cluster.nodes=4"), "ran on 16 devices"));
  CHECK(contains(run({"validate", log, scratch.write("list.yaml", "[1, 2]")}).err, "map of keys"));
}

TEST_CASE("a silent checkpoint and a slow first step stay out of Trainer's time") {
  const Scratch scratch;
  const std::string job = scratch.write("job.yaml", kFineTuning);
  std::string log;
  // Steps take 2 s, the first 60 more, and a save after every tenth 30. The printed rate lags.
  for (int step = 1; step <= 30; ++step)
    log += "\n(task, pid=7) " +
           bar(step, 30, 60 + 2 * step + (step - 1) / 10 * 30, " 4.00s/it").substr(1);
  CHECK(log_in({scratch.write("sky.log", log + "\n"), job})["step_time"].get<double>() == near(2));
}

TEST_CASE("a state may be long, and hold what Python writes for a gradient that overflows") {
  const Scratch scratch;
  std::string state = R"({"log_history": [)";
  for (int step = 1; step <= 30'000; ++step)
    state += fmt::format(
        R"({{"epoch": 1, "loss": 2, "grad_norm": NaN, "a": -Infinity, "b": 1, "c": 1, "d": 1, "step": {}}},)",
        step);
  state += R"({"train_runtime": 60000, "train_loss": 2, "step": 30000}]})";
  CHECK(log_in({scratch.write("trainer_state.json", state),
                scratch.write("job.yaml", kFineTuning)})["step_time"] == 2);
}

}  // namespace rehearse::testing
