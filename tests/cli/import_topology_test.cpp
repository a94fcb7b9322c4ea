#include <boost/algorithm/string.hpp>

#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

Json import_of_topology(const std::string& text, Settings flags = {}) {
  flags.emplace_back("--json");
  const Outcome outcome = command_on("import", text, flags);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.json();
}

Json cluster_of(const std::string& text) { return import_of_topology(text)["scenario"]["cluster"]; }

void check_refused(const std::string& text, const char* line, const char* cause) {
  const Outcome outcome = command_on("import", text);
  CHECK(outcome.status == 2);
  CHECK_MESSAGE(contains(outcome.err, line), outcome.err);
  CHECK_MESSAGE(contains(outcome.err, cause), outcome.err);
}

}  // namespace

TEST_CASE("topology.conf gives the nodes, the leaves and the pods, however it is typed") {
  const std::string text = file("tests/fuzz/import/valid-topology");
  const Json cluster = cluster_of(text);
  CHECK(cluster["nodes"] == 16);
  CHECK(cluster["fabric"]["nodes_per_leaf"] == 4);
  CHECK(cluster["fabric"]["leaves_per_pod"] == 2);
  CHECK(
      contains(import_of_topology(text)["assumptions"].dump(), "cluster.fabric.oversubscription"));
  CHECK(cluster_of(boost::to_lower_copy(text)) == cluster);
  CHECK(cluster_of(boost::replace_all_copy(text, "\n", "\r\n\r\n")) == cluster);
  CHECK(cluster_of(boost::replace_all_copy(text, " ", "\t")) == cluster);
}

TEST_CASE("a bad topology.conf is refused at its line") {
  check_refused("SwitchName=a Nodes=n[1-4]\nSwitchName=b Nodes=n[8-5]\n",
                ":2:", "no list of hosts");
  check_refused("SwitchName=a Nodes=n[1-4]\nSwitchName=s Switches=a,b\n", ":2:", "`b` has no line");
  check_refused("SwitchName=a Nodes=n[1-999999999]\n", ":1:", "more than 262,144 nodes");
  check_refused("SwitchName=a Node=n[1-4]\n", ":1:", "`node` is no key");
}

TEST_CASE("nvidia-smi's matrix gives the GPUs, their links and the NICs beside them") {
  const std::string text = file("tests/fuzz/import/valid-nvidia-smi");
  const Json machine = cluster_of(text)["machine"];
  CHECK(machine["devices"] == 4);
  CHECK(machine["interconnect"]["kind"] == "nvswitch");
  CHECK(machine["interconnect"]["bandwidth"] == "300 GB/s");
  CHECK(machine["nics"]["count"] == 1);
  CHECK(cluster_of("$ nvidia-smi topo -m\n" +
                   boost::replace_all_copy(text, "\t", "   "))["machine"] == machine);
  CHECK(cluster_of(boost::replace_all_copy(text, "NV12",
                                           "PHB"))["machine"]["interconnect"]["kind"] == "pcie");
  check_refused(text.substr(0, text.find("\nGPU3")), ":1:", "4 GPUs, and the matrix 3 rows");
  CHECK(contains(import_of_topology(text, {"--machine", "dgx-h100"})["assumptions"].dump(),
                 "suggests a100-80gb"));
}

TEST_CASE("ibnetdiscover gives the rates, and so the oversubscription") {
  const std::string text = file("tests/fuzz/import/valid-ibnetdiscover");
  const Json cluster = cluster_of(text);
  CHECK(cluster["nodes"] == 4);
  CHECK(cluster["machine"]["nics"]["bandwidth"] == "200 Gbit/s");
  CHECK(cluster["fabric"]["nodes_per_leaf"] == 2);
  // Two links of 200 Gbit/s come to each leaf, and one of 100 leaves it.
  CHECK(cluster["fabric"]["oversubscription"] == 4);
  CHECK(cluster_of(boost::replace_first_copy(text, "Switch", "\x1b[1;32mSwitch\x1b[0m")) ==
        cluster);
  check_refused(boost::replace_first_copy(text, " 4xHDR", ""), ":3:", "no rate");
}

TEST_CASE("a second file is added to the scenario of the first") {
  const Scratch scratch;
  REQUIRE(run({"import", "tests/fuzz/import/valid-nvidia-smi", "-o", scratch.path("node.yaml")})
              .status == 0);
  const Json cluster =
      import_of_topology(file("tests/fuzz/import/valid-topology"),
                         {"--scenario", scratch.path("node.yaml")})["scenario"]["cluster"];
  CHECK(cluster["nodes"] == 16);
  CHECK(cluster["machine"]["devices"] == 4);
}

}  // namespace rehearse::testing
