#include <atomic>
#include <map>
#include <sstream>

#include <doctest/doctest.h>

#include "tests/support/harness.hpp"
#include "tools/api/run.hpp"
#include "tools/report/html/pages.hpp"
#include "tools/report/response_report.hpp"

namespace rehearse::testing {
namespace {

/// What a browser would supply.
Host host_in_memory() {
  return {std::make_shared<MemoryFiles>(std::map<std::string, std::string>{
      {"jobs/job.yaml", "workload: {model: tiny.json}\ncluster: {machine: dgx-h100}\n"},
      {"jobs/tiny.json", file("tests/fuzz/config/valid-llama")},
      {"bad.yaml", "workload: {model: gpt-2}\nstrategy: {shardng: full}\n"}})};
}

}  // namespace

TEST_CASE("a request reads its files from the host, and needs no threads") {
  const Response response = rehearse::run({AdviseRequest{{{"jobs/job.yaml"}}}}, host_in_memory());
  REQUIRE(response.status == Status::answered);
  // Two tables of 100 x 64, a final norm, and two layers of 12,288 + 18,432 + 128.
  CHECK(response_json(response)["plans"][0]["parameters"] == 12800 + 64 + 2 * 30848);
  CHECK(rehearse::run({SimulateRequest{{{"configs/examples/qlora.yaml"}}}}, host_in_memory())
            .status == Status::bad_input);
}

TEST_CASE("any report can be made of any response, if without its timeline") {
  const Response response = rehearse::run(
      {SimulateRequest{{{"jobs/job.yaml"}, {{"strategy.pipeline=2"}}}}}, host_in_memory());
  CHECK(contains(response_text(response, {}), "pipeline"));
  CHECK(contains(response_html(response), R"("kind":"bars")"));
}

TEST_CASE("an error is a value, with its place, its cause and its fix") {
  const Response response = rehearse::run({SimulateRequest{{{"bad.yaml"}}}}, host_in_memory());
  CHECK(response.status == Status::bad_input);
  REQUIRE(response.errors.size() == 1);
  CHECK(response.errors[0].at.source->name == "bad.yaml");
  CHECK(line_of(response.errors[0].at) == 2);
  CHECK(response.errors[0].message == "unknown key `shardng` in `strategy`");
  CHECK(response.errors[0].replacement == "sharding");
}

TEST_CASE("a search reports its progress, and stops when the host cancels it") {
  Host host = local_host(2);
  std::atomic<int> reports = 0;
  host.on_progress = [&](const Progress& progress) { reports += progress.candidates > 0 ? 1 : 0; };
  host.is_cancelled = [&] { return reports >= 3; };
  const Response response =
      rehearse::run({AdviseRequest{{{"configs/examples/llama-3-8b.yaml"}}}}, host);
  CHECK(response.status == Status::cancelled);
  // The other thread may be about to report.
  CHECK(reports <= 4);
  host.is_cancelled = [] { return true; };
  CHECK(rehearse::run({ValidateRequest{}}, host).status == Status::cancelled);
}

TEST_CASE("loops within a parallel loop do each item once, and the first failure comes back") {
  const Host host = local_host(4);
  std::vector<std::atomic<int>> visits(400);
  host.for_each(20, [&](std::size_t outer) {
    host.for_each(20, [&](std::size_t inner) { ++visits[outer * 20 + inner]; });
  });
  for (const std::atomic<int>& its : visits) CHECK(its.load() == 1);
  CHECK_THROWS_WITH(
      host.for_each(8,
                    [&](std::size_t outer) {
                      host.for_each(8, [&](std::size_t inner) {
                        if (outer * inner >= 6)
                          throw std::runtime_error(std::to_string(outer * 10 + inner));
                      });
                    }),
      "16");
}

TEST_CASE("a batch and a single simulation give the same document") {
  const Scratch scratch;
  const std::string path = scratch.write(
      "job.jsonl", "{workload: {model: llama-3-8b}, cluster: {machine: dgx-a100}, strategy: {}}");
  const Json alone = run({"simulate", path, "--json"}).json();
  CHECK_FALSE(alone["remedies"].empty());
  CHECK(run({"simulate", "--batch", path}).json() == alone);
}

}  // namespace rehearse::testing
