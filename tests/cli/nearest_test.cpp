#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

/// Also checks that the changes lead to the same plan.
Json nearest_to(const std::string& workload, const std::string& strategy, int nodes = 2) {
  const Scratch scratch;
  std::vector<std::string> words{
      "simulate", "--json",
      scratch.write(
          "job.yaml",
          fmt::format(
              "{{workload: {{{}}}, cluster: {{machine: dgx-a100, nodes: {}}}, strategy: {{{}}}}}",
              workload, nodes, strategy)),
      "--nearest"};
  const Outcome nearest = run(words);
  INFO(workload, strategy, nearest.err, nearest.json()["changes"].dump());
  REQUIRE(nearest.status == 0);
  words.pop_back();
  Json changes = nearest.json()["changes"];
  CHECK((run(words).status == 0) == changes.empty());
  for (const Json& change : changes) words.insert(words.end(), {"--set", change});
  const Outcome again = run(words);
  REQUIRE(again.status == 0);
  CHECK(again.json()["step_time"] == nearest.json()["step_time"]);
  return changes;
}

}  // namespace

TEST_CASE("the nearest plan changes what is illegal, and no more") {
  const std::string small = "model: gpt-2, global_batch: 64";
  CHECK(nearest_to(small, "tensor: 2") == Json::array());
  // 12 heads and 16 devices share the divisors 1, 2 and 4.
  CHECK(nearest_to(small, "tensor: 8") == Json::array({"strategy.tensor=4"}));
  CHECK(nearest_to(small, "pipeline: 7") == Json::array({"strategy.pipeline=8"}));
  CHECK(nearest_to(small, "data: 4, tensor: 2") == Json::array({"strategy.data=null"}));
  CHECK(nearest_to(small, "expert: 2") == Json::array({"strategy.expert=null"}));
  // 16 replicas have 4 samples each.
  CHECK(nearest_to(small, "micro_batch: 16") == Json::array({"strategy.micro_batch=4"}));
  // No split of 8 x 127 devices has a number of replicas that divides 64.
  CHECK(nearest_to(small, "tensor: 1", 127).dump().find("workload.global_batch") !=
        std::string::npos);
}

TEST_CASE("the nearest plan fits, on the same cluster if it can") {
  for (const char* model : {"llama-3-8b", "llama-2-13b", "mixtral-8x7b", "llama-3-70b"}) {
    for (const char* strategy : {"micro_batch: 8", "tensor: 3", "pipeline: 2, micro_batch: 2"}) {
      const Json changes = nearest_to(
          fmt::format("model: {}, seq_len: 4096, global_batch: 256", model), strategy, 4);
      CHECK_FALSE(contains(changes.dump(), "cluster."));
    }
  }
}

}  // namespace rehearse::testing
