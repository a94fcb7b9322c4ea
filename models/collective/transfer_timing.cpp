#include "models/collective/transfer_timing.hpp"

#include <algorithm>

namespace rehearse {

TransferTiming::TransferTiming(bool tpu, const Coefficients& coefficients)
    : launch_(kMicrosecond * coefficients("collective.launch")),
      serial_share_(coefficients("collective.serial_pacing")),
      window_(Bytes{1024} * coefficients("collective.window")) {
  if (tpu) return;
  protocols_ = {
      {coefficients("protocol.simple_latency"), 1},
      {coefficients("protocol.middle_latency"), coefficients("protocol.middle_bandwidth")},
      {1, coefficients("protocol.fast_bandwidth")}};
}

std::span<const Protocol> TransferTiming::protocols(Operation operation) const {
  // The messages of an all-to-all or a send follow one another without a fence.
  static constexpr std::array<Protocol, 1> kPlain{};
  if (operation == Operation::all_to_all || operation == Operation::send) return kPlain;
  return protocols_;
}

TransferTiming::Parts TransferTiming::parts(const Latency& latency, const Protocol& protocol,
                                            const Transfer& transfer) const {
  const double passes = passes_of(transfer.operation);
  const Seconds path = latency.path * transfer.calls * protocol.latency_factor;
  // Even an empty slice has to be passed on by the host's proxy thread.
  constexpr double kLeastPacing = 0.25;
  const double paced = std::clamp(transfer.bytes / latency.slices / window_,
                                  kLeastPacing * transfer.calls, transfer.calls);
  const Seconds waits =
      std::max(Seconds{}, latency.pacing * transfer.congestion.waits * paced - path);
  // Part of the waiting hides behind the data, since slices follow one another round the ring.
  return {launch_ * transfer.calls +
              passes * (path + latency.flight * transfer.calls + waits * serial_share_),
          passes * waits * (1 - serial_share_),
          transfer.bytes * passes * transfer.congestion.data / protocol.bandwidth_share};
}

sim::Task TransferTiming::task(const PassTiming& pass, const Protocol& protocol,
                               const Transfer& transfer) const {
  const Parts its = parts(pass.latency, protocol, transfer);
  return {sim::to_ticks(its.delay), sim::to_ticks(its.least), its.work, pass.demand};
}

Seconds TransferTiming::idle_time(const PassTiming& pass, const Protocol& protocol,
                                  const Transfer& transfer) const {
  const Parts its = parts(pass.latency, protocol, transfer);
  return its.delay + std::max(its.least, pass.per_byte * its.work.count());
}

Seconds TransferTiming::least_time(const PassTiming& pass, const Transfer& transfer,
                                   bool alike) const {
  if (!alike) return idle_time({{pass.latency.path}, pass.per_byte}, {}, transfer);
  const std::span<const Protocol> choices = protocols(transfer.operation);
  Seconds least = idle_time(pass, choices.front(), transfer);
  for (const Protocol& protocol : choices.subspan(1))
    least = std::min(least, idle_time(pass, protocol, transfer));
  return least;
}

}  // namespace rehearse
