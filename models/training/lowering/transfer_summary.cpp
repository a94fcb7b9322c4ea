#include "models/training/lowering/transfer_summary.hpp"

#include <algorithm>

#include "models/training/lowering/pass_program_writer.hpp"

namespace rehearse {
namespace {

class TransferTotals {
 public:
  TransferTotals(const Job& job, const FoldedCluster& cluster) : job_(job), cluster_(cluster) {}

  void add(const PassProgram& program, double times) {
    if (times == 0) return;
    if (program.send) add(*program.send, times);
    for (const Segment& segment : program.segments) {
      for (const CommCall& call : segment.fetches) add(call, times);
      for (const Step& step : segment.steps) {
        if (step.call) add(*step.call, times);
      }
      for (const CommCall& call : segment.results) add(call, times);
    }
  }

  std::vector<TransferSummary> entries() && { return std::move(entries_); }

 private:
  [[nodiscard]] Precision type_of(const CommCall& call) const {
    if (call.group_kind == ProcessGroupKind::sites) return *job_.strategy.sync_precision;
    const bool state = call.group_kind == ProcessGroupKind::tied_embedding ||
                       (call.group_kind >= ProcessGroupKind::shards &&
                        call.group_kind <= ProcessGroupKind::expert_copies);
    if (state && call.transfer.operation != Operation::all_gather)
      return job_.strategy.gradient_precision;
    if (job_.stack.precision == Precision::tf32) return Precision::fp32;
    return job_.stack.precision == Precision::fp8 ? Precision::bf16 : job_.stack.precision;
  }

  void add(const CommCall& call, double times) {
    const sim::DemandId demand = call.choice.task.demand;
    if (demand == sim::kNone) return;
    const auto [link, weight] = cluster_.busiest_link(demand);
    auto entry = std::ranges::find_if(entries_, [&](const TransferSummary& known) {
      return known.group_kind == call.group_kind && known.operation == call.transfer.operation &&
             known.algorithm == call.choice.algorithm;
    });
    if (entry == entries_.end()) {
      entry = entries_.insert(entry, {call.group_kind,
                                      call.transfer.operation,
                                      call.choice.algorithm,
                                      type_of(call),
                                      0,
                                      {},
                                      {},
                                      link.kind,
                                      link.capacity,
                                      {}});
    }
    const Bytes bytes = call.transfer.bytes * times;
    entry->calls += call.transfer.calls * times;
    entry->bytes += bytes;
    entry->time += call.choice.idle_time * times;
    entry->link_bytes += bytes * passes_of(call.transfer.operation) * weight;
  }

  const Job& job_;
  const FoldedCluster& cluster_;
  std::vector<TransferSummary> entries_;
};

}  // namespace

std::vector<TransferSummary> summarise_transfers(const Plan& plan, const Layout& layout) {
  const PassProgramWriter writer(plan, layout, layout.ranks.front());
  const Count count = micro_batch_count(plan.job, layout.ranks.front().pool);
  TransferTotals totals(plan.job, layout.cluster);
  for (Count chunk = 0; chunk < plan.shape.chunks; ++chunk) {
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient}) {
      if (phase == Phase::weight_gradient && !plan.shape.defers_weight_gradients()) continue;
      const bool special =
          writer.is_special({phase, chunk, phase == Phase::forward ? 0 : count - 1}, count);
      totals.add(writer.pass(phase, chunk, special), 1);
      totals.add(writer.pass(phase, chunk, false), static_cast<double>(count - 1));
    }
  }
  totals.add(writer.closing(), 1);
  return std::move(totals).entries();
}

}  // namespace rehearse
