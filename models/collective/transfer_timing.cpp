#include "models/collective/transfer_timing.hpp"

#include <algorithm>

namespace rehearse {

TransferTiming::TransferTiming(bool tpu, const Coefficients& coefficients)
    : launch_(kMicrosecond * coefficients("collective.launch")),
      serial_share_(coefficients("collective.serial_latency")) {
  if (tpu) return;
  protocols_ = {
      {coefficients("protocol.simple_latency"), 1},
      {coefficients("protocol.middle_latency"), coefficients("protocol.middle_bandwidth")},
      {1, coefficients("protocol.fast_bandwidth")}};
}

TransferTiming::Parts TransferTiming::parts(Seconds path, const Protocol& protocol,
                                            const Transfer& transfer) const {
  const double passes = passes_of(transfer.operation);
  path *= passes * transfer.calls * protocol.latency_factor;
  // Part of the latency path hides behind the data, since slices follow one another down it.
  return {launch_ * transfer.calls + path * serial_share_, path * (1 - serial_share_),
          transfer.bytes * passes / protocol.bandwidth_share};
}

sim::Task TransferTiming::task(const PassTiming& pass, const Protocol& protocol,
                               const Transfer& transfer) const {
  const Parts its = parts(pass.path, protocol, transfer);
  return {sim::to_ticks(its.delay), sim::to_ticks(its.least), its.work, pass.demand};
}

Seconds TransferTiming::idle_time(const PassTiming& pass, const Protocol& protocol,
                                  const Transfer& transfer) const {
  const Parts its = parts(pass.path, protocol, transfer);
  return its.delay + std::max(its.least, pass.per_byte * its.work.count());
}

Seconds TransferTiming::least_time(const PassTiming& pass, const Transfer& transfer,
                                   bool alike) const {
  if (!alike) return idle_time(pass, {}, transfer);
  Seconds least = idle_time(pass, protocols_.front(), transfer);
  for (const Protocol& protocol : protocols_)
    least = std::min(least, idle_time(pass, protocol, transfer));
  return least;
}

}  // namespace rehearse
