#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/hardware/purchase.hpp"
#include "models/network/hash_collisions.hpp"
#include "tests/support/checks.hpp"

namespace rehearse::testing {
namespace {

constexpr int kNodes = 32;
constexpr int kNics = 4;
constexpr int kPerLeaf = 8;
constexpr double kCable = 10e9;

// Only the fabric and the NICs can hold this ring up.
constexpr const char* kRing = R"(
cluster:
  machine: {accelerator: a100-80gb, devices: 4, interconnect: {kind: nvswitch, bandwidth: 9000 GB/s},
            nics: {count: 4, bandwidth: 10 GB/s, transport: infiniband}}
  nodes: 32
  fabric: {nodes_per_leaf: 8}
strategy: {collective: ring}
collective: {op: all_gather, bytes: 1 GB})";

struct Tree {
  int oversubscription;
  /// None where routing is adaptive.
  int queue_pairs;
  bool is_scattered;
  bool has_rails = false;
  /// Of two leaves each, with half as many uplinks as come up to them.
  bool has_pods = false;

  [[nodiscard]] std::string setting() const {
    return fmt::format(
        "cluster.fabric={{nodes_per_leaf: {}, oversubscription: {}, routing: {}, queue_pairs: {}, "
        "placement: {}, kind: {}{}}}",
        kPerLeaf, oversubscription, queue_pairs > 0 ? "ecmp" : "adaptive", std::max(1, queue_pairs),
        is_scattered ? "scattered" : "packed", has_rails ? "rail" : "fat_tree",
        has_pods ? ", leaves_per_pod: 2, core_oversubscription: 2" : "");
  }
};

/// `kRing` as flows on single cables, with one random order of the nodes and one hash.
class ExplicitRing {
 public:
  ExplicitRing(const Tree& tree, std::mt19937& random) : tree_(tree) {
    std::vector<int> order(kNodes);
    std::iota(order.begin(), order.end(), 0);
    if (tree.is_scattered) std::ranges::shuffle(order, random);
    for (int hop = 0; hop < kNodes; ++hop) {
      for (int flow = 0; flow < kNics * std::max(1, tree.queue_pairs); ++flow)
        add_flow(order[hop], order[(hop + 1) % kNodes], flow % kNics, random);
    }
  }

  [[nodiscard]] double time_in_simgrid() const {
    const Scratch scratch;
    const std::string problem =
        fmt::format("{}\n{}\n{}\n{}", links_.size(), capacities_, count_, flows_);
    std::istringstream ends(
        run_in_shell(fmt::format("ASAN_OPTIONS=detect_leaks=0 '{}' '{}'", SIMGRID_ORACLE,
                                 scratch.write("flows", problem)))
            .out);
    double last = 0;
    for (double end = 0; ends >> end;) last = std::max(last, end);
    return last;
  }

 private:
  void add_flow(int from, int to, int nic, std::mt19937& random) {
    std::vector<std::size_t> route{link(fmt::format("nic {} {}", from, nic), 1)};
    const auto climb = [&](int nodes, int rail, int cables) {
      if (from / nodes == to / nodes) return;
      const bool is_hashed = tree_.queue_pairs > 0;
      const auto cable = is_hashed ? random() % cables : 0;
      for (const std::string& end :
           {fmt::format("up {}", from / nodes), fmt::format("down {}", to / nodes)})
        route.push_back(
            link(fmt::format("{} {} {} {}", end, nodes, rail, cable), is_hashed ? 1 : cables));
    };
    climb(kPerLeaf, tree_.has_rails ? nic : 0,
          kPerLeaf * (tree_.has_rails ? 1 : kNics) / tree_.oversubscription);
    if (tree_.has_pods) climb(2 * kPerLeaf, 0, kPerLeaf * kNics / tree_.oversubscription);
    // Each hop of a ring carries all the buffer but one rank's piece.
    const double bytes =
        1e9 * (1 - 1.0 / (kNodes * kNics)) / kNics / std::max(1, tree_.queue_pairs);
    flows_ += fmt::format("0 {:.0f} {} {}\n", bytes, route.size(), fmt::join(route, " "));
    ++count_;
  }

  std::size_t link(const std::string& name, int cables) {
    const auto [found, is_new] = links_.try_emplace(name, links_.size());
    if (is_new) capacities_ += fmt::format("{} ", cables * kCable);
    return found->second;
  }

  Tree tree_;
  std::map<std::string, std::size_t> links_;
  std::string capacities_;
  std::string flows_;
  int count_ = 0;
};

}  // namespace

TEST_CASE("the fullest uplink has the load that throwing balls into bins gives") {
  struct Row {
    int connections;
    Count uplinks;
    int leaves;
    std::array<double, 3> by_queue_pairs;
  };
  // Means of 3,000 random trials, and of 100 for the last row, with 1, 4 and 16 queue pairs.
  for (const Row& row : std::vector<Row>{{8, 8, 1, {2.62, 1.78, 1.37}},
                                         {16, 16, 1, {3.08, 1.97, 1.46}},
                                         {32, 32, 1, {3.52, 2.17, 1.55}},
                                         {32, 8, 1, {1.76, 1.37, 1.18}},
                                         {32, 32, 32, {5.35, 2.91, 1.89}}}) {
    int flows = row.connections;
    for (const double expected : row.by_queue_pairs) {
      CHECK(fullest_over_mean(flows, row.uplinks, row.leaves) == near(expected, 0.025));
      flows *= 4;
    }
  }
  // Meta (SIGCOMM 2024) reports over 1.2, and the trials 1.23.
  CHECK(fullest_over_mean(1000, 16, 1) == near(1.23, 0.015));
  // Two flows share one of two links half of the time.
  CHECK(fullest_over_mean(2, 2, 1) == near(1.5, 0.08));
}

TEST_CASE("a ring takes the mean time of explicit flows in SimGrid") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const Tree& tree : std::vector<Tree>{{4, 0, false},
                                            {4, 0, true},
                                            {1, 1, false},
                                            {4, 1, false},
                                            {1, 1, true},
                                            {4, 1, true},
                                            {1, 4, true},
                                            {2, 1, true, true},
                                            {2, 0, true, false, true},
                                            {2, 1, true, false, true}}) {
    constexpr int kTrials = 12;
    double mean = 0;
    for (int trial = 0; trial < kTrials; ++trial)
      mean += ExplicitRing(tree, random).time_in_simgrid() / kTrials;
    INFO(tree.setting());
    CHECK(collective_time(kRing, {tree.setting()}) == near(mean, 0.15));
  }
}

TEST_CASE("4 to 1 is free for a packed ring, and triples the time of a scattered one") {
  const auto time = [](const char* fabric) {
    return collective_time(kRing, {"cluster.nodes=128", fmt::format("cluster.fabric={}", fabric)});
  };
  const double free = time("{nodes_per_leaf: 32}");
  CHECK(time("{nodes_per_leaf: 32, oversubscription: 4}") == near(free));
  CHECK(time("{nodes_per_leaf: 32, placement: scattered}") == near(free));
  // Of a node's 127 possible successors, 31 share its leaf.
  CHECK(time("{nodes_per_leaf: 32, oversubscription: 4, placement: scattered}") ==
        near(free * 4 * (1 - 31.0 / 127)));
}

TEST_CASE("routing and placement have about their published effects") {
  const auto all_reduce = [](int nodes, const char* fabric) {
    return collective_time(
        "{cluster: {machine: {base: dgx-h100, nics: {transport: roce}}}, "
        "collective: {op: all_reduce, bytes: 4 GB}}",
        {fmt::format("cluster.nodes={}", nodes), fmt::format("cluster.fabric={{{}}}", fabric)},
        shipped());
  };
  const auto check_within_twice = [](double ours, double published) {
    CHECK(ours > std::max(1.0, published / 2));
    CHECK(ours < published * 2);
  };
  // Meta, SIGCOMM 2024, with two nodes a rack: queue pairs make an all-reduce up to 40% faster than
  // plain ECMP, and central routing up to 10% more.
  const double many_pairs = all_reduce(16, "nodes_per_leaf: 2, queue_pairs: 16");
  check_within_twice(all_reduce(16, "nodes_per_leaf: 2") / many_pairs, 1.4);
  CHECK(many_pairs / all_reduce(16, "nodes_per_leaf: 2, routing: adaptive") == near(1.05, 0.06));

  // Alibaba HPN, 448 GPUs in one segment against a non-blocking Clos: an all-reduce is up to 59%
  // faster, and one on each rail up to 158%.
  const double gain = all_reduce(56, "kind: rail, nodes_per_leaf: 16, placement: scattered") /
                      all_reduce(56, "kind: rail, nodes_per_leaf: 128");
  CHECK(gain > 1.59);
  CHECK(gain < 2.58 * 1.1);
}

TEST_CASE("fat trees have the switches and links of DeepSeek's table (arXiv:2505.09343)") {
  const auto parts = [](int nodes, const std::string& pods) {
    return network_parts_of(
        *scenario(
             fmt::format("{{workload: {{model: gpt-2}}, cluster: {{machine: dgx-h100, nodes: {}, "
                         "fabric: {{nodes_per_leaf: 4, switch_price: 83000, link_price: 0{}}}}}}}",
                         nodes, pods))
             .cluster);
  };
  CHECK(parts(256, "").switches() == 96);
  CHECK(parts(256, "").switch_links == 2'048);
  CHECK(parts(256, "").price().count() == near(96 * 83'000));
  for (const char* pods : {"", ", leaves_per_pod: 32"}) {
    CHECK(parts(8192, pods).switches() == 5'120);
    CHECK(parts(8192, pods).switch_links == 131'072);
  }
}

}  // namespace rehearse::testing
