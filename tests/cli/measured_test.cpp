#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

constexpr const char* kOpenJob =
    "{workload: {model: llama-3-8b, seq_len: 4096, global_batch: 64, tokens: 10B, software: "
    "{framework: "
    "megatron}}, cluster: {machine: dgx-h100, nodes: 2}}";

std::string run_of(const Json& plan, const Json& measured) {
  Json line = plan["scenario"];
  line["measured"] = measured;
  return line.dump() + "\n";
}

double width_of_range(const Json& plan) {
  return plan["step_time_range"][1].get<double>() / plan["step_time_range"][0].get<double>();
}

Json simulated_with(const Json& plan, const std::string& runs, const Settings& more = {}) {
  const Scratch scratch;
  Settings flags{"--json", "--measured", scratch.write("runs.jsonl", runs)};
  flags.insert(flags.end(), more.begin(), more.end());
  return command_on("simulate", plan["scenario"].dump(), flags).json();
}

}  // namespace

TEST_CASE("a measured plan gets its time, and others move as far as they are like it") {
  const Json plan = command_on("advise", kOpenJob, {"--json"}).json()["recommended"];
  const double slow = 1.3 * plan["step_time"].get<double>();
  const std::string runs = run_of(plan, {{"step_time", slow}});
  const Json same =
      simulated_with(plan, runs, {"--set", "workload.steps=7", "--set", "workload.tokens=null"});
  CHECK(same["measured"] == true);
  CHECK(same["step_time"].get<double>() == near(slow));
  CHECK(width_of_range(same) < 1.1);

  const auto moved_by = [&](const char* setting) {
    const Json after = simulated_with(plan, runs, {"--set", setting});
    const Json before =
        command_on("simulate", plan["scenario"].dump(), {"--json", "--set", setting}).json();
    CHECK(after["measured"] == false);
    return std::pair(after["step_time"].get<double>() / before["step_time"].get<double>(),
                     width_of_range(after) / width_of_range(before));
  };
  const auto [near_move, near_width] = moved_by("workload.global_batch=128");
  const auto [far_move, far_width] = moved_by("cluster={machine: dgx-a100, nodes: 2}");
  CHECK(near_move == near(1.3, 0.04));
  CHECK(far_move > 1);
  CHECK(far_move < near_move);
  CHECK(near_width < 0.9);
  CHECK(near_width < far_width);
  // The median of repeats.
  CHECK(simulated_with(plan, runs + runs + run_of(plan, {{"step_time", 2 * slow}}))["step_time"]
            .get<double>() == near(slow));
}

TEST_CASE("a plan that ran out of memory is never offered, and one that ran is") {
  const Scratch scratch;
  const Json first = command_on("advise", kOpenJob, {"--json"}).json()["recommended"];
  const std::string failed = scratch.write("failed.jsonl", run_of(first, {{"fits", false}}));
  const Json after =
      command_on("advise", kOpenJob, {"--json", "--top", "50", "--measured", failed}).json();
  REQUIRE_FALSE(after["plans"].empty());
  for (const Json& plan : after["plans"]) CHECK(plan["scenario"] != first["scenario"]);
  for (const Json& other : after["alternatives"])
    CHECK(other["plan"]["scenario"] != first["scenario"]);
  CHECK(contains(command_on("simulate", first["scenario"].dump(), {"--measured", failed}).out,
                 "ran out of memory"));

  const Json fourth = command_on("advise", kOpenJob, {"--json"}).json()["plans"][3];
  const std::string runs = run_of(first, {{"step_time", 1.2 * first["step_time"].get<double>()}}) +
                           run_of(fourth, {{"step_time", 0.7 * first["step_time"].get<double>()}});
  const Json chosen =
      command_on("advise", kOpenJob, {"--json", "--measured", scratch.write("runs.jsonl", runs)})
          .json()["recommended"];
  CHECK(chosen["step_time"].get<double>() < 0.8 * first["step_time"].get<double>());
}

TEST_CASE("a trial on random tokens counts for the job on real data") {
  for (const char* workload : {"model: qwen3-30b-a3b, seq_len: 4096, global_batch: 128, tokens: "
                               "100B, software: {framework: megatron}",
                               "model: llama-3-8b, finetune: lora, seq_len: 4096, mean_seq_len: "
                               "600, global_batch: 64, steps: 200000"}) {
    const Scratch scratch;
    const std::string job =
        fmt::format("{{workload: {{{}}}, cluster: {{machine: dgx-h100, nodes: 2}}}}", workload);
    const Json before = command_on("advise", job, {"--json"}).json();
    const Json tried =
        command_on("trial", job, {"--json", "--plans", "1", "-o", scratch.path("trial")})
            .json()["plans"][0];
    const Json& plan = before["recommended"];
    CHECK(simulated_with(plan, run_of(tried, {{"fits", false}}))["fit"] != "safe");
    const std::string ran = run_of(tried, {{"step_time", 0.9 * tried["step_time"].get<double>()}});
    // Short samples wait for the host, which faster kernels do not help.
    CHECK(simulated_with(plan, ran)["step_time"].get<double>() ==
          near(0.92 * plan["step_time"].get<double>(), 0.04));
    CHECK_FALSE(before["trial"].is_null());
    CHECK(command_on("advise", job, {"--json", "--measured", scratch.write("ran.jsonl", ran)})
              .json()["trial"]
              .is_null());
  }
}

TEST_CASE(
    "the search tries a measured plan that its own rules would skip, and the latest run counts") {
  const Scratch scratch;
  const Json first = command_on("advise", kOpenJob, {"--json"}).json()["recommended"];
  REQUIRE(first["scenario"]["strategy"]["recompute"] == "none");
  Json other = first;
  other["scenario"]["strategy"]["recompute"] = "full";
  const double fast = 0.7 * first["step_time"].get<double>();
  const std::string ran = run_of(other, {{"step_time", fast}});
  const std::string failed = run_of(other, {{"fits", false}});
  const auto recommended = [&](const std::string& runs) {
    const std::string file =
        scratch.write("runs.jsonl", run_of(first, {{"step_time", first["step_time"]}}) + runs);
    return command_on("advise", kOpenJob, {"--json", "--measured", file}).json()["recommended"];
  };
  CHECK(recommended(failed + ran)["step_time"].get<double>() <= fast * 1.001);
  CHECK(recommended(ran + failed)["scenario"] != other["scenario"]);
}

TEST_CASE("a run that is far off says little of another model") {
  const Json plan = command_on("advise", kOpenJob, {"--json"}).json()["recommended"];
  const std::string odd =
      R"({"workload": {"model": "gpt-2", "seq_len": 128, "global_batch": 8, "precision": "bf16"}, )"
      R"("cluster": {"machine": {"accelerator": "rtx-4090"}}, "strategy": {"micro_batch": 8}, "measured": {"step_time": 3}})";
  CHECK(simulated_with(plan, odd)["step_time"].get<double>() ==
        near(plan["step_time"].get<double>(), 0.03));
}

TEST_CASE("a tight plan that ran with room to spare is safe") {
  const std::string job =
      "{workload: {model: llama-3.2-1b, seq_len: 4096, global_batch: 4, precision: bf16}, "
      "cluster: {machine: {accelerator: {base: h100, memory: 80 GiB}}}, strategy: {micro_batch: "
      "4}}";
  Json plan = command_on("simulate", job, {"--json"}).json();
  const double needed = plan["memory_shown"];
  plan = command_on("simulate", job,
                    {"--json", "--set",
                     fmt::format("cluster.machine.accelerator.memory={} GiB", 1.01 * needed)})
             .json();
  REQUIRE(plan["fit"] == "tight");
  const double peak = 0.9 * plan["peak_memory"].get<double>();
  const Json seen = simulated_with(plan, run_of(plan, {{"peak_memory", peak}}));
  CHECK(seen["fit"] == "safe");
  CHECK(seen["peak_memory"].get<double>() == near(peak));
}

TEST_CASE("a parameter count and one GPU's step time answer for 16 nodes") {
  const auto job = [](const char* flops) {
    return fmt::format(
        "{{workload: {{model: {{kind: layers, layers: [{{count: 20, parameters: 20M{}}}]}}, "
        "global_batch: 32, "
        "precision: fp16}}, cluster: {{platform: vertex, machine: a2-highgpu-1g}}, strategy: "
        "{{micro_batch: 32}}}}",
        flops);
  };
  // The truth is a model that computes 2,500 times what is taken without `flops`.
  const Json one = command_on("simulate", job(", flops: 100e9"), {"--json"}).json();
  const Scratch scratch;
  const std::string run =
      scratch.write("run.yaml", fmt::format("{}, measured: {{step_time: {}}}}}",
                                            job("").substr(0, job("").size() - 1),
                                            one["step_time"].get<double>()));
  CHECK(contains(command_on("simulate", job("")).out, "Without `flops`"));
  for (const char* sync : {"all_reduce", "reduction_server"}) {
    Settings many{"--json",
                  "--set",
                  "cluster.nodes=16",
                  "--set",
                  "workload.global_batch=512",
                  "--set",
                  fmt::format("strategy.sync={}", sync),
                  "--set",
                  "cluster.servers={machine: n1-highcpu-16, nodes: 12}"};
    const double truth = command_on("simulate", job(", flops: 100e9"), many).json()["step_time"];
    many.insert(many.end(), {"--measured", run});
    CHECK(command_on("simulate", job(""), many).json()["step_time"].get<double>() ==
          near(truth, 0.03));
  }
}

TEST_CASE(
    "a trial has the recommended plan first, and on fewer nodes the same work for each replica") {
  const Scratch scratch;
  const Json advice = command_on("advise", kOpenJob, {"--json"}).json();
  const Json trial = command_on("trial", kOpenJob, {"--json", "-o", scratch.path("all")}).json();
  REQUIRE(trial["plans"].size() == 3);
  CHECK(trial["plans"][0]["scenario"] == advice["recommended"]["scenario"]);
  CHECK(trial["plans"][1]["scenario"] != trial["plans"][2]["scenario"]);
  CHECK(trial["time"].get<double>() == near(advice["trial"]["time"].get<double>(), 0.05));
  CHECK(run_in_shell("shellcheck all/run.sh && grep -q 'nodes=2' all/run.sh", scratch.path())
            .status == 0);
  CHECK(command_on("advise", kOpenJob, {"--json", "--tokens", "10M"}).json()["trial"].is_null());

  const Json small =
      command_on("trial", kOpenJob,
                 {"--json", "--nodes", "1", "--plans", "1", "-o", scratch.path("all")})
          .json();
  CHECK(small["plans"][0]["scenario"]["workload"]["global_batch"] == 32);
  CHECK(contains(small["caveats"][0].get<std::string>(), "does not settle the network"));
  CHECK(std::ranges::count(file(scratch.path("all/plans.jsonl")), '\n') == 1);
}

TEST_CASE("a trial includes a faster plan that is only tight") {
  const Scratch scratch;
  const Json plans = command_on("trial",
                                "{workload: {model: qwen3-30b-a3b, finetune: full, tokens: 1B}, "
                                "cluster: {machine: 8B200.240V}}",
                                {"--json", "-o", scratch.path("t")})
                         .json()["plans"];
  const Json advice = command_on("advise",
                                 "{workload: {model: qwen3-30b-a3b, finetune: full, tokens: 1B}, "
                                 "cluster: {machine: 8B200.240V}}",
                                 {"--json"})
                          .json();
  const Json& tight = advice["alternatives"].back();
  REQUIRE(tight["merit"] == "tight");
  CHECK(plans[1]["scenario"]["strategy"] == tight["plan"]["scenario"]["strategy"]);
  CHECK(plans[1]["scenario"]["workload"]["routing"] == "even");
}

TEST_CASE("a trial replaces no file of the user's, and refuses what it cannot run") {
  const Scratch scratch;
  for (const char* name : {"run.sh", "plans.jsonl", "task.yaml"}) {
    const std::string own = scratch.write(name, "mine");
    CHECK(command_on("trial", kOpenJob, {"-o", scratch.path()}).status == 2);
    CHECK(file(own) == "mine");
    std::filesystem::remove(own);
  }
  CHECK(command_on("trial", "{workload: {model: gpt-2}, cluster: {tpu: v4-8}}",
                   {"-o", scratch.path("t")})
            .status == 1);
  CHECK(command_on("trial", kOpenJob, {"--nodes", "3", "-o", scratch.path("t")}).status == 2);
  CHECK_FALSE(std::filesystem::exists(scratch.path("t")));
}

}  // namespace rehearse::testing
