// The measured operators are tests of shape. Their level is that of short bursts, not of training.
#include <algorithm>
#include <fstream>
#include <functional>
#include <map>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "models/training/cost/device_model.hpp"
#include "tests/support/checks.hpp"
#include "tools/analysis/calibrate/accuracy.hpp"

namespace rehearse::testing {
namespace {

using OperatorRow = std::map<std::string, std::string>;

double cell(const OperatorRow& row, const char* column) { return std::stod(row.at(column)); }

std::vector<OperatorRow> bf16_rows(const std::filesystem::path& path, const std::string& op) {
  std::vector<OperatorRow> rows;
  std::vector<std::string> header;
  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line);) {
    std::vector<std::string> cells;
    boost::split(cells, boost::trim_copy(line), boost::is_any_of(","));
    if (header.empty()) header = cells;
    OperatorRow row{{"op", "gemm"}};
    for (std::size_t i = 0; i < cells.size(); ++i) row[header.at(i)] = cells[i];
    if (row["dtype"] == "bf16" && row["op"] == op) rows.push_back(std::move(row));
  }
  return rows;
}

Operator operator_of(const OperatorRow& row) {
  if (row.at("op") == "gemm")
    return matmul("", OperatorKind::linear, {1, cell(row, "m"), cell(row, "n"), cell(row, "k")},
                  Bytes{2});
  const double length = cell(row, "seq_len");
  const double heads = cell(row, "batch") * cell(row, "heads");
  return {.name = "attention",
          .kind = OperatorKind::fused_attention,
          .shape = {heads, length, length / 2, cell(row, "head_dim")},
          .flops = Flops{2 * heads * length * length * cell(row, "head_dim")}};
}

/// The median of predicted over measured time, with no host and at the speed of a burst.
double median_ratio(const std::string& gpu, const std::vector<OperatorRow>& rows,
                    const std::function<bool(const OperatorRow&)>& counts) {
  const Scenario given =
      scenario(fmt::format("{{workload: {{model: gpt-2, software: {{tuned: true, compiled: true, "
                           "framework: megatron}}}}, cluster: {{machine: {{accelerator: {}}}}}}}",
                           gpu));
  const DeviceModel device(given.cluster->pools.front().machine,
                           stack_for(*given.workload, *given.cluster), shipped());
  std::vector<double> ratios;
  for (const OperatorRow& row : rows) {
    if (counts(row))
      ratios.push_back(device.time(operator_of(row)).forward.count() / cell(row, "seconds"));
  }
  return quantile(ratios, 0.5).value();
}

}  // namespace

TEST_CASE("a matmul of one row takes little longer than reading its weights") {
  // 8,192 squared weights of two bytes, at the H100's 3.35 TB/s.
  const OperatorRow row{
      {"op", "gemm"}, {"m", "1"}, {"n", "8192"}, {"k", "8192"}, {"seconds", "40.1e-6"}};
  const double ratio = median_ratio("h100-sxm", {row}, [](const auto& /*row*/) { return true; });
  CHECK(ratio > 1);
  CHECK(ratio < 1.5);
}

TEST_CASE("small matmuls and short attention lose as much as was measured" *
          doctest::test_suite("shared")) {
  const auto folder = shared("operators");
  if (!folder) return;
  const auto narrowest = [](const OperatorRow& row) {
    return std::min({cell(row, "m"), cell(row, "n"), cell(row, "k")});
  };
  for (const std::string gpu : {"a100-80gb", "h100-sxm", "h200", "b200", "l40s"}) {
    INFO(gpu);
    const auto matmuls = bf16_rows(*folder / ("forward-" + gpu + ".csv"), "gemm");
    const double large =
        median_ratio(gpu, matmuls, [&](const auto& row) { return narrowest(row) >= 4096; });
    CHECK(median_ratio(
              gpu, matmuls,
              [&](const auto& row) { return cell(row, "m") >= 4096 && narrowest(row) <= 1024; }) /
              large ==
          near(1, 0.2));
    CHECK(median_ratio(gpu, bf16_rows(*folder / ("small-gemm-" + gpu + ".csv"), "gemm"),
                       [](const auto& row) { return cell(row, "m") == 1; }) == near(1, 0.25));

    const auto attention = bf16_rows(*folder / ("forward-" + gpu + ".csv"), "attention");
    const auto at = [&](double length) {
      return median_ratio(gpu, attention, [&](const auto& row) {
        return cell(row, "seq_len") == length &&
               cell(row, "batch") * cell(row, "heads") * length >= 1 << 17;
      });
    };
    CHECK(at(1024) / at(8192) == near(1, 0.2));
  }
}

}  // namespace rehearse::testing
