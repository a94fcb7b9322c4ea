#include <boost/algorithm/string/replace.hpp>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

Outcome learn_with(const std::string& from, const std::string& to) {
  const Scratch scratch;
  const std::string lesson = file("configs/examples/lessons/one-or-two.yaml");
  REQUIRE(contains(lesson, from));
  return run({"learn", scratch.write("mine.yaml", boost::replace_first_copy(lesson, from, to))});
}

}  // namespace

TEST_CASE("a teacher's lesson runs, with its figures and its flip") {
  const std::string path = "configs/examples/lessons/one-or-two.yaml";
  const Json lesson = run({"learn", path, "--json"}).json();
  CHECK(contains(lesson["question"].get<std::string>(), "bert-large takes too long on 8 GPUs"));
  CHECK(lesson["options"][1]["label"] == "two machines, with 16 GPUs");
  CHECK(lesson["winner"] == "one");
  CHECK(contains(run({"learn", path}).out, "rehearse learn " + path));
  CHECK(run({"learn", path, "--json", "--set", lesson["flip"]}).json()["flipped"] == true);
  CHECK(contains(learn_with("answer: one", "answer: ONE").out, "More GPUs help"));
  CHECK(contains(learn_with("What is faster?", "Is {a set} of {} faster? {").out, "{a set}"));
}

TEST_CASE("a fault in a lesson is named at its line") {
  for (const auto& [from, to, error] : std::vector<std::array<std::string, 3>>{
           {"{model}", "{modle}", "3:11: error: unknown placeholder `modle`"},
           {"answer: one", "answer: three", "10:9: error: unknown option `three`"},
           {"name: two", "name: one", "9:12: error: two options are named `one`"},
           {"  - {name: two", "# {name: two", "7:1: error: the lesson has 1 option"},
           {"nodes: 2}", "nodse: 2}", "9:77: error: unknown key `nodse`"},
           {"set: {cluster: {nodes: 2}}", "set: nodes=2", "9:66: error: `set` must be a map"},
           {"global_batch=32768", "global_batch",
            "13:7: error: `workload.global_batch` is not KEY=VALUE"},
           {"global_batch=32768", "global_bach=32768", "13:7: error: unknown key `global_bach`"},
           {"in a step}", "in a step, choices: [{label: Few}]}",
            "14:37: error: one choice has to leave the lesson as it is"},
           {"takeaway:", "take_away_:", "11:1: error: unknown key"}}) {
    const Outcome outcome = learn_with(from, to);
    CHECK(outcome.status == 2);
    CHECK_MESSAGE(contains(outcome.err, "mine.yaml:" + error), outcome.err);
  }
  CHECK(contains(run({"learn", "configs/examples/qlora.yaml"}).err,
                 "this is a scenario, not a lesson"));
}

TEST_CASE("a setting that the options overrule is not passed over in silence") {
  const Outcome some =
      run({"learn", "configs/examples/lessons/one-or-two.yaml", "--set", "cluster.nodes=4"});
  CHECK(contains(some.err, "`cluster.nodes` stays as it was in `two`"));
  const Outcome all = run({"learn", "pipeline-bubble", "--set", "strategy.micro_batch=2"});
  CHECK(all.status == 2);
  CHECK(contains(all.err, "every option sets `strategy.micro_batch` itself"));
}

TEST_CASE("a lesson whose answer loses is not taught") {
  const Outcome outcome = learn_with("answer: one", "answer: two");
  CHECK(contains(outcome.err, "warning: the lesson's `answer` is `two`"));
  CHECK_FALSE(contains(outcome.out, "More GPUs help"));
}

}  // namespace rehearse::testing
