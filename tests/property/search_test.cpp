#include <fmt/format.h>

#include "tests/support/for_all.hpp"
#include "tests/support/random_scenario.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/report/advice_report.hpp"

namespace rehearse::testing {
namespace {

/// Infinite where nothing fits, or the pins allow no strategy.
double fastest_step(const std::string& yaml, const Settings& pins = {}) {
  const Host host = local_host(1);
  try {
    const auto plan =
        chosen_plan(scenario(yaml, pins), {.objective = Objective::time, .eligible = kAnyStrategy},
                    {catalog(), shipped(), host});
    // A pin may go beyond the framework, which the search never does.
    if (plan && Support::for_search(plan->job).supports(plan->job)) return plan->step_time.count();
  } catch (const InputError&) {
    if (pins.empty()) throw;
  }
  return std::numeric_limits<double>::infinity();
}

const Settings kSearchedPins{
    "strategy={tensor: 2}",
    "strategy={pipeline: 2}",
    "strategy={context: 2}",
    "strategy={micro_batch: 2}",
    "strategy={sharding: optimizer}",
    "strategy={sharding: gradients}",
    "strategy={sharding: full}",
    "strategy={recompute: selective}",
    "strategy={recompute: full}",
    "strategy={recompute_layers: 2}",
    "strategy={offload: [optimizer]}",
    "strategy={offload: [activations]}",
    "strategy={offload: [optimizer, activations]}",
    "strategy={offload: [optimizer, parameters]}",
    "strategy={offload: [optimizer, parameters, activations]}",
    "strategy={sharding: optimizer, recompute: selective, offload: [activations]}"};

}  // namespace

TEST_CASE("the search gives the exhaustive answer, on any number of threads") {
  for_all(random_question, 200, [](const std::string& yaml) {
    const SearchOptions pruned{all_of<Objective>()[yaml.size() % 3], 1 + yaml.size() / 3 % 3};
    Json answer;
    try {
      answer = advice_json(advise(yaml, {}, pruned, 1));
    } catch (const InputError&) {
      RC_DISCARD("no strategy is legal");
    }
    RC_ASSERT(Json::diff(answer, advice_json(advise(yaml, {}, pruned, 3))).dump() == "[]");
    Json exhaustive = advice_json(advise(yaml, {}, {pruned.objective, pruned.top, true}));
    answer.erase("search");
    exhaustive.erase("search");
    RC_ASSERT(Json::diff(answer, exhaustive).dump() == "[]");
  });
}

TEST_CASE("on pools and sites, the search gives the exhaustive answer") {
  const Host host = local_host(2);
  for_all(random_owners_question, 40, [&](const std::string& yaml) {
    const auto best = [&](bool exhaustive) {
      const auto plan =
          chosen_plan(scenario(yaml), {.exhaustive = exhaustive, .parts = Parts::useful},
                      {catalog(), shipped(), host});
      return plan ? write_scenario(plan->job).dump() : "";
    };
    RC_ASSERT(best(false) == best(true));
  });
}

TEST_CASE(
    "for tasks that generate, the search gives the exhaustive answer, which simulates alike") {
  for_all(random_generating_question, 40, [](const std::string& yaml) {
    Json answer = advice_json(advise(yaml, {}, {Objective::value, 2}));
    Json exhaustive = advice_json(advise(yaml, {}, {Objective::value, 2, true}));
    answer.erase("search");
    exhaustive.erase("search");
    RC_ASSERT(Json::diff(answer, exhaustive).dump() == "[]");
    for (const Json& plan : answer["plans"]) {
      RC_ASSERT(step(plan["scenario"].dump()) == plan["step_time"].get<double>());
      double sum = 0;
      for (const Json& part : plan["breakdown"]) sum += part.get<double>();
      RC_ASSERT(std::abs(sum / plan["step_time"].get<double>() - 1) < 1e-9);
    }
  });
}

TEST_CASE("with measured runs that are faster, slower or out of memory, the search stays exact") {
  const Host host = local_host(2);
  for_all(random_question, 60, [&](const std::string& yaml) {
    std::vector<Result> plans;
    try {
      plans = advise(yaml, {}, {Objective::time, 4}).plans;
    } catch (const InputError&) {
      RC_DISCARD("no strategy is legal");
    }
    RC_PRE(!plans.empty());
    std::vector<MeasuredRun> runs(plans.size());
    RunList list;
    for (std::size_t place = 0; place < plans.size(); ++place) {
      const double factor = std::array{1.4, 0.6, 1.0, 0.0}[(yaml.size() + place) % 4];
      runs[place].scenario = scenario(write_scenario(plans[place].job).dump());
      runs[place].scenario.measured.fits = factor > 0;
      if (factor > 0) runs[place].scenario.measured.time = plans[place].step_time * factor;
      list.push_back(&runs[place]);
    }
    const Coefficients measured = with_runs(list, shipped(), host);
    const auto best = [&](bool exhaustive) {
      const auto plan = chosen_plan(scenario(yaml), {Objective::time, 1, exhaustive},
                                    {catalog(), measured, host});
      return plan ? write_scenario(plan->job).dump() : "";
    };
    RC_ASSERT(best(false) == best(true));
    for (const MeasuredRun& run : runs) {
      const Result again = predict_training(run.scenario, measured);
      RC_ASSERT(again.memory.fits() == run.measured().fits);
      RC_ASSERT(!run.measured().time ||
                std::abs(again.step_time / *run.measured().time - 1) < 1e-9);
    }
  });
}

TEST_CASE("with little memory and a pinned key, the search still gives the exhaustive answer") {
  const Host host = local_host(2);
  for_all(random_tight_question, 6, [&](const std::string& yaml) {
    for (const char* pin :
         {"offload: [activations]", "offload: [optimizer]", "sharding: optimizer"}) {
      const Scenario question =
          scenario(yaml, {fmt::format("strategy={{context: 1, micro_batch: 1, {}}}", pin)});
      const auto best = [&](bool exhaustive) {
        try {
          const auto plan =
              chosen_plan(question, {.exhaustive = exhaustive, .eligible = kAnyStrategy},
                          {catalog(), shipped(), host});
          return plan ? plan->step_time.count() : 0;
        } catch (const InputError&) {
          return -1.0;
        }
      };
      RC_LOG() << pin << '\n';
      RC_ASSERT(best(false) == best(true));
    }
  });
}

TEST_CASE("no pinned key beats the search") {
  for_all(random_tight_question, 12, [](const std::string& yaml) {
    const double free = fastest_step(yaml);
    for (const std::string& pin : kSearchedPins) {
      RC_LOG() << pin << '\n';
      RC_ASSERT(free <= fastest_step(yaml, {pin}) * (1 + 1e-9));
    }
  });
}

TEST_CASE("no pinned key beats the search on slow links with little memory") {
  for (const char* cluster : {"{machine: g2-standard-48}", "{machine: dgx-1-v100, nodes: 4}"}) {
    const std::string yaml = fmt::format(
        "{{workload: {{model: llama-3-8b, seq_len: 8192, global_batch: 256}}, cluster: {}}}",
        cluster);
    const double free = fastest_step(yaml);
    REQUIRE(std::isfinite(free));
    for (const std::string& pin : kSearchedPins)
      CHECK_MESSAGE(free <= fastest_step(yaml, {pin}) * (1 + 1e-9), cluster, pin);
  }
}

TEST_CASE("a search that is out of time has a plan, and the true best lies within its gap") {
  int cut_short = 0;
  for (const auto make : {random_question, random_tight_question}) {
    for_all(make, 10, [&](const std::string& yaml) {
      const Host host = local_host(2);
      const Context context{catalog(), shipped(), host};
      const Scenario question = scenario(yaml);
      const Objective objective = all_of<Objective>()[yaml.size() % 3];
      const SearchResult whole = search(question, {objective}, context);
      Host impatient = host;
      impatient.time_limit = std::make_shared<TimeLimit>();
      const SearchResult hurried = search(question, {objective}, {catalog(), shipped(), impatient});
      RC_ASSERT(hurried.plans.empty() == whole.plans.empty());
      if (whole.plans.empty()) return;
      cut_short += hurried.counts.complete ? 0 : 1;
      const auto measure = [&](const SearchResult& its) {
        return measure_of(
            question.cluster && objective == Objective::value ? Objective::time : objective,
            its.plans.front()->time, its.plans.front()->cost());
      };
      RC_ASSERT(measure(hurried) <= measure(whole) * (1 + hurried.gap) * (1 + 1e-9));
    });
  }
  CHECK(cut_short >= 5);
}

}  // namespace rehearse::testing
