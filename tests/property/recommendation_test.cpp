#include <algorithm>
#include <random>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/for_all.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/random_scenario.hpp"
#include "tools/api/run.hpp"
#include "tools/report/response_report.hpp"

namespace rehearse::testing {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr int kSlowness = 10;
#else
constexpr int kSlowness = 1;
#endif

/// All that decides a prediction. The price is apart, since Vertex AI adds to it.
std::string plan_in(const Json& result) {
  Json cluster = result["scenario"]["cluster"];
  cluster.erase("platform");
  return Json{result["scenario"]["workload"], cluster, result["scenario"]["strategy"],
              result["step_time"]}
      .dump();
}

bool fits_a_screen(const std::string& text) {
  std::istringstream lines(text);
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    if (line.size() > 80) return false;
  }
  return count <= 30;
}

void check_exports(const std::string& question, const Json& plan, const Scratch& scratch) {
  for (const std::string target : plan["runs_with"]) {
    RC_LOG() << "to " << target;
    const Outcome outcome = run({"export", question, "--to", target, "--json"});
    RC_ASSERT(outcome.status == 0);
    const Json exported = outcome.json();
    RC_ASSERT(plan_in(exported["result"]) == plan_in(plan));
    // DeepSpeed's JSON has no place for the model.
    if (target == "deepspeed") continue;
    const Json back = run({"import", scratch.write("exported", exported["text"]), "--json"}).json();
    RC_ASSERT(run({"simulate", scratch.write("back.json", back.dump()), "--json"})
                  .json()["step_time"]
                  .dump() == plan["step_time"].dump());
  }
}

}  // namespace

TEST_CASE("the recommended plan is safe, exports unchanged, and is the same from every command") {
  const Scratch scratch;
  int asked = 0;
  int recommended = 0;
  for_all(random_users_question, 220 / kSlowness, [&](const std::string& yaml) {
    const std::string path = scratch.write("q.yaml", yaml);
    const Response response = rehearse::run(
        {AdviseRequest{{{path}}, Objective::value, 1, false, {"strategy.collective=auto"}}},
        local_host(2));
    RC_ASSERT(response.errors.empty());
    const Json advice = response_json(response);
    const Json& plan = advice["recommended"];
    ++asked;
    if (plan.is_null()) return;
    ++recommended;
    RC_LOG() << plan["scenario"].dump();
    RC_ASSERT(!plan["runs_with"].empty());
    if (plan["fit"] == "safe") {
      RC_ASSERT(plan["memory_capacity"].is_null() ||
                plan["memory_range"][1].get<double>() <= plan["memory_capacity"].get<double>());
    } else {
      for (const Json& other : advice["plans"])
        RC_ASSERT(other["fit"] != "safe" || other["runs_with"].empty());
    }
    check_exports(path, plan, scratch);
    RC_ASSERT(plan_in(run({"explain", path, "--json"}).json()) == plan_in(plan));
    RC_ASSERT(plan_in(run({"compare", path, path, "--no-flips", "--json"}).json()["options"][0]) ==
              plan_in(plan));
    const bool has_cluster = contains(yaml, "cluster");
    RC_ASSERT(
        plan_in(run({"simulate", has_cluster ? path : scratch.write("advice.json", advice.dump()),
                     "--json"})
                    .json()) == plan_in(plan));
    RC_ASSERT(plan_in(advice["rejected"][0]["plan"]) == plan_in(plan));
  });
  CHECK(recommended >= asked * 10 / 11);
}

TEST_CASE(
    "the recommendation fits a screen, needs its devices, and is that of every plan simulated") {
  const Scratch scratch;
  for_all(random_users_question, 30 / kSlowness, [&](const std::string& yaml) {
    const std::string path = scratch.write("q.yaml", yaml);
    RC_ASSERT(fits_a_screen(run({"advise", path}).out));
    const Json plan = run({"advise", path, "--json", "--threads", "1", "--objective", "time"})
                          .json()["recommended"];
    if (plan.is_null()) return;
    const auto devices = plan["devices"].get<Count>();
    if (contains(yaml, "cluster")) {
      if (devices <= 8)
        RC_ASSERT(plan_in(run({"advise", path, "--json", "--exhaustive"}).json()["recommended"]) ==
                  plan_in(plan));
      return;
    }
    if (devices == 1) return;
    const Json half = run({"advise", path, "--json", "--objective", "time", "--max-devices",
                           std::to_string(devices / 2)})
                          .json()["recommended"];
    const auto time_of = [](const Json& its) {
      return (its["whole_run"].is_null() ? its["step_time"] : its["whole_run"]["time"])
          .get<double>();
    };
    if (!half.is_null() && half["fit"] == plan["fit"] && half["price_per_hour"].is_number() &&
        half["accelerator"] == plan["accelerator"])
      RC_ASSERT(time_of(plan) <= 0.95 * time_of(half));
  });
}

}  // namespace rehearse::testing
