#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tools/analysis/calibrate/shipped_fit.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse::testing {

namespace {

std::vector<MeasuredRun> runs_in(const std::string& name, const std::string& text) {
  std::vector<Diagnostic> warnings;
  return read_runs(
      std::make_shared<const Source>(Source{name, text}), catalog(),
      [](Node document) { return read_scenario(std::move(document), catalog()); }, warnings);
}

RunList pointers_to(const std::vector<MeasuredRun>& runs) {
  RunList list;
  for (const MeasuredRun& each : runs) list.push_back(&each);
  return list;
}

}  // namespace

TEST_CASE("accuracy on the shipped runs does not get worse") {
  const Json overall = run({"validate", "--json"}).json()["overall"];
  CHECK(overall["runs"] == 300);
  CHECK(overall["median_error"].get<double>() < 0.11);
  CHECK(overall["worst_family_error"].get<double>() < 0.21);
  CHECK(overall["called_too_large"].get<double>() < 0.05);
  CHECK(overall["regret"].get<double>() < 0.05);
  CHECK(overall["memory_error"].get<double>() < 0.1);
  CHECK(overall["in_range"].get<double>() > 0.75);
  CHECK(overall["in_range"].get<double>() < 0.92);
}

TEST_CASE("collectives and out-of-memory verdicts do not get worse" *
          doctest::test_suite("shared")) {
  const auto folder = shared("studies");
  if (!folder) return;
  const Json overall =
      run({"validate", "--json", *folder / "collectives.jsonl", *folder / "playbook.jsonl"})
          .json()["overall"];
  CHECK(overall["large_collective_error"].get<double>() < 0.15);
  CHECK(overall["small_collective_error"].get<double>() < 0.35);
  CHECK(overall["called_safe"].get<double>() < 0.1);
}

TEST_CASE("generation and reinforcement learning do not get worse" *
          doctest::test_suite("shared")) {
  const auto folder = shared("generation");
  if (!folder) return;
  CHECK(run({"validate", "--json", *folder / "batch"}).json()["overall"]["median_error"] < 0.25);
  CHECK(run({"validate", "--json", *folder / "rl"}).json()["overall"]["median_error"] < 0.25);
}

TEST_CASE("the runs of Korthikanti et al. are within 15% at the priors and with the fit") {
  const auto runs =
      runs_in("megatron-korthikanti", file("configs/runs/megatron-korthikanti.jsonl"));
  REQUIRE(runs.size() == 9);
  const Host host = local_host(2);
  for (const Comparison& row : compare_runs(pointers_to(runs), prior_coefficients(), host))
    CHECK(std::abs(*row.time_error()) < 0.15);
  for (const Comparison& row : compare_runs(pointers_to(runs), shipped(), host))
    CHECK(std::abs(*row.time_error()) < 0.15);
}

TEST_CASE("the figures of a report follow from its rows") {
  // Errors of +10%, -20% and +50%. The second run is ranked first, and is 25% slower than the best.
  std::string lines;
  for (const double time : {1.0, 1.25, 2.0}) {
    lines += fmt::format(
        R"({{"workload": {{"model": "alexnet"}}, "cluster": {{"machine": "dgx-2"}}, "sweep": "s", "measured": {{"step_time": {}}}}})"
        "\n",
        time);
  }
  const auto runs = runs_in("mine.jsonl", lines);
  const Accuracy found = assess({{runs.data(), Seconds{1.1}, {1.2, 1.2}, 1, Fit::safe, {}},
                                 {&runs[1], Seconds{1.0}, {1.2, 1.2}, 1, Fit::tight, {}},
                                 {&runs[2], Seconds{3.0}, {1.2, 1.2}, 1, Fit::too_big, {}}})
                             .overall;
  CHECK(*found.median == near(0.2));
  CHECK(*found.p90 == near(0.2 + 0.8 * 0.3));
  CHECK(*found.bias == near(0.1));
  CHECK(*found.regret == near(0.25));
  CHECK(*found.in_range == near(1.0 / 3));
  CHECK(*found.verdicts.called_too_large == near(1.0 / 3));
  CHECK(*found.verdicts.not_called_safe == near(2.0 / 3));
}

TEST_CASE("a family that is left out has no say in its own prediction") {
  const auto left_out_time = [](double measured) {
    std::vector<MeasuredRun> runs = runs_in(
        "a",
        R"({"workload": {"model": "gpt-2"}, "cluster": {"machine": "dgx-a100"}, "strategy": {"micro_batch": 8}, "measured": {"step_time": 0.6}})");
    runs.push_back(
        runs_in(
            "b",
            fmt::format(
                R"({{"workload": {{"model": "gpt-2"}}, "cluster": {{"tpu": "v4-8"}}, "strategy": {{"micro_batch": 8}}, "measured": {{"step_time": {}}}}})",
                measured))
            .front());
    const Host host = local_host(1);
    return fit_from_priors(pointers_to(runs), false, host).left_out.at(1).time.count();
  };
  CHECK(left_out_time(1) == near(left_out_time(5), 1e-9));
}

TEST_CASE("a coefficient that one study alone tells of stays at its prior") {
  const auto fitted_with = [](int studies) {
    std::vector<MeasuredRun> runs;
    runs.reserve(studies);
    for (int study = 0; study < studies; ++study) {
      runs.push_back(
          runs_in(
              std::to_string(study),
              R"({"workload": {"model": "gpt-2"}, "cluster": {"tpu": "v4-8"}, "strategy": {"micro_batch": 8}, "measured": {"step_time": 5}})")
              .front());
    }
    return fit_from_priors(pointers_to(runs), false, local_host(1)).profile.values;
  };
  CHECK_FALSE(fitted_with(1).contains("matmul.efficiency.tpu"));
  CHECK(fitted_with(2).contains("matmul.efficiency.tpu"));
}

TEST_CASE("ranges are wider where few runs resemble the job") {
  const std::string job =
      "{workload: {model: bert-large, global_batch: 2048}, cluster: {machine: a2-highgpu-8g, "
      "nodes: 2}}";
  const double usual = simulate(job).range.width();
  CHECK(usual > 1.05);
  CHECK(simulate(job, {"cluster.machine=n2-standard-128"}).range.width() > usual);
  CHECK(simulate(job, {"cluster.machine.accelerator=mi300x"}).range.width() > usual);
  CHECK(simulate(job, {"cluster.machine.accelerator={base: a100-40gb, name: mine}"}).range.width() >
        usual);
  CHECK(simulate(job, {"cluster.servers={}", "strategy.sync=reduction_server"}).range.width() >
        usual);
}

TEST_CASE("advice flags the plans that it cannot tell from the best") {
  const Json plans = run({"advise", "--json", "--model", "gpt-2", "--max-devices", "8", "--top",
                          "30", "--set", "limits.accelerators=[a100-80gb]", "--objective", "time"})
                         .json()["plans"];
  CHECK(plans[1]["tied_with_best"] == true);
  CHECK(plans.back()["tied_with_best"] == false);
  CHECK(plans[0]["step_time_range"][0] < plans[0]["step_time"]);
  CHECK(plans[0]["step_time_range"][1] > plans[0]["step_time"]);
}

}  // namespace rehearse::testing
