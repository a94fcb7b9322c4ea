#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse::testing {

namespace {

constexpr const char* kSiteJob =
    "{workload: {model: llama-2-7b, seq_len: 2048, global_batch: 64}, cluster: {machine: "
    "dgx-a100}, strategy: {sharding: full, micro_batch: 1}}";

/// A site whose GPUs run at 70% of their usual speed.
double site_time(Count micro_batch, Count tensor) {
  return step(kSiteJob, {fmt::format("strategy.micro_batch={}", micro_batch),
                         fmt::format("strategy.tensor={}", tensor),
                         "cluster.faults=[{node: 0, compute_factor: 0.7}]"});
}

std::string site_csv(char separator) {
  std::string table = "model,seq_len,global_batch,machine,sharding,micro_batch,tensor,step_time\n";
  for (const auto& [micro_batch, tensor] :
       std::vector<std::pair<Count, Count>>{{1, 1}, {2, 1}, {2, 2}, {4, 2}, {4, 4}}) {
    table += fmt::format("llama-2-7b,2048,64,dgx-a100,full,{},{},{:.4f}\n", micro_batch, tensor,
                         site_time(micro_batch, tensor));
  }
  if (separator == ',') return table;
  std::ranges::replace(table, ',', ';');
  std::ranges::replace(table, '.', ',');
  return "Our runs\r\n\r\n" + table + ";;;;;;;\n";
}

double step_with(const Scratch& scratch, const std::string& job, const std::string& profile) {
  return run({"simulate", "--json", scratch.write("job.yaml", job), "--profile", profile})
      .json()["step_time"];
}

}  // namespace

TEST_CASE("a table may give units in its headings, and mark a run that did not fit") {
  const Scratch scratch;
  const Json report = run({"validate", "--json",
                           scratch.write("runs.csv",
                                         "Model,Machine,Micro Batch,Step time (ms),Notes\n"
                                         "gpt-2,dgx-a100,8,600,first\ngpt-2,dgx-a100,64,OOM,\n")})
                          .json();
  CHECK(report["runs"][0]["measured"].get<double>() == near(0.6));
  CHECK(report["overall"]["out_of_memory"] == 1);
}

TEST_CASE("a wrong unit or a cut profile is refused, and a profile says where it applies") {
  const Scratch scratch;
  const std::string profile = scratch.path("profile.yaml");
  const std::string runs = "model,machine,micro_batch,step_time\ngpt-2,dgx-a100,8,";
  CHECK(run({"calibrate", scratch.write("ms.csv", runs + "600"), "-o", profile}).status == 2);
  CHECK_FALSE(std::filesystem::exists(profile));
  REQUIRE(run({"calibrate", scratch.write("s.csv", runs + "0.6"), "-o", profile}).status == 0);

  const auto simulate_on = [&](const std::string& machine, const std::string& path) {
    return run({"simulate", "--json", "--set", "workload.model=gpt-2", "--set",
                "cluster.machine=" + machine, "--profile", path});
  };
  CHECK(contains(simulate_on("dgx-a100", profile).out, "this plan was not measured"));
  CHECK(contains(simulate_on("dgx-h100", profile).out, "is not applied"));
  const std::string whole = file(profile);
  const std::string cut = whole.substr(0, whole.rfind(",\n", whole.size() - 5) + 2);
  CHECK(simulate_on("dgx-a100", scratch.write("cut.yaml", cut)).status == 2);
}

TEST_CASE("five runs recover a slow site, and leave other hardware alone") {
  const Scratch scratch;
  const std::string profile = scratch.path("profile.yaml");
  const Json report =
      run({"calibrate", "--json", scratch.write("runs.csv", site_csv(',')), "-o", profile}).json();
  CHECK(report["error_before"].get<double>() > 0.2);
  CHECK(report["error_left_out"].get<double>() < 0.05);
  CHECK(run({"simulate", "--json", scratch.write("job.yaml", kSiteJob), "--profile", profile,
             "--set", "strategy.tensor=2"})
            .json()["step_time"]
            .get<double>() == near(site_time(1, 2), 0.08));
  for (const Json& moved : report["moved"])
    CHECK_FALSE(contains(moved["name"].get<std::string>(), "infiniband"));
  const std::string on_tpu = "{workload: {model: gpt-2}, cluster: {tpu: v4-8}}";
  CHECK(step_with(scratch, on_tpu, profile) == step(on_tpu));

  CHECK(
      run({"calibrate", scratch.write("sheet.csv", site_csv(';')), "-o", scratch.path("same.yaml")})
          .status == 0);
  CHECK(file(scratch.path("same.yaml")) == file(profile));
}

TEST_CASE("a profile predicts the single run that it was made from") {
  const Scratch scratch;
  Json line = write_scenario(simulate(kSiteJob).job);
  line["measured"]["step_time"] = site_time(1, 1);
  const Outcome outcome =
      run({"calibrate", scratch.write("one.jsonl", line.dump()), "-o", scratch.path("p.yaml")});
  CHECK(contains(outcome.out, "none can be left out"));
  CHECK(step_with(scratch, kSiteJob, scratch.path("p.yaml")) == near(site_time(1, 1)));
}

TEST_CASE("the output of nccl-tests is read as it is, and calibrates the network") {
  std::string log =
      "# nThread 1 nGpus 1 minBytes 8 maxBytes 1073741824 step: 2(factor)\n# Using devices\n";
  for (int rank = 0; rank < 16; ++rank) {
    log +=
        fmt::format("#  Rank {} Group  0 Pid 7 on host{} device {} [0x07] NVIDIA A100-SXM4-80GB\n",
                    rank, rank / 8, rank % 8);
  }
  log +=
      R"(#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong
#        (B)    (elements)                               (us)  (GB/s)  (GB/s)            (us)  (GB/s)  (GB/s)
   536870912     134217728     float     sum      -1    10000   53.69  100.66      0     9000   59.65  111.85      0
  1073741824     268435456     float     sum      -1    20000   53.69  100.66      0    19000   56.51  105.96      0
# Avg bus bandwidth    : 104.8
)";
  const Scratch scratch;
  const std::string path = scratch.write("test.log", log);
  CHECK(contains(run({"validate", path}).err, "does not say what network"));
  const Json rows =
      run({"validate", "--json", path, "--set", "cluster.machine=dgx-a100"}).json()["runs"];
  REQUIRE(rows.size() == 2);
  CHECK(rows[1]["measured"].get<double>() == near(0.02));
  const std::string same =
      "{cluster: {machine: dgx-a100, nodes: 2}, collective: {op: all_reduce, bytes: 1 GiB}}";
  CHECK(rows[1]["predicted"].get<double>() == collective_time(same, {}, shipped()));
  CHECK(run({"calibrate", "--json", path, "--set", "cluster.machine=dgx-a100", "-o",
             scratch.path("p.yaml")})
            .json()["error_fitted"]
            .get<double>() < 0.05);
  CHECK_FALSE(contains(file(scratch.path("p.yaml")), "matmul"));
}

TEST_CASE("a failure leaves an existing profile whole, and a strange profile is refused") {
  const Scratch scratch;
  const std::string profile = scratch.write("profile.yaml", "precious");
  const std::string bad = scratch.write("bad.csv", "model,machine,step_time\ngpt-2,dgx-2,fast\n");
  CHECK(contains(run({"calibrate", bad, "-o", profile}).err, "bad.csv:2:13: error"));
  CHECK(run({"calibrate", profile, "-o", profile}).status == 2);
  CHECK(file(profile) == "precious");
  const std::string good =
      scratch.write("good.csv", "model,machine,micro_batch,step_time\ngpt-2,dgx-2,2,1\n");
  CHECK(
      contains(run({"calibrate", good, "-o", scratch.path("nowhere/p.yaml")}).err, "cannot write"));
  const auto refusal = [&](const char* text) {
    return run({"validate", good, "--profile", scratch.write("p.yaml", text)}).err;
  };
  CHECK(contains(refusal("{version: 2, coefficients: {}}"), "format version 2"));
  CHECK(contains(refusal("{version: 1, coefficients: {matmul.fp9: 1}}"),
                 "did you mean `matmul.fp8`"));
  CHECK(contains(refusal("{version: 1, coefficients: {matmul.fp8: 7}}"), "at most 1"));
}

TEST_CASE("the plot has a mark for each run, and names stay text") {
  const Scratch scratch;
  const std::string runs = scratch.write(
      "runs.csv",
      "id,model,machine,micro_batch,step_time\n<b>&,gpt-2,dgx-2,2,1\nother,gpt-2,dgx-2,4,2\n");
  CHECK(run({"validate", runs, "--plot", scratch.path("plot.svg")}).status == 0);
  CHECK(contains(file(scratch.path("plot.svg")), "<title>&lt;b&gt;&amp;: "));
  CHECK(contains(file(scratch.path("plot.svg")), "<title>other: "));
}

TEST_CASE("an nccl-tests run that is not one even group is refused") {
  const Scratch scratch;
  const auto with_second_rank = [&](const std::string& rank) {
    std::string text = file("tests/fuzz/runs/valid-nccl");
    text.insert(text.find("#       size"),
                "#  Rank  2 " + rank + " device  2 [0x0f] NVIDIA A100-SXM4-80GB\n");
    return run({"validate", scratch.write("nccl.txt", text), "--set", "cluster.machine=dgx-a100"});
  };
  CHECK(with_second_rank("Group  0 Pid  10 on  host").status == 0);
  CHECK(contains(with_second_rank("Group  1 Pid  10 on  host").err,
                 "nccl.txt:5:19: error: this test splits its ranks"));
  CHECK(contains(with_second_rank("Group  0 Pid  10 on  other").err, "another number of ranks"));
}

}  // namespace rehearse::testing
