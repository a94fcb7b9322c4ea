#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

std::string lab(const char* link) {
  return fmt::format(R"(
workload: {{model: llama-3.2-1b, seq_len: 2048, global_batch: 256, tokens: 10B}}
cluster:
  pools:
    - machine: {{base: dgx-h100, name: new, nics: {{count: 1, bandwidth: {0}}}}}
    - machine: {{base: dgx-a100-80gb, name: old, nics: {{count: 1, bandwidth: {0}}}}})",
                     link);
}

constexpr const char* kSites = R"(
workload: {model: qwen3-0.6b, seq_len: 2048, global_batch: 64, tokens: 10B}
cluster: {machine: dgx-h100, nodes: 2, sites: {count: 2, bandwidth: 5 Gbit/s, latency: 20 ms}})";

constexpr const char* kUpgrades = R"(
base:
  workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 96}
  cluster:
    machine: {name: box, accelerator: a100-80gb, devices: 4, purchase_price: 60000,
              nics: {count: 1, bandwidth: 10 Gbit/s, transport: infiniband}}
    nodes: 2
    fabric: {switch_price: 5000, link_price: 100}
  strategy: {tensor: 1, pipeline: 1, context: 1, micro_batch: 2, sharding: optimizer}
variants:
  today: {}
  cards: {cluster: {machine: {purchase_price: 61000, nics: {bandwidth: 100 Gbit/s}}}}
  both: {cluster: {nodes: 4, machine: {purchase_price: 61000, nics: {bandwidth: 100 Gbit/s}}}}
)";

Json answer(const std::string& command, const std::string& yaml, Settings more = {}) {
  more.emplace_back("--json");
  const Outcome outcome = command_on(command, yaml, more);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.json();
}

bool has_alternative(const Json& advice, const char* merit) {
  return std::ranges::any_of(advice["alternatives"],
                             [&](const Json& its) { return its["merit"] == merit; });
}

std::size_t count_of(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

}  // namespace

TEST_CASE("on a fast link the slower pool gets less of the batch, and on a slow one none") {
  const Json both = answer("advise", lab("200 Gbit/s"),
                           {"--set", "workload.software.framework=pytorch"})["recommended"];
  CHECK(both["devices"] == 16);
  const Json& shares = both["scenario"]["strategy"]["batch_shares"];
  REQUIRE(shares.size() == 2);
  // The peaks are 989 and 312 TFLOP/s.
  CHECK(shares[0].get<double>() / shares[1].get<double>() > 1.5);
  CHECK(shares[0].get<double>() / shares[1].get<double>() < 3.2);

  const Json alone = answer("advise", lab("1 Gbit/s"));
  CHECK(alone["recommended"]["accelerator"] == "h100-sxm");
  CHECK(contains(alone["recommended"]["warnings"].dump(), "leaves out 1 x old"));
  CHECK(has_alternative(alone, "whole_cluster"));
}

TEST_CASE("shares that do not add up to the batch are refused") {
  const Outcome outcome = command_on("simulate", lab("200 Gbit/s"),
                                     {"--as-given", "--set", "strategy.batch_shares=[20, 10]"});
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "add up to 240, and global_batch is 256"));
}

TEST_CASE("advice says where fewer like nodes are as fast") {
  const std::string job = R"(
workload: {model: resnet-50, global_batch: 64, steps: 100000}
cluster: {machine: {base: dgx-h100, nics: {count: 1, bandwidth: 1 Gbit/s}}, nodes: 2})";
  CHECK(has_alternative(answer("advise", job), "fewer_nodes"));
  CHECK(!has_alternative(
      answer("advise", job,
             {"--set", "workload.global_batch=8192", "--set", "cluster.machine=dgx-h100"}),
      "fewer_nodes"));
}

TEST_CASE("a slow second site is left out, and DiLoCo is offered but never chosen") {
  const Json advice = answer("advise", kSites);
  CHECK(advice["recommended"]["devices"] == 8);
  for (const Json& plan : advice["plans"]) CHECK(plan["scenario"]["strategy"]["sync"] != "diloco");
  CHECK(
      contains(command_on("advise", kSites).out, "DiLoCo, which changes how the model converges"));
  CHECK(answer("advise", kSites, {"--set", "strategy.sync=diloco"})["recommended"]["devices"] ==
        16);
}

TEST_CASE("a slow site is left out if the sites are unlike too, and by every command") {
  const std::string drawn = R"(
workload: {model: qwen3-0.6b, seq_len: 2048, global_batch: 48}
cluster:
  machine: a2-highgpu-1g
  nodes: 3
  network:
    switches: [a, b]
    links:
      - {from: "node[0]", to: a, bandwidth: 100 Gbit/s}
      - {from: "node[1-2]", to: b, bandwidth: 100 Gbit/s}
      - {from: a, to: b, bandwidth: 100 Mbit/s, latency: 20 ms})";
  CHECK(answer("advise", drawn)["recommended"]["devices"] == 2);
  CHECK(answer("simulate", drawn)["devices"] == 2);
  const Json unlike =
      answer("advise", lab("200 Gbit/s"),
             {"--set", "cluster.sites={count: 2, bandwidth: 1 Gbit/s, latency: 20 ms}"});
  CHECK(unlike["recommended"]["accelerator"] == "h100-sxm");
}

TEST_CASE("DiLoCo is exported for torchtitan, with one job in each site") {
  const Settings diloco{"--set", "strategy.sync=diloco", "--set", "strategy.sync_steps=40", "--to"};
  const auto exported = [&](const char* target) {
    Settings flags = diloco;
    flags.emplace_back(target);
    return command_on("export", kSites, flags);
  };
  const std::string module = exported("torchtitan").out;
  CHECK(contains(module, "\"sync_steps\": 40"));
  CHECK(contains(module, "\"group_size\": 2"));
  CHECK(contains(module, "WORLD_SIZE = 8"));
  CHECK(exported("megatron").status == 1);
}

TEST_CASE("the owned cases of the shared folder" * doctest::test_suite("shared")) {
  const auto folder = shared("users/cases/owned");
  if (!folder) return;
  const Json lab = run({"advise", *folder / "mixed-lab.yaml", "--json"}).json();
  CHECK(lab["recommended"]["devices"] == 16);
  const Outcome sites = run({"advise", *folder / "two-sites.yaml"});
  CHECK(contains(sites.out, "leaves out 1 of the 2 sites"));
  CHECK(contains(sites.out, "strategy.sync=diloco"));
}

TEST_CASE("designs are ranked by speed per dollar, with their switches and links") {
  const Json buying = answer("compare", kUpgrades)["buying"];
  // One switch, and a link for each node.
  CHECK(buying["designs"][0]["price"] == 2 * 60'000 + 5'000 + 2 * 100);
  CHECK(buying["designs"][2]["price"] == 4 * 61'000 + 5'000 + 4 * 100);
  CHECK(buying["best"] == "cards");
}

TEST_CASE("an upgrade costs what has to be bought, and a budget takes the fastest within it") {
  const auto buying = [](const char* budget) {
    return answer("compare", kUpgrades, {"--owned", "today", "--budget", budget})["buying"];
  };
  CHECK(buying("40000")["designs"][1]["price"] == 2 * 1'000);
  CHECK(buying("40000")["designs"][2]["price"] == 2 * 1'000 + 2 * 61'000 + 2 * 100);
  CHECK(buying("40000")["best"] == "cards");
  CHECK(buying("130000")["best"] == "both");
  CHECK(buying("1000")["best"].is_null());
}

TEST_CASE("owned machines are not paid for again, and more GPUs make another machine") {
  const Json designs = answer("compare", R"(
base:
  workload: {model: gpt-2, global_batch: 96}
  cluster: {machine: {name: box, accelerator: l40s, devices: 2, nics: {bandwidth: 100 Gbit/s}}, nodes: 2,
            fabric: {switch_price: 0, link_price: 0}}
variants:
  today: {}
  node: {cluster: {nodes: 3, machine: {purchase_price: 30000}}}
  gpus: {cluster: {machine: {devices: 4}}})",
                              {"--owned", "today"})["buying"]["designs"];
  CHECK(designs[1]["price"] == 30'000);
  CHECK(designs[2]["price"].is_null());
}

TEST_CASE("more machines without a price are not taken to be free") {
  const Json buying = answer(
      "compare", "{workload: {model: gpt-2, global_batch: 64}, cluster: {machine: dgx-h100}}",
      {"--vary", "cluster.nodes=1,2", "--owned", "cluster.nodes=1"})["buying"];
  CHECK(buying["designs"][1]["price"].is_null());
  CHECK(buying["best"].is_null());
}

TEST_CASE("the speed on a mix is that of its weighted times") {
  const Scratch scratch;
  const std::string small = scratch.write("a.yaml", "workload: {model: gpt-2, global_batch: 960}");
  const std::string large =
      scratch.write("b.yaml", "workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 96}");
  const auto speed = [](const Settings& flags) {
    return answer("compare", kUpgrades, flags)["buying"]["designs"][1]["speed"].get<double>();
  };
  CHECK(speed({"--workload", small + ":3", "--workload", large}) ==
        near(4 / (3 / speed({"--workload", small}) + 1 / speed({"--workload", large}))));
}

TEST_CASE("buying beats renting once the rent has reached the price") {
  const Json purchase = answer("simulate", R"(
workload: {model: gpt-2, global_batch: 64}
cluster: {machine: {base: dgx-h100, purchase_price: 240000, price_per_hour: 24}})")["purchase"];
  CHECK(purchase["break_even"].get<double>() == near(10'000 * 3600));
}

TEST_CASE("a comparison of fabrics shows what scattered nodes would cost") {
  const Json options =
      answer("compare", R"(
workload: {model: llama-3-8b, seq_len: 2048, global_batch: 128}
cluster: {machine: dgx-h100, nodes: 16, fabric: {nodes_per_leaf: 4}}
strategy: {sharding: full, micro_batch: 1})",
             {"--vary", "cluster.fabric.oversubscription=1,4", "--as-given"})["options"];
  CHECK(options[1]["step_time"].get<double>() == near(options[0]["step_time"], 0.01));
  CHECK(options[0]["scattered_step_time"].get<double>() == near(options[0]["step_time"], 0.05));
  CHECK(options[1]["scattered_step_time"].get<double>() >
        1.3 * options[1]["step_time"].get<double>());
}

TEST_CASE("a drawing folds like parts, and keeps names as text") {
  const auto drawn = [](const std::string& cluster) {
    return answer("draw", "cluster: " + cluster)["svg"].get<std::string>();
  };
  const auto tree = [&](int nodes) {
    return drawn(
        fmt::format("{{machine: dgx-h100, nodes: {}, fabric: {{nodes_per_leaf: 8}}}}", nodes));
  };
  CHECK(contains(tree(2048), "2,048"));
  CHECK(count_of(tree(2048), "<rect") < 3 * count_of(tree(64), "<rect"));
  const std::string named = drawn("{machine: {base: dgx-h100, name: '<script>&'}, nodes: 2}");
  CHECK(contains(named, "&lt;script&gt;&amp;"));
  CHECK(!contains(named, "<script"));
}

TEST_CASE("every command that searches stops at its time limit, and says so") {
  const std::string job =
      "{workload: {model: llama-3-70b, seq_len: 4096}, cluster: {machine: dgx-h100, nodes: 32}}";
  for (const Settings& words :
       std::vector<Settings>{{"simulate"},
                             {"explain"},
                             {"draw"},
                             {"export", "--to", "megatron"},
                             {"compare", "--vary", "workload.seq_len=2048,4096"}}) {
    Settings flags(words.begin() + 1, words.end());
    flags.insert(flags.end(), {"--time-limit", "1ms"});
    const Outcome outcome = command_on(words.front(), job, flags);
    INFO(words.front(), outcome.err);
    CHECK(outcome.status == 0);
    CHECK(contains(outcome.err, "time limit"));
  }
}

}  // namespace rehearse::testing
