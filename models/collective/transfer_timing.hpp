#pragma once

#include <span>
#include <vector>

#include "models/coefficients.hpp"
#include "models/collective/operation.hpp"
#include "sim/task_graph.hpp"

namespace rehearse {

/// By what factors other work lengthens the waits of a ring, and the time of its data.
struct Congestion {
  double waits = 1;
  double data = 1;

  bool operator==(const Congestion&) const = default;
};

/// `calls` operations in a row, whose buffers add up to `bytes`, timed as one task.
struct Transfer {
  Operation operation = Operation::all_reduce;
  Bytes bytes{};
  double calls = 1;
  Congestion congestion{};

  bool operator==(const Transfer&) const = default;
};

/// One pass of an algorithm over a group, with no other traffic.
struct PassTiming {
  Latency latency;
  /// Its time on the busiest link, for each byte of the buffer.
  Seconds per_byte;
  sim::DemandId demand = sim::kNone;
};

/// NCCL trades bandwidth for latency: LL and LL128 poll on flags in the data, Simple on fences.
struct Protocol {
  double latency_factor = 1;
  double bandwidth_share = 1;
};

/// Turns the latency and bandwidth of a pass into the time of a transfer.
class TransferTiming {
 public:
  /// XLA drives a TPU's links in one way only.
  TransferTiming(bool tpu, const Coefficients& coefficients);

  [[nodiscard]] std::span<const Protocol> protocols(Operation operation) const;
  [[nodiscard]] sim::Task task(const PassTiming& pass, const Protocol& protocol,
                               const Transfer& transfer) const;
  [[nodiscard]] Seconds idle_time(const PassTiming& pass, const Protocol& protocol,
                                  const Transfer& transfer) const;
  /// With the best protocol where the calls are `alike`. Where they may differ in size, each may
  /// have the least latency or the most bandwidth.
  [[nodiscard]] Seconds least_time(const PassTiming& pass, const Transfer& transfer,
                                   bool alike) const;

 private:
  struct Parts {
    Seconds delay;
    Seconds least;
    Bytes work;
  };
  [[nodiscard]] Parts parts(const Latency& latency, const Protocol& protocol,
                            const Transfer& transfer) const;

  std::vector<Protocol> protocols_{{}};
  Seconds launch_;
  double serial_share_;
  Bytes window_;
};

}  // namespace rehearse
