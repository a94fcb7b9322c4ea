// The answer that a newcomer gets.
#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

Outcome asked(const std::string& yaml, Settings words = {}, const char* command = "advise") {
  words.insert(words.begin(), "--json");
  return command_on(command, yaml, words);
}

double days_of(const Json& plan) { return plan["whole_run"]["time"].get<double>() / 86400; }

}  // namespace

TEST_CASE("one line gives a fine-tune on one node of NVIDIA GPUs, with hundreds of steps") {
  for (const char* method : {"full", "lora", "qlora"}) {
    CAPTURE(method);
    const Json advice =
        run({"advise", "--model", "qwen2.5-7b", "--finetune", method, "--tokens", "100M", "--json"})
            .json();
    const Json& plan = advice["recommended"];
    CHECK(plan["scenario"]["cluster"]["nodes"] == 1);
    CHECK(plan["porting"].is_null());
    CHECK(plan["availability"] == "on_demand");
    CHECK(plan["runs_with"][0] == "transformers");
    CHECK(plan["steps"] > 300);
    CHECK(plan["whole_run"]["cost"] < 30);
    CHECK(advice["alternatives"][0]["merit"] == "fastest");
    CHECK(advice["alternatives"][1]["merit"] == "cheapest");
  }
  CHECK(asked("workload: {model: gpt-2, finetune: qlora}", {"--finetune", "lora"})
            .json()["recommended"]["scenario"]["workload"]["finetune"]["method"] == "lora");
}

TEST_CASE("each halving of the time may cost a quarter more") {
  // One GPU and no start-up. The second machine is all but twice as fast.
  const auto chosen_at = [](double price) {
    const Scratch scratch;
    const std::string machines =
        scratch.write("mine.yaml", fmt::format("machines:\n- {{name: slow, accelerator: {{base: "
                                               "h100-sxm, sustained: 0.02}}, price_per_hour: 1}}\n"
                                               "- {{name: fast, accelerator: {{base: h100-sxm, "
                                               "sustained: 0.04}}, price_per_hour: {}}}",
                                               price));
    return asked(
               "{workload: {model: gpt-2-xl, global_batch: 64}, limits: {machines: [slow, fast]}}",
               {"--catalog", machines})
        .json()["recommended"]["price_per_hour"]
        .get<double>();
  };
  CHECK(chosen_at(2.1) == near(2.1));
  CHECK(chosen_at(2.6) == near(1));
}

TEST_CASE("other hardware leads only when it is asked for") {
  const std::string job = "{workload: {model: llama-3-8b, tokens: 20B}, limits: {max_devices: 8}}";
  const Json advice = asked(job).json();
  for (const Json& plan : advice["plans"])
    CHECK((plan["kind"] == "gpu" && plan["porting"].is_null()));
  CHECK(asked(job, {"--set", "limits.kinds=tpu"}).json()["recommended"]["kind"] == "tpu");
  CHECK(contains(
      asked(job, {"--set", "limits.accelerators=mi300x"}).json()["recommended"]["porting"].dump(),
      "ROCm"));
  CHECK(contains(
      asked(job, {"--set", "limits.accelerators=gh200"}).json()["recommended"]["porting"].dump(),
      "Arm"));
}

TEST_CASE("no plan of over 90 days is shown while a quicker one exists, and years are no plan") {
  const std::string job = "workload: {model: llama-3-8b, tokens: 15T}";
  const Json advice = asked(job).json();
  for (const Json& plan : advice["frontier"]) CHECK(days_of(plan) <= 90);
  for (const Json& other : advice["alternatives"]) CHECK(days_of(other["plan"]) <= 90);
  CHECK(days_of(asked(job, {"--deadline", "300d"}).json()["cheapest"]) > 90);
  const Json slow = asked(job, {"--max-devices", "64"}).json()["recommended"];
  CHECK(slow["devices"] == 64);
  CHECK(contains(slow["warnings"].dump(), "quicker"));
  const Json never = asked(job, {"--max-devices", "8"}).json();
  CHECK(never["no_plan"]["cause"] == "length");
  CHECK(never["remedies"][0]["change"] == "limits.max_devices=32");
}

TEST_CASE("the reason for no plan is the true one") {
  const std::string job =
      "{workload: {model: mistral-7b, seq_len: 1024, finetune: qlora, tokens: 100M}, cluster: "
      "{machine: p5.48xlarge}}";
  const Outcome over = asked(job, {"--budget", "25", "--deadline", "3d"});
  CHECK(over.status == 1);
  CHECK(over.json()["no_plan"]["cause"] == "budget");
  CHECK(contains(asked(job, {"--set", "cluster.tpu=v5e-16"}).json()["no_plan"]["reason"].dump(),
                 "GPU"));
}

TEST_CASE("a higher device limit keeps the node counts of a lower one") {
  const std::string job =
      "{workload: {model: llama-3-8b, tokens: 20B}, limits: {accelerators: [b200]}}";
  const auto days_with = [&](const char* most) {
    return days_of(
        asked(job, {"--objective", "time", "--max-devices", most}).json()["recommended"]);
  };
  CHECK(days_with("88") <= days_with("80"));
}

TEST_CASE("CPUs are no way out for a model that fits no GPU") {
  const Json advice = asked("workload: {model: llama-3-70b, finetune: full, tokens: 100M}",
                            {"--max-devices", "1", "--set", "limits.providers=gcp"})
                          .json();
  CHECK(advice["no_plan"]["cause"] == "memory");
  for (const Json& remedy : advice["remedies"]) CHECK(remedy["result"]["kind"] == "gpu");
}

TEST_CASE("naming the framework that was chosen gives the same plan") {
  const std::string job =
      "{workload: {model: bert-base, global_batch: 48, seq_len: 512, samples: 100M}, cluster: "
      "{machine: g6e.12xlarge, nodes: 4}}";
  const Json plan = asked(job).json()["recommended"]["scenario"];
  CHECK(asked(job, {"--set", "workload.software.framework=" +
                                 plan["workload"]["software"]["framework"].get<std::string>()})
            .json()["recommended"]["scenario"] == plan);
}

TEST_CASE("a key that is set on an open strategy leaves the others open") {
  const std::string job =
      "{workload: {model: llama-3-8b, global_batch: 8}, cluster: {machine: dgx-h100}}";
  CHECK(asked(job, {"--set", "strategy.micro_batch=1"}, "simulate").json()["scenario"] ==
        asked(job, {}, "simulate").json()["scenario"]);
  CHECK(asked(job, {"--set", "strategy.micro_batch=1", "--as-given"}, "simulate").status == 1);
}

TEST_CASE("a comparison tries the nodes where they differ, and lists what it tried") {
  const Json answer = asked(
                          "{workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 256}, "
                          "cluster: {machine: dgx-h100, nodes: 3}, "
                          "variants: {more: {cluster: {nodes: 4}}, newer: {cluster: {machine: "
                          "dgx-b200, nodes: 1}}}}",
                          {}, "compare")
                          .json();
  CHECK(answer["winner"] == "more");
  CHECK(contains(answer["flips"].dump(), "cluster.nodes"));
  CHECK(contains(answer["tried"].dump(), "workload.global_batch"));
}

TEST_CASE("a model that has to be split anyway gets no warning about its batch") {
  CHECK(advise("{workload: {model: llama-3-70b, seq_len: 2048, global_batch: 48}, cluster: "
               "{machine: dgx-h100, nodes: 4}, strategy: {tensor: 8}}")
            .recommended()
            ->notes.warnings()
            .empty());
}

}  // namespace rehearse::testing
