#include "tests/support/checks.hpp"
#include "tools/report/change_report.hpp"

namespace rehearse::testing {

TEST_CASE("a change is put in words, without the keys that only follow from it") {
  CHECK(change_phrase({"limits.deadline=15d"}) == "Allow 15 days");
  CHECK(change_phrase({"limits.budget=24000"}) == "Raise the budget to $24,000");
  CHECK(change_phrase({"cluster.nodes=4", "strategy.data=null", "strategy.sharding=full"}) ==
        "Use 4 nodes, and shard everything (ZeRO-3)");
  CHECK(change_phrase({"strategy.offload=[optimizer,parameters]"}) ==
        "Move the optimizer, parameters to the host");
  CHECK(change_phrase({"workload.seq_len=32"}) == "Set seq len to 32");
}

TEST_CASE("the export of a described job says that it misses its budget") {
  constexpr const char* kJob = R"(
workload: {model: gpt-2, global_batch: 64, tokens: 10B}
cluster: {machine: a2-highgpu-8g}
strategy: {micro_batch: 8})";
  const auto remarks = [&](const std::string& budget) {
    return command_on("export", kJob, {"--to", "pytorch", "--set", "limits.budget=" + budget}).err;
  };
  CHECK(contains(remarks("1"), "over the budget of $1"));
  CHECK_FALSE(contains(remarks("100000"), "budget"));
}

TEST_CASE("servers in another cloud than the workers get a warning") {
  const auto on = [](const std::string& machine) {
    return command_on("simulate", "{workload: {model: gpt-2}, strategy: {sync: reduction_server}}",
                      {"--set", "cluster={machine: " + machine + ", nodes: 2, servers: {}}"})
        .out;
  };
  CHECK(contains(on("p4d.24xlarge"), "The workers are at AWS, and the servers at Google Cloud"));
  CHECK_FALSE(contains(on("a2-highgpu-8g"), "The workers are at"));
}

TEST_CASE("a cluster without a pricing takes that of the limits, or the only one that is sold") {
  const auto pricing = [](const std::string& rest) {
    return command_on("simulate", "{workload: {model: gpt-2}, " + rest + "}", {"--json"})
        .json()["scenario"]["cluster"]["pricing"];
  };
  CHECK(pricing("cluster: {machine: a2-highgpu-1g}") == "on_demand");
  CHECK(pricing("cluster: {machine: a2-highgpu-1g}, limits: {pricing: spot}") == "spot");
  CHECK(pricing("cluster: {machine: a2-highgpu-1g, pricing: on_demand}, limits: {pricing: spot}") ==
        "on_demand");
  CHECK(pricing("cluster: {machine: a3-highgpu-1g}") == "spot");
}

TEST_CASE("every model and accelerator of the catalog has a title and a maker") {
  const Json listed = run({"catalog", "--json"}).json();
  for (const char* section : {"models", "accelerators"}) {
    for (const Json& entry : listed[section])
      CHECK_MESSAGE((entry.contains("title") && entry.contains("maker")), entry["name"]);
  }
}

}  // namespace rehearse::testing
