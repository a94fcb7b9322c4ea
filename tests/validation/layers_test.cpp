#include <algorithm>
#include <cmath>
#include <fstream>

#include <fmt/format.h>

#include "models/workload/blocks.hpp"
#include "tests/support/checks.hpp"

namespace rehearse::testing {

namespace {

/// What tests/oracle/pytorch_layers.py wrote.
std::vector<Json> counted_by_pytorch() {
  std::vector<Json> runs;
  std::ifstream lines("tests/oracle/pytorch-layers.jsonl");
  for (std::string line; std::getline(lines, line);) runs.push_back(Json::parse(line));
  REQUIRE(runs.size() >= 25);
  return runs;
}

/// Of one sample, with every score of attention, as Transformers' eager code runs it.
double eager_forward_flops(const Workload& workload) {
  const Blocks blocks = blocks_of(workload, {.attention = AttentionKernel::unfused,
                                             .code = workload.frameworks[DeviceKind::gpu]->layers});
  Flops flops;
  for (const Blocks::Run& run : blocks.runs) {
    for (const Operator& op : blocks.kinds[run.kind].operators) flops += op.flops * run.count;
  }
  return flops.count();
}

}  // namespace

TEST_CASE("each type of layer has PyTorch's parameters, FLOPs and memory") {
  std::vector<double> errors;
  for (const Json& run : counted_by_pytorch()) {
    INFO(run["id"].dump());
    const Result result = simulate(run.dump());
    CHECK(result.facts.parameters == run["x-parameters"].get<Count>());
    if (!run.contains("measured")) continue;
    CHECK(eager_forward_flops(*result.job.workload) == near(run["x-flops"].get<double>(), 0.02));
    errors.push_back(
        std::abs(result.memory.peak / kGiB / run["measured"]["peak_memory"].get<double>() - 1));
    CHECK(errors.back() < 0.12);
  }
  std::ranges::sort(errors);
  CHECK(errors[errors.size() / 2] < 0.04);
}

}  // namespace rehearse::testing
