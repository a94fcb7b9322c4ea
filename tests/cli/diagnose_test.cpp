#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tests/support/traces.hpp"

namespace rehearse::testing {
namespace {

constexpr const char* kTracedJob =
    "{workload: {model: gpt-2, seq_len: 1024, global_batch: 32, precision: bf16}, cluster: "
    "{machine: {base: dgx-h100, devices: 2}}, strategy: {micro_batch: 16}}";

Json diagnosis_of(const std::vector<TracedRank>& ranks, const Settings& more = {}) {
  const Scratch scratch;
  for (const TracedRank& its : ranks)
    std::ignore = scratch.write(fmt::format("worker{}.json", its.rank), its.text());
  Settings words{"diagnose", "--json", scratch.path()};
  words.insert(words.end(), more.begin(), more.end());
  return run(words).json();
}

std::map<std::string, double> suspected_times(const Json& diagnosis) {
  std::map<std::string, double> times;
  for (const Json& its : diagnosis["suspects"]) times[its["cause"]] = its["time"];
  return times;
}

}  // namespace

TEST_CASE("a trace is summed up per step, and idle time goes to what the host was doing") {
  const Json found = diagnosis_of({{.loader = 30, .pause = 20, .allocator = 5, .all_reduce = 25}});
  // 55 idle + 40 + 25. The small kernel hides 10 of the all-reduce.
  CHECK(found["step_time"].get<double>() == near(0.120, 1e-6));
  CHECK(found["steps"] == 3);
  CHECK(found["predicted"].is_null());
  // From the first kernel to the last, two of the three steps idle.
  for (const auto& [key, time] : std::map<std::string, double>{{"busy", 65},
                                                               {"idle", 110.0 / 3},
                                                               {"matmul", 40},
                                                               {"other", 10},
                                                               {"communication", 25},
                                                               {"exposed_communication", 15}})
    CHECK(found["ranks"][0][key].get<double>() == near(time / 1e3, 1e-6));
  auto times = suspected_times(found);
  CHECK(times.size() == 4);
  for (const auto& [cause, time] :
       std::map<std::string, double>{{"input", 30}, {"host", 20}, {"network", 15}, {"memory", 5}})
    CHECK(times[cause] == near(time / 1e3, 1e-6));
  CHECK(found["suspects"][0]["cause"] == "input");
  CHECK(contains(found["suspects"][2]["evidence"].get<std::string>(), "1 rank was not traced"));
}

TEST_CASE("what the others wait for a late rank is not blamed on the network") {
  const Json found = diagnosis_of({{.all_reduce = 40}, {.rank = 1, .loader = 30}});
  REQUIRE(found["suspects"].size() == 1);
  const Json& late = found["suspects"][0];
  CHECK(late["cause"] == "straggler");
  CHECK(late["rank"] == 1);
  CHECK(late["time"].get<double>() == near(0.030, 1e-6));
  CHECK(contains(late["try"].get<std::string>(), "num_workers"));
  CHECK(diagnosis_of({{}, {.rank = 1}})["suspects"].empty());
}

TEST_CASE("one long pause is not taken for a slow host") {
  const Json found = diagnosis_of({{.steps = 4, .checkpoint = 1000}});
  CHECK(contains(found["suspects"][0]["evidence"].get<std::string>(), "typical one 50 ms"));
  CHECK(contains(found["suspects"][0]["try"].get<std::string>(), "checkpoint"));
}

TEST_CASE("idle time in a trace is never taken for slow kernels") {
  const Scratch scratch;
  const std::string job = scratch.write("job.yaml", kTracedJob);
  const auto predicted = [&](double loader) {
    return run({"simulate", "--json", job, "--measured", job, "--measured",
                scratch.write("rank0.json", TracedRank{.loader = loader}.text())})
        .json();
  };
  const Json idle = predicted(200);
  CHECK(idle["step_time"].get<double>() == near(0.250, 1e-6));
  CHECK(idle["breakdown"]["compute"].get<double>() ==
        near(predicted(10)["breakdown"]["compute"].get<double>(), 0.02));
  CHECK(idle["breakdown"]["host"].get<double>() > 0.19);
}

TEST_CASE("a cut, damaged or foreign file is refused, and compression changes nothing") {
  const Scratch scratch;
  const std::string text = TracedRank{.loader = 5}.text();
  const auto error_for = [&](const std::string& name, const std::string& content) {
    const Outcome outcome = run({"diagnose", scratch.write(name, content)});
    CHECK(outcome.status == 2);
    return outcome.err;
  };
  CHECK(contains(error_for("cut.json", text.substr(0, 2000)), "cut.json: the trace is cut short"));
  CHECK(contains(error_for("bad.json", "{\"traceEvents\": [\n{]}"), "line 2 is not the JSON"));
  CHECK(contains(error_for("deep.json", "{\"traceEvents\": " + std::string(100'000, '[')),
                 "not the JSON"));
  CHECK(
      contains(error_for("jax.json",
                         R"({"traceEvents": [{"ph": "X", "name": "fusion", "ts": 1, "dur": 1}]})"),
               "no kernel or operator"));
  const std::string plain = scratch.write("whole.json", text);
  REQUIRE(
      run_in_shell("gzip -k whole.json && head -c 300 whole.json.gz > cut.json.gz", scratch.path())
          .status == 0);
  CHECK(run({"diagnose", plain + ".gz"}).out == run({"diagnose", plain}).out);
  CHECK(contains(run({"diagnose", scratch.path("cut.json.gz")}).err, "cut short"));
  // The last eight bytes are the checksum and the length.
  REQUIRE(run_in_shell("{ head -c -8 whole.json.gz; printf 12345678; } > damaged.json.gz",
                       scratch.path())
              .status == 0);
  CHECK(contains(run({"diagnose", scratch.path("damaged.json.gz")}).err, "is damaged"));
  CHECK(contains(run({"diagnose", plain, "--scenario", scratch.write("job.yaml", kTracedJob),
                      "--set", "cluster.nodes=2", "--set", "strategy.micro_batch=8"})
                     .err,
                 "a job with 2 ranks, and this cluster has 4 devices"));
}

TEST_CASE("a step time alone names no culprit, and what cannot be one is left out") {
  const Scratch scratch;
  const std::string job = scratch.write("job.yaml", kTracedJob);
  const auto with_time = [&](const char* time, const char* devices) {
    return run({"diagnose", "--json", job, "--step-time", time, "--set", devices}).json();
  };
  const Json slow = with_time("1", "cluster.machine.devices=2");
  CHECK(slow["suspects"][0]["cause"] == "unknown");
  CHECK(suspected_times(slow)["network"] == near(1 - slow["predicted"]["step_time"].get<double>()));
  CHECK_FALSE(suspected_times(with_time("1", "cluster.machine.devices=1")).contains("network"));
  CHECK_FALSE(suspected_times(with_time("1ms", "cluster.machine.devices=2")).contains("unknown"));
  CHECK(contains(run({"diagnose", job}).err, "nothing `measured`"));
  CHECK(contains(run({"explain", job, "--set", "measured.step_time=1"}).out, "Not explained"));
}

TEST_CASE("a log of an unknown job still gives its step time") {
  const Json found = run({"diagnose", "--json", "tests/frozen/logs/megatron.log"}).json();
  const Json known = run({"diagnose", "--json", "tests/frozen/logs/megatron.log", "--set",
                          "cluster.machine=dgx-h100"})
                         .json();
  CHECK(found["predicted"].is_null());
  CHECK(found["step_time"] == known["step_time"]);
  CHECK(known["predicted"]["scenario"]["workload"]["software"]["framework"] == "megatron");
}

TEST_CASE("the page has the traced and the predicted timeline") {
  const Scratch scratch;
  std::ignore = diagnosis_of({{}}, {"--scenario", scratch.write("job.yaml", kTracedJob), "--html",
                                    scratch.path("why.html")});
  for (const char* title : {"One step, as it was traced", "One step, as it is predicted"})
    CHECK(contains(file(scratch.path("why.html")), title));
}

TEST_CASE("real traces give the figures that come with them" * doctest::test_suite("shared")) {
  const auto folder = shared("traces");
  if (!folder) return;
  for (const auto& [job, cause] :
       std::map<std::string, std::string>{{"nanogpt-8xh100", "straggler"},
                                          {"recommender-16xa100", "host"},
                                          {"resnet-2xa100", "host"},
                                          {"resnet-8xmi300x", "network"}}) {
    const std::string& name = job;
    INFO(name);
    const Json found = run({"diagnose", "--json", *folder / job}).json();
    const Json all = Json::parse(file(*folder / job / "expected.json"));
    CHECK(found["suspects"][0]["cause"] == cause);
    CHECK(found["ranks"].size() == all.size());
    for (const Json& rank : found["ranks"]) {
      const Json& expected = all[fmt::format("rank{}.json.gz", rank["rank"].get<int>())];
      const double step = expected["gpu_step_ms"];
      CHECK(rank["steps"] == expected["steps"]);
      CHECK(1e3 * rank["step_time"].get<double>() == near(step, 0.005));
      for (const std::string key : {"busy", "idle", "matmul", "attention", "other", "communication",
                                    "exposed_communication"})
        CHECK(std::abs(1e3 * rank[key].get<double>() - expected[key + "_ms"].get<double>()) <
              0.02 * step);
    }
  }
  const auto cases = *shared("users/cases/diagnose");
  CHECK(contains(run({"diagnose", cases / "slow-job.yaml", cases / "slow-job.sh"}).out,
                 "`--num-workers 0`"));
}

}  // namespace rehearse::testing
