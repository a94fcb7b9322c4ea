#include <algorithm>
#include <cstdio>
#include <random>

#include <fmt/format.h>

#include "models/network/router.hpp"
#include "sim/engine.hpp"
#include "tests/support/checks.hpp"

namespace rehearse::testing {

TEST_CASE("the kernel agrees with SimGrid on 200 random networks") {
  const Scratch scratch;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    INFO("seed ", seed);
    std::mt19937_64 random(seed);
    // A random tree with duplex links, so that every route is the only one.
    Router router;
    sim::TaskGraph graph;
    const std::size_t hosts = 3 + random() % 12;
    std::string problem = fmt::format("{}\n", 2 * (hosts - 1));
    for (std::size_t host = router.add_switch() + 1; host < hosts; ++host) {
      const BytesPerSecond capacity{1e6 * (10 + random() % 990)};
      router.connect(router.add_switch(), random() % host, capacity);
      graph.add_resource(capacity);
      graph.add_resource(capacity);
      problem += fmt::format("{0} {0}\n", capacity.count());
    }
    const std::size_t flows = 5 + random() % 40;
    problem += fmt::format("{}\n", flows);
    for (std::size_t flow = 0; flow < flows; ++flow) {
      const std::size_t from = random() % hosts;
      const std::size_t to = (from + 1 + random() % (hosts - 1)) % hosts;
      const Seconds start{(random() % 2000) / 1000.0};
      const std::uint64_t bytes = 50'000'000 + random() % 500'000'000;
      const std::vector<Router::Hop>& hops = router.route(from, to).hops;
      problem += fmt::format("\n{} {} {}", start.count(), bytes, hops.size());
      std::vector<sim::Draw> draws;
      for (const Router::Hop& hop : hops) {
        draws.push_back({static_cast<sim::ResourceId>(hop.edge), hop.share});
        problem += fmt::format(" {}", hop.edge);
      }
      graph.add_task(
          {sim::to_ticks(start), 0, Bytes{static_cast<double>(bytes)}, graph.add_demand(draws)});
    }
    const std::string command = fmt::format("ASAN_OPTIONS=detect_leaks=0 '{}' '{}' 2>/dev/null",
                                            SIMGRID_ORACLE, scratch.write("flows", problem));
    const std::unique_ptr<FILE, int (*)(FILE*)> oracle(popen(command.c_str(), "r"), pclose);
    for (const sim::TaskTimes& task : sim::run(graph).tasks) {
      double expected = 0;
      REQUIRE(std::fscanf(oracle.get(), "%lf", &expected) == 1);
      CHECK(sim::to_seconds(task.finish).count() == near(expected, 1e-6));
    }
  }
}

}  // namespace rehearse::testing
