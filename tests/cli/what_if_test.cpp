#include <numeric>
#include <regex>
#include <sstream>

#include "tests/support/checks.hpp"
#include "tools/analysis/learn/lesson.hpp"
#include "tools/cli/cli.hpp"

namespace rehearse::testing {

namespace {

constexpr const char* kHealthy =
    "{workload: {model: gpt-2-xl, seq_len: 1024, global_batch: 512, software: {framework: "
    "pytorch}}, cluster: {machine: dgx-a100, nodes: 4}, strategy: {tensor: 1, pipeline: 1, "
    "context: 1, sharding: none, micro_batch: 4}}";

struct Planted {
  std::string limit;
  std::string words;
  Settings healthy;
  /// Under a variant, and so as YAML.
  std::string key;
  std::string value;
};

Outcome run_on(const std::string& command, const std::string& path, const Settings& settings,
               const std::vector<std::string>& flags = {"--json"}) {
  std::vector<std::string> words{command, path};
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  words.insert(words.end(), flags.begin(), flags.end());
  return run(words);
}

double sum_of(const Json& map) {
  return std::accumulate(map.begin(), map.end(), 0.0,
                         [](double sum, const Json& value) { return sum + value.get<double>(); });
}

}  // namespace

TEST_CASE("explain and compare name a cause that was planted") {
  const Scratch scratch;
  const Settings reducers{"strategy.sync=reduction_server",
                          "cluster.servers={machine: dgx-a100, nodes: 4}"};
  const Settings input{
      "workload.input={bytes_per_sample: 10 MB, cpu_per_sample: 1 ms, storage_bandwidth: 99 GB/s}"};
  for (const Planted& planted : std::vector<Planted>{
           {"nic", "NICs of 80 Gbit/s", {}, "cluster.machine.nics.bandwidth", "10 Gbit/s"},
           {"servers", "too few servers", reducers, "cluster.servers",
            "{machine: n1-highcpu-16, nodes: 4}"},
           {"micro_batches",
            "too few micro-batches",
            {"strategy={pipeline: 8, tensor: 1, context: 1, schedule: 1f1b, micro_batch: 1, "
             "recompute: none}"},
            "strategy.micro_batch",
            "16"},
           {"straggler",
            "node 2, device 3",
            {},
            "cluster.faults",
            "[{node: 2, device: 3, compute_factor: 0.5}]"},
           {"degraded_link", "node 1", {}, "cluster.faults", "[{node: 1, bandwidth_factor: 0.02}]"},
           {"storage", "starves", input, "workload.input.storage_bandwidth", "1 GB/s"},
           {"host_cores", "starves", input, "workload.input.cpu_per_sample", "4 s"}}) {
    INFO(planted.limit);
    const std::string path = scratch.write("job.yaml", kHealthy);
    Settings sick = planted.healthy;
    CHECK(run_on("explain", path, sick).json()["bottleneck"]["cause"] == "compute");
    sick.push_back(planted.key + "=" + planted.value);
    CHECK(run_on("explain", path, sick).json()["bottleneck"]["limit"] == planted.limit);

    const std::string what_if =
        scratch.write("what-if.yaml", "{base: job.yaml, variants: {sick: {" + planted.key + ": " +
                                          planted.value + "}, well: {}}}");
    const Json compared =
        run_on("compare", what_if, planted.healthy, {"--json", "--no-flips"}).json();
    CHECK(compared["winner"] == "well");
    CHECK(compared["bottleneck"]["limit"] == planted.limit);
    CHECK(contains(compared["bottleneck"]["reason"].get<std::string>(), planted.words));
    CHECK(sum_of(compared["because"]) == near(compared["options"][0]["step_time"].get<double>() -
                                              compared["options"][1]["step_time"].get<double>()));
  }
}

TEST_CASE("the verdict is the winner's on one side of each flip point, and not on the other") {
  const std::string path = "configs/examples/what-if/sync.yaml";
  const Json flips = run_on("compare", path, {}).json()["flips"];
  REQUIRE(flips.size() >= 2);
  for (const Json& flip : flips) {
    const auto lead_at = [&](const char* side) {
      const Json options =
          run_on("compare", path,
                 {flip["key"].get<std::string>() + "=" + flip[side].get<std::string>(),
                  "strategy={tensor: 1, pipeline: 1}"},
                 {"--json", "--no-flips"})
              .json()["options"];
      return options[0]["step_time"].get<double>() / options[1]["step_time"].get<double>();
    };
    CHECK(lead_at("holds") > 1);
    // Where no other option wins, the two come within 1% of each other.
    CHECK(lead_at("flips") <= (flip["to"].is_null() ? 1.01 : 1));
  }
  // With ideal links, reducers of 32 Gbit/s lose to a ring of 8 nodes at 100 Gbit/s below
  // 8 * 100 / 32 / 1.75 = 14.3 of them. Collisions in the ring lower that by a fifth or so.
  CHECK(flips[0]["key"] == "cluster.servers.nodes");
  CHECK(std::stod(flips[0]["holds"].get<std::string>()) == near(14.3 / 1.2, 0.15));
}

TEST_CASE("where the options differ in one link, the flip is where the slower catches up") {
  const Scratch scratch;
  const std::string key = "cluster.machine.nics.bandwidth=";
  const Json compared = run_on("compare", scratch.write("job.yaml", kHealthy), {},
                               {"--json", "--vary", key + "10 Gbit/s,3000 Gbit/s"})
                            .json();
  const Json flip = compared["flips"].at(0);
  const double fast = step(kHealthy, {key + "3000 Gbit/s"});
  CHECK(flip["to"].is_null());
  CHECK(step(kHealthy, {key + flip["holds"].get<std::string>()}) > 1.01 * fast);
  CHECK(step(kHealthy, {key + flip["flips"].get<std::string>()}) <= 1.01 * fast);
}

TEST_CASE("--vary forms a product, searches each side, and compares unlike work by the sample") {
  const Scratch scratch;
  const std::string path = scratch.write(
      "job.yaml", "{workload: {model: gpt-2, global_batch: 64}, cluster: {machine: dgx-a100}}");
  const Json compared =
      run_on("compare", path, {},
             {"--json", "--vary", "nodes=1..4:x2", "--vary", "global_batch=64,512"})
          .json();
  REQUIRE(compared["options"].size() == 6);
  CHECK(compared["winner"] == "cluster.nodes=4, workload.global_batch=512");
  CHECK(compared["same_work"] == false);
  CHECK(compared["options"][0]["step_time"].get<double>() ==
        advise(file(path), {}, {Objective::time, 1}).plans.at(0).step_time.count());
  CHECK(run_on("compare", path, {}, {"--json", "--vary", "tensor=2,5"})
            .json()["options"][1]
            .contains("obstacle"));
  for (const char* bad :
       {"nodes=4..1", "nodes=1,,2", "nodes", "tensor=5,7", "nodez=1,2", "nodes=1..1000:1"})
    CHECK_MESSAGE(run_on("compare", path, {}, {"--vary", bad}).status == 2, std::string(bad));
  CHECK(run_on("compare", path, {}, {"--vary", "nodes=1,2", "--html", path}).status == 2);
}

TEST_CASE("the sums on the envelope are those of the textbook") {
  // 8 devices send 2 * 7/8 of 124.4M fp32 gradients, and the pipeline idles for 3/8 of its passes.
  const Scratch scratch;
  const std::string path =
      scratch.write("job.yaml",
                    "{workload: {model: gpt-2, global_batch: 8}, cluster: {machine: dgx-a100}, "
                    "strategy: {collective: ring, micro_batch: 1}}");
  CHECK(contains(run_on("explain", path, {}).json()["estimates"][1]["formula"].get<std::string>(),
                 "all-reduce of 498 MB puts 871 MB"));
  const Json piped =
      run_on("explain", path, {"cluster.machine.devices=4", "strategy.pipeline=4"}).json();
  CHECK(piped["estimates"].back()["time"].get<double>() ==
        near(3.0 / 8 * piped["breakdown"]["compute"].get<double>()));
}

TEST_CASE("the simulation bears out the words of every lesson, and its flip flips it") {
  const std::vector<Lesson> lessons = built_in_lessons();
  CHECK(lessons.size() >= 12);
  const Host host = local_host(2);
  for (const Lesson& lesson : lessons) {
    INFO(lesson.name);
    const LessonRun usual =
        run_lesson(lesson, scenarios_of(lesson, {}, catalog()), {catalog(), shipped(), host});
    CHECK(usual.agrees());
    CHECK(usual.keeps_answer());
    std::string words = lesson.question + " " + lesson.takeaway + " " + lesson.assumption;
    for (std::size_t index = 0; index < lesson.choices.size(); ++index) {
      CHECK(usual.options[index].loses_by == lesson.choices[index].loses_by);
      words += " " + lesson.choices[index].label;
    }
    CHECK_FALSE(std::regex_search(words, std::regex(R"(\b\d)")));
    CHECK(run({"learn", lesson.name, "--json", "--set", lesson.flip}).json()["flipped"] == true);
    CHECK_FALSE(lesson.control_label.empty());
    CHECK_NOTHROW(check_flip(lesson, catalog()));
  }
}

TEST_CASE("a lesson with changed figures takes every right answer, and needs a workload") {
  const Json lesson =
      run({"learn", "model-parallelism", "--json", "--set", "workload.model=llama-3-70b"}).json();
  CHECK(std::ranges::count_if(lesson["options"],
                              [](const Json& its) { return its["loses_by"].is_null(); }) == 3);
  CHECK(run({"learn", "pipeline-bubble", "--set", "workload=null", "--set",
             "collective={op: all_reduce, bytes: 1 MB}"})
            .status == 2);
}

TEST_CASE("unlike work is compared by tokens only where every side has them") {
  const Scratch scratch;
  const std::string path = scratch.write(
      "job.yaml",
      "{workload: {model: gpt-2, global_batch: 64}, cluster: {machine: a2-highgpu-1g}}");
  const auto varied = [&](const std::string& values) {
    return run({"compare", path, "--json", "--no-flips", "--vary", values}).json();
  };
  CHECK(varied("seq_len=256,1024")["compared_by"] == "token");
  // An image takes 25 GFLOP to train on, and a sequence of 1,024 tokens 800.
  CHECK(varied("model=gpt-2,resnet-50")["winner"] == "workload.model=resnet-50");
}

TEST_CASE("explain blames a last stage that a large vocabulary makes heavy") {
  const Json result =
      run({"explain", "--json", "--set",
           "workload={model: gemma-2b, seq_len: 2048, global_batch: 256}", "--set",
           "cluster.machine=dgx-a100", "--set", "strategy={pipeline: 4, micro_batch: 1}"})
          .json();
  CHECK(result["bottleneck"]["limit"] == "uneven_stages");
}

TEST_CASE("on a terminal, a lesson waits for an answer and marks it") {
  for (const auto& [typed, mark] : {std::pair{"b\n", "Right."}, {"what?\nA\n", "Not so."}}) {
    std::istringstream in(typed);
    std::ostringstream out;
    run_cli({"learn", "pipeline-bubble"}, {out, out, false, false, &in});
    CHECK(contains(out.str(), mark));
    CHECK(out.str().find("Your answer") < out.str().find("Answer "));
  }
}

TEST_CASE("a trace covers the step, and its counters carry the bytes of the transfers") {
  const Scratch scratch;
  const Json result = run_on("simulate", scratch.write("job.yaml", kHealthy),
                             {"strategy.collective=ring", "cluster.nodes=1"},
                             {"--json", "--trace", scratch.path("trace.json")})
                          .json();
  double end = 0;
  double busy = 0;
  std::pair<double, double> last;
  const Json trace = Json::parse(file(scratch.path("trace.json")));
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] == "X")
      end = std::max(end, event["ts"].get<double>() + event["dur"].get<double>());
    if (event["ph"] != "C") continue;
    busy += (event["ts"].get<double>() - last.first) * last.second;
    last = {event["ts"], event["args"]["percent"].get<double>() / 100};
  }
  CHECK(end / 1e6 == near(result["step_time"].get<double>()));
  const double at_line_rate = result["transfers"][0]["link_bytes"].get<double>() / 300e9;
  CHECK(busy / 1e6 > at_line_rate);
  CHECK(busy / 1e6 < result["transfers"][0]["idle_time"].get<double>());
}

TEST_CASE("NICs and reducers of the same bandwidth are named and tried together") {
  const Json helps = run({"explain", "configs/examples/reduction-server-8-nodes.yaml", "--json"})
                         .json()["would_help"];
  const auto pair = std::find_if(helps.begin(), helps.end(), [](const Json& its) {
    return its["second_resource"] == "servers";
  });
  REQUIRE(pair != helps.end());
  CHECK((*pair)["resource"] == "nic");
  // Traffic is most of the step, and can at best be halved.
  CHECK((*pair)["gain"].get<double>() > 0.1);
  CHECK((*pair)["gain"].get<double>() < 0.5);
  CHECK(contains(run({"explain", "configs/examples/reduction-server-8-nodes.yaml"}).out,
                 "saturated"));
}

}  // namespace rehearse::testing
