#include <set>
#include <sstream>

#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace

TEST_CASE("every example simulates, or is a question for advise") {
  for (const auto& entry : std::filesystem::directory_iterator("configs/examples")) {
    if (entry.path().extension() != ".yaml") continue;
    INFO(entry.path().string());
    const bool has_cluster = scenario(file(entry.path())).cluster != nullptr;
    const Outcome outcome = has_cluster ? run({"simulate", entry.path()})
                                        : run({"advise", entry.path(), "--max-devices", "8"});
    CHECK(outcome.status < 2);
    CHECK(outcome.err.empty());
    for (const std::string& line : lines_of(outcome.out)) CHECK_MESSAGE(line.size() <= 80, line);
    // The plan, the table and the reason come on the first screen.
    const std::size_t reason = outcome.out.find("\nWhy  ");
    if (!has_cluster) CHECK(lines_of(outcome.out.substr(0, reason)).size() <= 22);
  }
}

TEST_CASE("a result has the keys of the contract, and not fitting is an answer") {
  const Outcome outcome = run({"simulate", "configs/examples/too-big-for-one-gpu.yaml", "--json"});
  CHECK(outcome.status == 1);
  for (const char* key :
       {"schema_version", "scenario", "assumptions", "kind", "accelerator", "devices", "fits",
        "step_time", "breakdown", "peak_memory", "memory_needed", "memory", "mfu", "cost_per_step",
        "total_time", "cost"}) {
    CHECK_MESSAGE(outcome.json().contains(key), std::string(key));
  }
  CHECK(outcome.json()["fits"] == false);
  CHECK(outcome.json()["breakdown"].size() == 18);
}

TEST_CASE("advice is ordered, keeps to its limits, and lists a machine and count once") {
  const Advice advice = advise(
      "workload: {model: gpt-2, global_batch: 64, tokens: 1B}\n"
      "limits: {max_devices: 16, providers: [aws], kinds: [gpu], quota: {b200: 0, h200: 8}, "
      "budget: 30, deadline: 2 h}",
      {}, {Objective::value, 20});
  REQUIRE(advice.plans.size() > 5);
  const auto value_of = [](const Result& its) {
    return its.whole_cost()->count() * std::pow(its.time_in_all().count(), 0.32);
  };
  // Up to what the more complex is marked down by.
  for (std::size_t place = 1; place < advice.plans.size(); ++place)
    CHECK(value_of(advice.plans[place - 1]) <=
          value_of(advice.plans[place]) *
              (complexity_of(advice.plans[place].job.strategy) == 0 ? 1.14 : 1.2));
  std::set<std::pair<std::string, Count>> seen;
  for (const Result& plan : advice.plans) {
    const Pool& pool = plan.job.cluster->pools.front();
    CHECK(seen.insert({pool.machine.name, pool.nodes}).second);
    CHECK(pool.machine.provider == "aws");
    CHECK(accelerator_of(pool).name != "b200");
    CHECK(device_count(*plan.job.cluster) <= (accelerator_of(pool).name == "h200" ? 8 : 16));
    CHECK(plan.memory.fits());
    CHECK(*plan.whole_cost() <= Dollars{30});
    CHECK(1.12 * *plan.whole_cost() >= *advice.cheapest->whole_cost());
    CHECK(*plan.total_time() <= 2 * kHour);
  }
  CHECK(advice.best_value->step_time == advice.recommended()->step_time);
}

TEST_CASE("advice balances the stages against a heavy output layer") {
  const Advice advice = advise(
      "{workload: {model: gemma-2b, seq_len: 2048, global_batch: 64}, cluster: {machine: "
      "a2-ultragpu-2g}, strategy: {pipeline: 2, schedule: 1f1b}}");
  // The output layer is worth nearly 5 of the 18 layers.
  CHECK(advice.plans.at(0).job.strategy.layers_per_stage.at(0) >= 11);
}

TEST_CASE("advice gives a slow pool fewer layers") {
  const Advice advice = advise(
      "{workload: {model: llama-3-8b, seq_len: 2048, global_batch: 256}, strategy: {pipeline: 2, "
      "schedule: 1f1b},"
      "cluster: {pools: [{machine: dgx-h100}, {machine: dgx-a100}]}}",
      {"workload.software.framework=other"});
  // An H100 is at least twice as fast, and the A100s have the output layer too.
  CHECK(advice.plans.at(0).job.strategy.layers_per_stage.at(0) >= 21);
}

TEST_CASE("an input-bound job ties everywhere, and the search still prunes") {
  const Advice advice = advise(
      "{workload: {model: resnet-50, global_batch: 1024, input: {bytes_per_sample: 110 kB, "
      "storage_bandwidth: 200 MB/s}},"
      "limits: {max_devices: 16, providers: [aws]}}",
      {}, {Objective::time});
  CHECK(advice.plans.at(0).step_time.count() == near(1024 * 110e3 / 200e6));
  CHECK(advice.counts.simulated < 1000);
}

TEST_CASE("accelerators that share a name do not share their speed") {
  const Scratch scratch;
  const std::string mine = scratch.write("mine.yaml", R"(
machines:
  - {name: a-slow, provider: lab, accelerator: {base: h100-sxm, flops: {bf16: 100 TFLOP/s}}}
  - {name: b-fast, provider: lab, accelerator: {base: h100-sxm}}
)");
  const Json plans = run({"advise", "--json", "--model", "gpt-2", "--catalog", mine, "--set",
                          "limits.providers=[lab]"})
                         .json()["plans"];
  CHECK(plans[0]["scenario"]["cluster"]["machine"]["name"] == "b-fast");
}

TEST_CASE("advice with nothing to offer says no, and shows what came nearest") {
  const Outcome late = run(
      {"advise", "--model", "gpt-2", "--tokens", "1T", "--deadline", "1h", "--max-devices", "2"});
  CHECK(late.status == 1);
  CHECK(contains(late.out, "Nothing meets the deadline"));
  const Outcome big = run({"advise", "--model", "llama-3-405b", "--max-devices", "1", "--set",
                           "limits.kinds=[gpu]", "--json"});
  CHECK(big.status == 1);
  CHECK(big.json()["plans"].empty());
  CHECK(big.json()["cheapest"].is_null());
  CHECK(big.json()["near_misses"][0]["fits"] == false);
}

TEST_CASE("a batch answers line by line, and goes on after a bad one") {
  const Scratch scratch;
  const Outcome outcome =
      run({"simulate", "--batch",
           scratch.write("jobs.jsonl",
                         R"({"workload": {"model": "alexnet"}, "cluster": {"machine": "dgx-2"}}
{"workload": {"model": "alexnet"}, "cluster": {"machine": "dgx-3"}}
{"collective": {"op": "all_reduce", "bytes": 1024}, "cluster": {"machine": "dgx-2"}}
{"workload": {"model": "alexnet", "software": {"expandable_segments": true}}, "cluster": {"machine": "dgx-2"}, "id": "a", "suite": "b", "measured": {"step_time": 9}}
)")});
  CHECK(outcome.status == 2);
  const auto lines = lines_of(outcome.out);
  REQUIRE(lines.size() == 4);
  CHECK(contains(Json::parse(lines[1])["error"].get<std::string>(), "jobs.jsonl:2:"));
  CHECK(Json::parse(lines[2])["time"] > 0);
  CHECK(lines[0] == lines[3]);
}

TEST_CASE("a batch takes every published run" * doctest::test_suite("shared")) {
  const auto folder = shared("studies");
  if (!folder) return;
  for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
    if (entry.path().extension() != ".jsonl") continue;
    const Outcome outcome = run({"simulate", "--batch", entry.path()});
    CHECK_MESSAGE(outcome.status == 0, entry.path().string());
    CHECK(lines_of(outcome.out).size() == lines_of(file(entry.path())).size());
  }
}

TEST_CASE("a user's catalog adds hardware and changes prices, and results stand without it") {
  const Scratch scratch;
  const std::string mine = scratch.write("catalog/mine.yaml", R"(
accelerators: [{name: fast, base: h100-sxm, flops: {bf16: 2 PFLOP/s}}]
machines:
  - {name: box, accelerator: fast, devices: 2, price_per_hour: 10}
  - {name: dgx-2, price_per_hour: 7}
)");
  const auto on = [&](const char* machine) {
    return run({"simulate", "--json", "--catalog", scratch.path("catalog"), "--set",
                "workload.model=gpt-2", "--set", fmt::format("cluster.machine={}", machine)})
        .json();
  };
  CHECK(on("dgx-2")["price_per_hour"].get<double>() == near(7));
  const Json box = on("box");
  CHECK(box["accelerator"] == "fast");
  CHECK(step(box["scenario"].dump()) == box["step_time"].get<double>());
  CHECK(contains(run({"catalog", "machines", "--catalog", mine}).out, "box"));
}

TEST_CASE("the catalog has every accelerator, machine and slice of the facts, each with a source") {
  const Json all = run({"catalog", "--json"}).json();
  CHECK(all["accelerators"].size() == 48);
  CHECK(all["machines"].size() == 246);
  CHECK(all["tpu_slices"].size() == 117);
  for (const char* section : {"accelerators", "machines", "tpu_slices", "models"}) {
    for (const Json& entry : all[section]) {
      CHECK_FALSE(entry["source"].empty());
      CHECK(entry.contains("price_per_hour") == entry.contains("price_date"));
    }
  }
}

TEST_CASE("bad usage ends with status 2") {
  for (const auto& arguments : std::vector<std::vector<std::string>>{{},
                                                                     {"advize"},
                                                                     {"advise"},
                                                                     {"advise", "--top", "0"},
                                                                     {"catalog", "boats"},
                                                                     {"model", "nothing"}}) {
    CHECK(run(arguments).status == 2);
  }
  CHECK(contains(run({"advise", "--help"}).out, "Example"));
}

}  // namespace rehearse::testing
