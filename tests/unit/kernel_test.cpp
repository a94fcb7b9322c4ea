#include "sim/engine.hpp"
#include "sim/folding.hpp"
#include "tests/support/checks.hpp"

namespace rehearse::testing {

namespace {

sim::TaskId add_flow(sim::TaskGraph& graph, double bytes, const std::vector<sim::Draw>& draws,
                     sim::Ticks delay = 0, sim::Ticks least = 0) {
  return graph.add_task({delay, least, Bytes{bytes}, graph.add_demand(draws)});
}

double end_of(const sim::Timeline& timeline, sim::TaskId task) {
  return sim::to_seconds(timeline.tasks[task].finish).count();
}

}  // namespace

TEST_CASE("links are shared by max-min fairness, and shared again when a flow ends") {
  // A-B carries 100 B/s and B-C 40. The two flows on B-C get 20 each, which leaves 80 on A-B.
  // After 1 s the short one is done; the rest get 60 and 40 for their last 120 and 80 bytes.
  sim::TaskGraph graph;
  const auto ab = graph.add_resource(BytesPerSecond{100});
  const auto bc = graph.add_resource(BytesPerSecond{40});
  const auto near_flow = add_flow(graph, 200, {{ab}});
  const auto far_flow = add_flow(graph, 100, {{ab}, {bc}});
  const auto short_flow = add_flow(graph, 20, {{bc}});
  const sim::Timeline timeline = sim::run(graph);
  CHECK(end_of(timeline, near_flow) == near(3));
  CHECK(end_of(timeline, far_flow) == near(3));
  CHECK(end_of(timeline, short_flow) == near(1));
}

TEST_CASE("a weight stands for that many flows") {
  // 3 + 1 flows get 25 B/s each. The heavy task ends at 2 s, and the other has 50 bytes left.
  sim::TaskGraph graph;
  const auto link = graph.add_resource(BytesPerSecond{100});
  const auto heavy = add_flow(graph, 50, {{link, 3}});
  const auto light = add_flow(graph, 100, {{link, 1}});
  const sim::Timeline timeline = sim::run(graph);
  CHECK(end_of(timeline, heavy) == near(2));
  CHECK(end_of(timeline, light) == near(2.5));
}

TEST_CASE("a task takes its delay, then the longer of its work and its least duration") {
  for (const double least : {1.0, 5.0}) {
    sim::TaskGraph graph;
    add_flow(graph, 300, {{graph.add_resource(BytesPerSecond{100})}}, sim::to_ticks(Seconds{2}),
             sim::to_ticks(Seconds{least}));
    CHECK(end_of(sim::run(graph), 0) == near(2 + std::max(least, 3.0)));
  }
}

TEST_CASE("a stream runs in order, even when a later task is ready first") {
  sim::TaskGraph graph;
  const auto stream = graph.add_stream();
  const auto slow = graph.add_task({.delay = 10});
  const auto first = graph.add_task({.delay = 1});
  const auto second = graph.add_task({.delay = 2});
  graph.add_dependency(slow, first);
  graph.enqueue(stream, first);
  graph.enqueue(stream, second);
  const sim::Timeline timeline = sim::run(graph);
  CHECK(timeline.tasks[second].start == 11);
  CHECK(timeline.tasks[first].awaited == slow);
  CHECK(timeline.end == 13);
}

TEST_CASE("a cycle and an overflow of time are reported") {
  sim::TaskGraph graph;
  graph.add_task({.delay = sim::kLastTick});
  graph.add_task({.delay = 1});
  graph.add_dependency(0, 1);
  CHECK_THROWS_AS(sim::run(graph), sim::LimitExceeded);
  graph.add_dependency(1, 0);
  CHECK_THROWS_AS(sim::run(graph), std::logic_error);
}

TEST_CASE("folding separates members whose groups use unlike links") {
  // Three pairs, each on a link of its own. The third link is slower.
  sim::Structure structure{
      std::vector<sim::Colour>(6), std::vector<sim::Colour>(3), {7, 7, 8}, {}, {}};
  for (std::int32_t member = 0; member < 6; ++member)
    structure.memberships.push_back({member, member / 2, 0});
  for (std::int32_t group = 0; group < 3; ++group) structure.loads.push_back({group, group, 0, 1});
  CHECK(sim::fold(structure).members.class_of == std::vector<std::int32_t>{0, 0, 0, 0, 1, 1});
}

}  // namespace rehearse::testing
