#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

namespace {

constexpr const char* kGood =
    "workload: {model: llama-2-7b, seq_len: 4096, global_batch: 32}\ncluster: {machine: "
    "a2-ultragpu-8g}\n";

Outcome simulate_text(const std::string& text, const Settings& settings = {}) {
  const Scratch scratch;
  std::vector<std::string> arguments{"simulate", scratch.write("job.yaml", text)};
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  Outcome outcome = run(arguments);
  for (std::size_t at = 0; (at = outcome.err.find(scratch.path())) != std::string::npos;)
    outcome.err.erase(at, scratch.path().size());
  return outcome;
}

void check_refused(const Outcome& outcome, const std::string& cause) {
  INFO(outcome.err, " should say: ", cause);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(contains(outcome.err, cause));
  CHECK(contains(outcome.err, "help: "));
}

}  // namespace

TEST_CASE("a diagnostic gives the place, the value, the likely intent and the corrected line") {
  CHECK(simulate_text(std::string(kGood) + "strategy:\n  collective: rign\n").err ==
        R"(job.yaml:4:15: error: unknown value `rign` for `collective`
  |
4 |   collective: rign
  |               ^^^^ did you mean `ring`?
  |
  = note: the known names are `auto`, `ring`, `tree`, `in_switch`, `two_level` and `torus`
help: use the value with the closest name
  |
4 |   collective: ring
  |               ~~~~
)");
}

TEST_CASE("R29: all the faults of a file are reported, each once") {
  const std::string errors =
      simulate_text("workload: {modle: gpt-2}\ncluster: {machine: a3-highgpu-8g, nodes: eight}\n")
          .err;
  CHECK(contains(errors, "job.yaml:1:12: error: unknown key `modle`"));
  CHECK(contains(errors, "job.yaml:2:42: error: `nodes` must be a whole number, not `eight`"));
  CHECK_FALSE(contains(errors, "lacks"));
}

TEST_CASE("a bad value is refused with its cause") {
  const std::vector<std::pair<Settings, std::string>> cases{
      {{"cluster.machine={accelerator: mi455x, devices: 8}"}, "mi355x"},  // R20

      {{"cluster.nodes=184", "strategy={tensor: 8, pipeline: 8, micro_batch: 1}"},
       "use 23 or 46"},  // R26

      {{"cluster.nodes=0"}, "more than zero"},
      {{"cluster.nodes=-2"}, "more than zero"},
      {{"cluster.nodes=1.5"}, "whole number"},
      {{"cluster.nodes=nan"}, "whole number"},
      {{"cluster.nodes=1e30"}, "at most"},
      {{"cluster.machine.nics.bandwidth=100"}, "no unit"},
      {{"cluster.machine=v5p-128"}, "is a TPU slice"},
      {{"cluster.tpu={accelerator: tpu-v5e, chips: 512}"}, "at most 256 chips"},
      {{"cluster.faults=[{node: 1}]"}, "at most 0"},
      {{"cluster.nodes=2",
        "cluster.network={switches: [s], links: [{from: 'node[0]', to: s, bandwidth: 1 GB/s}]}"},
       "`node[1]` cannot be reached"},
      {{"cluster.network={links: [{from: 'node[0]', to: spine, bandwidth: 1 GB/s}]}"},
       "unknown end `spine`"},
      {{"workload.seq_len=8k"}, "8192 or 8000"},
      {{"workload.precision=fp8"}, "a100-80gb has no fp8"},
      {{"workload.model=missing/config.json"}, "cannot read"},
      {{"workload.model.kv_heads=5"}, "do not divide"},
      {{"workload.epochs=3"}, "dataset_samples"},
      {{"strategy.tensor=3"}, "does not divide the 32 heads"},
      {{"strategy={data: 4}"}, "the cluster has 8 devices"},
      {{"strategy.micro_batch=3"}, "does not divide the 4 samples"},
      {{"strategy.expert=2"}, "no experts"},
      {{"strategy={pipeline: 2, layers_per_stage: [1, 2]}"}, "add up to 3"},
      {{"strategy={sync: reduction_server}"}, "needs servers"},
      {{"cluster.servers.nodes=2", "strategy={sync: reduction_server, sharding: full}"},
       "cannot serve sharded"},
      {{"strategy.collective=torus"}, "no torus"},
      {{"limits.budget=100"}, "needs the length of the run"},
      {{"limits.platform=sagemaker"}, "unknown value `sagemaker`"},
      {{"version=2"}, "use a newer rehearse"},
      {{"nodes"}, "not KEY=VALUE"}};
  for (const auto& bad : cases) check_refused(simulate_text(kGood, bad.first), bad.second);
}

TEST_CASE("a value too small for a full double is written back, and ends nothing") {
  const Scratch scratch;
  const Json result = run({"simulate", scratch.write("job.yaml", kGood), "--json", "--set",
                           "workload.input.bytes_per_sample=1e-301", "--set",
                           "cluster.machine.price_per_hour=1e-310"})
                          .json();
  CHECK(result["scenario"]["workload"]["input"]["bytes_per_sample"] == "1e-301 B");
}

TEST_CASE("a broken document is refused with its cause") {
  std::string bomb = "x-0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int level = 1; level < 12; ++level)
    bomb +=
        fmt::format("x-{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "lacks `workload`"},
      {",", "error"},
      {std::string("\x7f"
                   "ELF\0\0\0\1",
                   8),
       "binary file"},
      {std::string(kGood) + "cluster: {}", "`cluster` is given twice"},
      {std::string(kGood) + "---\na: 1", "second document"},
      {"workload:\n\tmodel: gpt-2", "tab"},
      {"workload: {model: \"gpt-2}", "error"},
      {"workload: {model: gpt-2, steps: 1, tokens: 1B}", "both give the length"},
      {"a: &a [*a]", "inside its own anchor"},
      {std::string(600, '['), "error"},
      {bomb, "250,000 values"}};
  for (const auto& bad : cases) check_refused(simulate_text(bad.first), bad.second);
}

TEST_CASE("usual spellings and encodings give the same result") {
  const std::string expected = simulate_text(std::string(kGood) + "strategy: {sharding: full}").out;
  REQUIRE_FALSE(expected.empty());
  const std::string typed =
      "x-sizes: &sizes {seq_len: 4_096, global_batch: '32'}\r\nworkload: {<<: *sizes, model: "
      "Llama2_7B}  # mine\r\n"
      "cluster: {machine: A2-UltraGPU-8g}\r\nstrategy: {sharding: FSDP}\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : typed) utf16 += std::string{letter, '\0'};
  std::string old_mac = typed;
  std::erase(old_mac, '\n');
  for (const std::string& text : {typed, old_mac, "\xEF\xBB\xBF" + typed, utf16})
    CHECK(simulate_text(text).out == expected);
  for (const char* rate : {"100Gbps", "100 Gb/s", "12.5 GB/s", "100000 Mbit/s"}) {
    CHECK(scenario(kGood, {fmt::format("cluster.machine.nics.bandwidth={}", rate)})
              .cluster->pools[0]
              .machine.nics->bandwidth.count() == 12.5e9);
  }
  const Limits limits =
      scenario(kGood, {"workload.tokens=1.2M", "limits={budget: '$20,000', deadline: 2d}"}).limits;
  CHECK(limits.budget->count() == 20000);
  CHECK(limits.deadline->count() == 172800);
}

}  // namespace rehearse::testing
