// What holds of every answer of `advise`.
#include <cmath>
#include <random>
#include <sstream>

#include <boost/algorithm/string.hpp>
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/for_all.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/random_scenario.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse::testing {
namespace {

constexpr int kQuestions = 200;

/// Choices that follow from the question, so that a failure can be repeated.
struct Chooser {
  explicit Chooser(const std::string& yaml) : engine(std::hash<std::string>()(yaml)) {}
  template <class Value>
  Value operator()(std::initializer_list<Value> values) {
    return std::data(values)[engine() % values.size()];
  }
  Objective objective() { return (*this)({Objective::value, Objective::time, Objective::cost}); }

  std::mt19937_64 engine;
};

std::optional<Result> advised(const std::string& yaml, const Settings& settings,
                              Objective objective) {
  const Host host = local_host(2);
  return chosen_plan(scenario(yaml, settings), {objective}, {catalog(), shipped(), host});
}

/// Up to what `b`, if it is the more complex, is marked down by: at most 10% and 5%, and 1.5% a
/// point.
bool is_no_worse(const Result& a, const Result& b, Objective objective, bool has_cluster) {
  const double slack = 1.14 + 0.015 * complexity_of(b.job.strategy);
  const double time = a.time_in_all() / b.time_in_all() / slack;
  if (objective == Objective::time || has_cluster) return time <= 1;
  const double cost = *a.cost_in_all() / *b.cost_in_all() / slack;
  return cost * std::pow(time, objective == Objective::value ? 0.32 : 0.01) <= 1;
}

/// `time` and `cost` pass over a plan that another beats in both. A pin can rule that other one
/// out.
bool was_beaten(const Result& plan, const std::string& yaml, Objective objective) {
  if (objective == Objective::value || contains(yaml, "cluster")) return false;
  return std::ranges::any_of(advise(yaml, {}, {objective, 1}).frontier, [&](const Result& its) {
    return is_no_worse(its, plan, Objective::time, false) &&
           is_no_worse(its, plan, Objective::cost, false) &&
           write_scenario(its.job) != write_scenario(plan.job);
  });
}

Settings with(Settings words, const std::string& change) {
  Settings settings;
  boost::split(settings, change, boost::is_space());
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  return words;
}

/// The question with a budget or a deadline near what its answer needs, or both, or neither.
Settings question_with_limits(const std::string& yaml, const Scratch& scratch) {
  Chooser choose(yaml);
  const Objective objective = choose.objective();
  Settings words{"advise", scratch.write("q.yaml", yaml), "--objective",
                 std::string(name_of(objective))};
  const std::optional<Result> free = advised(yaml, {}, objective);
  if (const double factor = choose({0.0, 0.0, 0.3, 0.9, 1.2}); free && factor > 0)
    words.insert(words.end(), {"--budget", std::to_string(free->whole_cost()->count() * factor)});
  if (const double factor = choose({0.0, 0.0, 0.3, 0.9, 1.2}); free && factor > 0)
    words.insert(words.end(),
                 {"--deadline", std::to_string(free->time_in_all().count() * factor) + "s"});
  return words;
}

Json json_from(Settings words) {
  words.emplace_back("--json");
  const Outcome outcome = run(words);
  RC_ASSERT(outcome.err == "");
  return outcome.json();
}

void check_cause(const Json& advice, const Settings& words) {
  const auto has_plan = [&](const std::string& change) {
    return run(with(words, change)).status == 0;
  };
  const std::string cause = advice["no_plan"]["cause"];
  const std::string no_limits = "limits.budget=null limits.deadline=null";
  RC_ASSERT(has_plan(no_limits) == (cause == "budget" || cause == "deadline" || cause == "limits"));
  if (cause == "budget")
    RC_ASSERT(!has_plan(contains(boost::join(words, " "), "--deadline") ? "limits.deadline=365d"
                                                                        : "limits.deadline=null"));
  if (cause == "deadline") RC_ASSERT(!has_plan("limits.budget=null"));
  if (cause == "memory") RC_ASSERT(advice["near_misses"][0]["fits"] == false);
}

void check_screen(const Json& advice, const std::string& text) {
  const auto shows = [&](const std::string& label, const std::vector<std::string>& figures) {
    const std::size_t start = text.find("\n" + label);
    RC_ASSERT(start != std::string::npos);
    const std::string line = text.substr(start, text.find('\n', start + 1) - start);
    for (const std::string& figure : figures) {
      RC_LOG() << line << ": " << figure;
      RC_ASSERT(contains(line, figure));
    }
  };
  const auto time_of = [](const Json& plan) {
    return time_text(Seconds{plan["whole_run"]["time"].get<double>()}, 2);
  };
  const auto cost_of = [](const Json& plan) {
    return money_text(Dollars{plan["whole_run"]["cost"].get<double>()}, 2);
  };
  const Json& plan = advice["recommended"];
  RC_ASSERT(advice["plans"][0] == plan);
  shows("Recommended", {plan["devices"].dump() + " x"});
  shows("  Time", {time_of(plan)});
  shows("  Cost", {cost_of(plan), money_text(Dollars{plan["price_per_hour"].get<double>()})});
  shows("  Memory", {number_text(plan["memory_shown"].get<double>())});
  for (const auto& [merit, label] :
       {std::pair{"fastest", "Fastest"}, {"cheapest", "Cheapest"}, {"best_value", "Best value"}}) {
    Json row = plan;
    for (const Json& its : advice["alternatives"]) {
      if (its["merit"] == merit) row = its["plan"];
    }
    RC_ASSERT(contains(text, fmt::format("\n{} ", label)) == (row != plan));
    if (row != plan)
      shows(label, {row["devices"].dump() + " x", time_of(row),
                    row["price_per_hour"].is_null() ? "-" : cost_of(row)});
    if (advice.value(merit, Json()).is_object() && !contains(text, "No reducers"))
      RC_ASSERT(advice[merit]["scenario"] == row["scenario"]);
  }
  for (const Json& its : advice["frontier"])
    RC_ASSERT(its["whole_run"]["cost"] >= advice["cheapest"]["whole_run"]["cost"]);
}

}  // namespace

TEST_CASE("a looser budget, deadline or device limit never gives a worse plan") {
  for_all(random_everyday_question, kQuestions, [](const std::string& yaml) {
    Chooser choose(yaml);
    const Objective objective = choose.objective();
    const bool has_cluster = contains(yaml, "cluster");
    const std::optional<Result> free = advised(yaml, {}, objective);
    if (!free) return;
    const std::string key = choose({"budget", "deadline", "max_devices"});
    std::optional<Result> tighter;
    for (const double factor : {0.5, 0.95, 1.0001, 2.0}) {
      const std::string value =
          key == "budget" ? std::to_string(free->whole_cost()->count() * factor)
          : key == "deadline"
              ? std::to_string(free->time_in_all().count() * factor) + " s"
              : std::to_string(std::max<Count>(1, device_count(*free->job.cluster) * factor));
      const std::optional<Result> plan =
          advised(yaml, {fmt::format("limits.{}={}", key, value)}, objective);
      RC_LOG() << name_of(objective) << ' ' << key << ' ' << value << '\n';
      RC_ASSERT(plan || !tighter);
      // By time, devices that save less than a tenth are left out unless a deadline needs them.
      const bool is_hurried = objective == Objective::time && key == "deadline" && !has_cluster;
      if (tighter && tighter->memory.fit() == plan->memory.fit() &&
          tighter->runs_with.front() != "slurm" && !is_hurried)
        RC_ASSERT(is_no_worse(*plan, *tighter, objective, has_cluster));
      tighter = plan;
    }
  });
}

TEST_CASE("faster hardware never gives a worse plan, and pinning a chosen value changes nothing") {
  for_all(random_everyday_question, kQuestions, [](const std::string& yaml) {
    Chooser choose(yaml);
    const Objective objective = choose.objective();
    const std::optional<Result> plan = advised(yaml, {}, objective);
    if (!plan) return;
    const Json chosen = write_scenario(plan->job);
    const std::string batch =
        fmt::format("workload.global_batch={}", plan->job.workload->global_batch);
    for (const char* key :
         {choose({"/workload/software/framework", "/workload/precision", "/cluster"}),
          choose({"/strategy/micro_batch", "/strategy/data", "/strategy/sharding",
                  "/strategy/recompute", "/strategy/tensor", "/strategy/pipeline",
                  "/strategy/offload", "/strategy/sync"})}) {
      const std::string pin = boost::replace_all_copy(std::string(key + 1), "/", ".") + "=" +
                              chosen[Json::json_pointer(key)].dump();
      RC_LOG() << pin << '\n';
      const std::optional<Result> pinned = advised(yaml, {pin}, objective);
      RC_ASSERT(pinned.has_value());
      const std::string difference = Json::diff(chosen, write_scenario(pinned->job)).dump();
      RC_LOG() << difference << '\n';
      RC_ASSERT(difference == "[]" || was_beaten(*pinned, yaml, objective));
    }
    const Machine& machine = plan->job.cluster->pools.front().machine;
    if (plan->job.cluster->torus) return;
    const std::string faster = choose(
        {fmt::format("accelerator.memory_bandwidth={} B/s",
                     2 * machine.accelerator->memory_bandwidth.count()),
         fmt::format("accelerator.host_bandwidth={} B/s",
                     2 * machine.accelerator->host_bandwidth.count()),
         fmt::format("interconnect.bandwidth={} B/s", 2 * machine.interconnect.bandwidth.count())});
    const std::optional<Result> better = advised(
        yaml,
        {batch, "limits=null", "cluster=" + chosen["cluster"].dump(), "cluster.machine." + faster},
        Objective::time);
    RC_LOG() << faster;
    RC_ASSERT(is_no_worse(better.value(), *plan, Objective::time, true));
  });
}

TEST_CASE("the status, the reason, the screen and each offered change agree with the JSON") {
  const Scratch scratch;
  int without_plan = 0;
  int changes = 0;
  for_all(random_everyday_question, kQuestions, [&](const std::string& yaml) {
    const Settings words = question_with_limits(yaml, scratch);
    RC_LOG() << boost::join(words, " ") << '\n';
    const Outcome screen = run(words);
    const Json advice = json_from(words);
    RC_ASSERT(screen.status == (advice["recommended"].is_null() ? 1 : 0));
    RC_ASSERT(contains(screen.out, "\nNo plan ") == (screen.status == 1));
    RC_ASSERT(advice["no_plan"].is_object() == (screen.status == 1));
    without_plan += screen.status;
    if (screen.status == 0)
      check_screen(advice, screen.out);
    else
      check_cause(advice, words);
    for (const char* list : {"remedies", "safe_if", "also_try"}) {
      for (const Json& offered : advice[list]) {
        RC_LOG() << offered["change"] << '\n';
        const Json then = json_from(with(words, offered["change"]))["recommended"];
        RC_ASSERT(then["scenario"].dump() == offered["result"]["scenario"].dump());
        RC_ASSERT(then["whole_run"].dump() == offered["result"]["whole_run"].dump());
        ++changes;
      }
    }
  });
  CHECK(without_plan > kQuestions / 10);
  CHECK(changes > kQuestions / 2);
}

TEST_CASE("each change that simulate and explain offer gives the step that was promised") {
  const Scratch scratch;
  int changes = 0;
  for_all(random_everyday_question, 2 * kQuestions, [&](const std::string& yaml) {
    if (!contains(yaml, "cluster")) return;
    Chooser choose(yaml);
    const std::string strategy = choose({"", "strategy: {}", "strategy: {micro_batch: 2}",
                                         "strategy: {pipeline: 2, micro_batch: 1}",
                                         "strategy: {sharding: full, recompute: full}"});
    const Settings words{"simulate", scratch.write("q.yaml", yaml + strategy)};
    const Outcome explained = run({"explain", words[1], "--json"});
    if (explained.status > 1) return;
    const Json answer = explained.json();
    const auto check = [&](const Json& change, double step_time) {
      RC_LOG() << strategy << ' ' << change << '\n';
      const Json then = json_from(with(words, change));
      RC_ASSERT(then["fits"] == true);
      const double more_work = then["scenario"]["workload"]["global_batch"].get<double>() /
                               answer["scenario"]["workload"]["global_batch"].get<double>();
      const double its = then["step_time"].get<double>();
      RC_ASSERT(std::min(std::abs(its / step_time - 1), std::abs(its / more_work / step_time - 1)) <
                1e-9);
      ++changes;
    };
    for (const Json& its : answer["remedies"]) check(its["change"], its["result"]["step_time"]);
    for (const Json& its : answer["would_help"]) {
      if (its["resource"].is_null())
        check(its["change"], answer["step_time"].get<double>() * (1 - its["gain"].get<double>()));
    }
  });
  CHECK(changes > kQuestions);
}

}  // namespace rehearse::testing
