#include "models/training/lowering/transfer_summary.hpp"

#include <algorithm>

#include "models/training/lowering/script_writer.hpp"

namespace rehearse {
namespace {

class Ledger {
 public:
  Ledger(const Job& job, const FoldedCluster& cluster) : job_(job), cluster_(cluster) {}

  void add(const Script& script, double times) {
    if (times == 0) return;
    if (script.send) add(*script.send, times);
    for (const Segment& segment : script.segments) {
      for (const Move& move : segment.fetches) add(move, times);
      for (const Step& step : segment.steps) {
        if (step.move) add(*step.move, times);
      }
      for (const Move& move : segment.results) add(move, times);
    }
  }

  std::vector<TransferSummary> entries() && { return std::move(entries_); }

 private:
  [[nodiscard]] Precision type_of(const Move& move) const {
    const bool state = move.role == Role::tied_embedding ||
                       (move.role >= Role::shards && move.role <= Role::expert_copies);
    if (state && move.transfer.operation != Operation::all_gather)
      return job_.strategy.gradient_precision;
    if (job_.stack.precision == Precision::tf32) return Precision::fp32;
    return job_.stack.precision == Precision::fp8 ? Precision::bf16 : job_.stack.precision;
  }

  void add(const Move& move, double times) {
    const sim::DemandId demand = move.choice.task.demand;
    if (demand == sim::kNone) return;
    const auto [link, weight] = cluster_.busiest_link(demand);
    auto entry = std::ranges::find_if(entries_, [&](const TransferSummary& known) {
      return known.role == move.role && known.operation == move.transfer.operation &&
             known.algorithm == move.choice.algorithm;
    });
    if (entry == entries_.end()) {
      entry = entries_.insert(entry, {move.role,
                                      move.transfer.operation,
                                      move.choice.algorithm,
                                      type_of(move),
                                      0,
                                      {},
                                      {},
                                      link.kind,
                                      link.capacity,
                                      {}});
    }
    const Bytes bytes = move.transfer.bytes * times;
    entry->calls += move.transfer.calls * times;
    entry->bytes += bytes;
    entry->time += move.choice.idle_time * times;
    entry->link_bytes += bytes * passes_of(move.transfer.operation) * weight;
  }

  const Job& job_;
  const FoldedCluster& cluster_;
  std::vector<TransferSummary> entries_;
};

}  // namespace

std::vector<TransferSummary> summarise_transfers(const Plan& plan, const Layout& layout) {
  const ScriptWriter writer(plan, layout.cluster, layout.actors.front());
  const Count count = plan.shape.micro_batches;
  Ledger ledger(plan.job, layout.cluster);
  for (Count chunk = 0; chunk < plan.shape.chunks; ++chunk) {
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient}) {
      if (phase == Phase::weight_gradient && !plan.shape.defers_weight_gradients()) continue;
      const bool special =
          writer.is_special({phase, chunk, phase == Phase::forward ? 0 : count - 1}, count);
      ledger.add(writer.pass(phase, chunk, special), 1);
      ledger.add(writer.pass(phase, chunk, false), static_cast<double>(count - 1));
    }
  }
  ledger.add(writer.closing(), 1);
  return std::move(ledger).entries();
}

}  // namespace rehearse
