#pragma once

#include <ostream>
#include <sstream>

#include <fmt/format.h>

namespace rehearse::testing {

/// One rank of a job on two GPUs, as PyTorch's profiler writes it. In milliseconds, a step is: the
/// loader, a pause, the allocator, a matmul of 40, an all-reduce, and a small kernel of 10 that
/// overlaps the all-reduce's end.
struct TracedRank {
  int rank = 0;
  double loader = 0;
  double pause = 0;
  double allocator = 0;
  double all_reduce = 10;
  int steps = 3;
  /// Once, after the first step.
  double checkpoint = 0;

  void write(std::ostream& out) const {
    out << fmt::format(
        R"({{"schemaVersion": 1, "deviceProperties": [{{"name": "NVIDIA H100"}}],
"distributedInfo": {{"backend": "nccl", "rank": {}, "world_size": 2}}, "traceEvents": [)",
        rank);
    int correlation = 0;
    const auto event = [&](const char* category, const std::string& name, double start,
                           double length) {
      out << fmt::format(R"(
  {{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": 1, "ts": {:.3f}, "dur": {:.3f},
    "args": {{"External id": {}, "correlation": {}}}}},)",
                         category, name, 1e12 + 1e3 * start, 1e3 * length, correlation,
                         correlation);
    };
    const double idle = loader + pause + allocator;
    const double length = idle + 40 + all_reduce;
    for (int step = 0; step < steps; ++step) {
      const double start = step * length + (step > 0 ? checkpoint : 0);
      event("user_annotation", fmt::format("ProfilerStep#{}", step), start, length);
      event("gpu_user_annotation", fmt::format("ProfilerStep#{}", step), start, length);
      event("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", start,
            loader);
      event("cuda_runtime", "cudaFree", start + loader + pause, allocator);
      const auto kernel = [&](const char* name, double at, double time) {
        ++correlation;
        event("cpu_op", "aten::op", start + idle, 0.01);
        event("cuda_runtime", "cudaLaunchKernel", start + idle + 0.001, 0.005);
        event("kernel", name, start + idle + at, time);
      };
      kernel("sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64", 0, 40);
      kernel("ncclDevKernel_AllReduce_Sum_bf16_RING_LL", 40, all_reduce);
      kernel("void at::native::vectorized_elementwise_kernel<4>", 30 + all_reduce, 10);
    }
    out << "\n  {\"ph\": \"i\", \"name\": \"Record Window End\"}\n]}\n";
  }

  [[nodiscard]] std::string text() const {
    std::ostringstream out;
    write(out);
    return out.str();
  }
};

}  // namespace rehearse::testing
