#include <fmt/format.h>

#include "tests/support/checks.hpp"

namespace rehearse::testing {

// Every buffer is 1 GB, devices have 100 GB/s inside a node, and a node has 10 GB/s to the fabric.
constexpr const char* kTwoTiers = R"(
cluster:
  machine: {accelerator: a100-80gb, devices: 4, interconnect: {kind: nvswitch, bandwidth: 100 GB/s},
            nics: {count: 1, bandwidth: 10 GB/s, transport: infiniband}}
  nodes: 1
collective: {op: all_reduce, bytes: 1 GB})";

TEST_CASE("on one switch each operation sends its textbook share of the buffer") {
  CHECK(collective_time(kTwoTiers) == near(2 * 0.75 / 100));
  for (const char* op : {"all_gather", "reduce_scatter", "all_to_all"}) {
    CHECK(collective_time(kTwoTiers, {fmt::format("collective.op={}", op)}) == near(0.75 / 100));
  }
  CHECK(collective_time(kTwoTiers, {"collective.op=broadcast"}) == near(1.0 / 100));
  CHECK(collective_time(kTwoTiers, {"collective.op=send_recv"}) == near(1.0 / 100));
}

TEST_CASE("across 8 nodes each algorithm puts its own share on the NIC") {
  const auto time = [](const char* algorithm) {
    return collective_time(kTwoTiers,
                           {"cluster.nodes=8", fmt::format("strategy.collective={}", algorithm)});
  };
  CHECK(time("ring") == near(2 * 31.0 / 32 / 10));
  CHECK(time("two_level") == near(2 * 7.0 / 8 / 10));
  CHECK(time("tree") == near(2.0 / 10));
  CHECK(time("in_switch") == near(1.0 / 10));
  CHECK(time("auto") == near(2 * 7.0 / 8 / 10));
  // Each of 4 devices sends 28 of its 32 pieces through the one NIC.
  CHECK(collective_time(kTwoTiers, {"cluster.nodes=8", "collective.op=all_to_all"}) ==
        near(4 * 28.0 / 32 / 10));
}

TEST_CASE("sums in NVSwitch send the buffer and one slice, in place of nearly two buffers") {
  CHECK(collective_time(kTwoTiers, {"cluster.machine={accelerator: h100-sxm, devices: 8}"}) ==
        near((1 + 1.0 / 8) / 450));
}

TEST_CASE("a small ring takes its latency path, and a tree the depth of the cluster") {
  Coefficients slow = ideal();
  slow.set("link.latency.infiniband", 5);
  const auto time = [&](const char* algorithm) {
    return collective_time(
        kTwoTiers,
        {"cluster.machine.devices=1", "cluster.nodes=16", "collective.bytes=1024",
         fmt::format("strategy.collective={}", algorithm)},
        slow);
  };
  CHECK(time("ring") == near(2 * (15 * 5e-6 + 15.0 / 16 * 1024 / 10e9), 1e-4));
  CHECK(time("auto") == near(2 * (4 * 5e-6 + 1024 / 10e9), 1e-4));
}

TEST_CASE("each step of a ring waits for the hop between nodes, and less when slices are tiny") {
  Coefficients slow = ideal();
  slow.set("link.latency.infiniband", 100);
  slow.set("collective.ring_step", 1);
  slow.set("collective.serial_pacing", 1);
  const auto time = [&](const char* bytes) {
    return collective_time(kTwoTiers, {"cluster.nodes=2", "collective.op=all_gather", bytes}, slow);
  };
  // 8 devices take 7 steps, though only one hop of any slice's path leaves a node.
  CHECK(time("collective.bytes=8 MB") == near(7 * 100e-6 + 7e6 / 10e9, 1e-4));
  CHECK(time("collective.bytes=8") == near(7 * 100e-6 / 4, 1e-4));
}

TEST_CASE("flows collide more with each doubling of the nodes") {
  Coefficients crowded = ideal();
  crowded.set("collective.crowding", 0.1);
  // 8 nodes are two doublings beyond a pair.
  CHECK(collective_time(kTwoTiers, {"cluster.nodes=8", "strategy.collective=ring"}, crowded) ==
        near(1.2 * 2 * 31.0 / 32 / 10));
}

TEST_CASE("an oversubscribed leaf limits what leaves it") {
  // A leaf of 2 nodes has 20 / 4 GB/s upward. Its 8 devices send 24 of their 32 pieces that way.
  const Settings tree{"cluster.nodes=8", "collective.op=all_to_all",
                      "cluster.fabric={kind: fat_tree, nodes_per_leaf: 2, oversubscription: 4}"};
  CHECK(collective_time(kTwoTiers, tree) == near(8 * 24.0 / 32 / 5));
}

TEST_CASE("on a rail fabric without NVLink, a change of rail goes through the spine") {
  // Each rail's uplink is 2 x 10 / 10 GB/s, and its 2 devices send 3 of their 8 pieces over it.
  CHECK(collective_time(kTwoTiers,
                        {"cluster.nodes=2", "collective.op=all_to_all",
                         "cluster.machine.nics.count=4", "cluster.machine.interconnect.kind=pcie",
                         "cluster.fabric={kind: rail, nodes_per_leaf: 2, oversubscription: 10}"}) ==
        near(2 * 3.0 / 8 / 2));
}

TEST_CASE("an NVLink domain keeps traffic off the NICs") {
  CHECK(collective_time(kTwoTiers, {"cluster.nodes=4", "cluster.machine.nvlink_domain=16"}) ==
        near(2 * 15.0 / 16 / 100));
}

TEST_CASE("rings use all the wires of a cube mesh, and PCIe halves share one link") {
  CHECK(collective_time(kTwoTiers, {"cluster.machine=dgx-1-v100"}) == near(2 * 7.0 / 8 / 150));
  // 4 devices send 4 of their 8 pieces to the other half.
  CHECK(collective_time(kTwoTiers, {"cluster.machine=g2-standard-96",
                                    "cluster.machine.interconnect.peer_to_peer=true",
                                    "collective.op=all_to_all"}) == near(4 * 0.5 / 31.5));
}

TEST_CASE("a torus uses all its axes, and both ways round those that wrap") {
  const auto gather = [](const char* slice) {
    return collective_time(kTwoTiers,
                           {fmt::format("cluster.tpu={}", slice), "collective.op=all_gather"});
  };
  CHECK(gather("v4-128") == near(63.0 / 64 / (6 * 45)));
  CHECK(gather("v4-64") == near(31.0 / 32 / (3 * 45)));
  CHECK(gather("v5e-128") == near(127.0 / 128 / (3 * 45)));
  CHECK(gather("v5e-256") == near(255.0 / 256 / (4 * 45)));
  // Between 2 slices each of 4 chips sends half of its quarter, at 50 Gbit/s.
  CHECK(gather("{base: v4-8, slices: 2}") == near(0.5 / 4 / 6.25));
}

TEST_CASE("drawn links add up where paths cost the same, and a weak node slows the ring") {
  const Settings drawn{"cluster.machine.devices=1", "cluster.nodes=2",
                       R"(cluster.network={switches: [a, b], links: [
      {from: "node[0-1]", to: a, bandwidth: 1 GB/s}, {from: "node[0-1]", to: b, bandwidth: 3 GB/s}]})"};
  CHECK(collective_time(kTwoTiers, drawn) == near(1.0 / 4));
  CHECK(collective_time(kTwoTiers,
                        {"cluster.nodes=2", "cluster.faults=[{node: 1, bandwidth_factor: 0.5}]"}) ==
        near(1.0 / 5));
}

TEST_CASE("time never falls as the message grows") {
  for (const char* cluster :
       {"{machine: dgx-h100, nodes: 16}", "{machine: a2-highgpu-8g, nodes: 3}", "{tpu: v5e-16}"}) {
    for (const char* op :
         {"all_reduce", "all_gather", "reduce_scatter", "all_to_all", "broadcast", "send_recv"}) {
      double before = 0;
      for (Count bytes = 1; bytes < 10'000'000'000; bytes *= 3) {
        const double time = collective_time(
            fmt::format("{{cluster: {}, collective: {{op: {}, bytes: {}}}}}", cluster, op, bytes),
            {}, shipped());
        CHECK(time >= before);
        before = time;
      }
    }
  }
}

}  // namespace rehearse::testing
