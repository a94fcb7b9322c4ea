#include "models/training/cost/layer_costs.hpp"

namespace rehearse {
namespace {

/// PyTorch's selective checkpoints wrap the layers, and neither end of the model.
bool is_checkpointed_by_operator(const Block& block, const Split& split) {
  return split.keeps_matmul_results && block.logits == 0 &&
         std::ranges::any_of(block.operators,
                             [](const Operator& op) { return op.result > Bytes{}; });
}

/// The share of an operator's results that they keep, and so need not make again.
double kept_share(const Operator& op) {
  return op.result == Bytes{} ? 0 : op.kind == OperatorKind::linear ? 0.5 : 1;
}

/// `selective_share` is what selective recomputation keeps of all that it does not plainly drop.
Footprint footprint_of(const Block& block, const Split& split, double selective_share) {
  const Bytes width = split.width();
  Footprint sum;
  Bytes results;
  Bytes projections;
  for (const Operator& op : block.operators) {
    sum.trainable[op.group] += op.trainable;
    sum.frozen[op.group] += op.frozen;
    sum.frozen_bytes[op.group] += op.frozen * op.frozen_width + op.reference;
    sum.in_fp8 += op.in_fp8 ? op.trainable + op.frozen : 0;
    sum.tensors += op.trainable > 0 ? op.tensors : 0;
    sum.largest_tensor = std::max(sum.largest_tensor, op.trainable / op.tensors);
    sum.saved_activations += op.saved_activations;
    if (!op.dropped) sum.saved_selective += op.saved_activations * selective_share;
    results += op.result * kept_share(op);
    if (op.kept) projections += op.result;
    sum.largest_trainable += op.trainable;
    sum.largest_frozen += op.frozen * op.frozen_width;
    sum.largest_temporary = std::max(sum.largest_temporary, op.temporary);
    // The gradients of a matmul's input and output are alive together. Logits count apart.
    const MatrixShape& shape = op.shape;
    if (op.kind != OperatorKind::fused_attention && block.logits == 0) {
      const Bytes ends = op.kind == OperatorKind::convolution
                             ? op.moved
                             : shape.batch * shape.rows * (shape.columns + shape.depth) * width;
      sum.largest_temporary = std::max(sum.largest_temporary, ends);
    }
  }
  sum.units = std::min(sum.tensors, 1.0);
  sum.tables = block.tables;
  sum.logits = block.logits;
  sum.saved_input = std::min(block.input + projections, sum.saved_activations);
  if (is_checkpointed_by_operator(block, split))
    sum.saved_selective = std::min(block.input + results, sum.saved_activations);
  sum.largest_saved = sum.saved_activations;
  sum.largest_selective = sum.saved_selective;
  sum.largest_input = sum.saved_input;
  sum.largest_dropped = sum.saved_activations - sum.saved_selective;
  return sum;
}

void add_operator(PassCost& cost, const Operator& op, double launches, Seconds time) {
  if (time == Seconds{}) return;
  cost.compute += time;
  cost.launches += launches;
  if (op.trainable + op.frozen > 0) cost.tensors += op.tensors;
  if (op.kind == OperatorKind::linear || op.kind == OperatorKind::plain ||
      op.kind == OperatorKind::convolution) {
    cost.linear += time;
  } else if (op.kind == OperatorKind::product || op.kind == OperatorKind::fused_attention ||
             op.kind == OperatorKind::scores || op.kind == OperatorKind::scan) {
    cost.attention += time;
  }
}

struct Extras {
  /// The traffic of adding one new gradient value to those of earlier passes.
  Bytes accumulation;
  /// Full recomputation stops once it has all that the gradients need.
  bool stops_early;
};

Table<Phase, PassCost> costs_of(const Block& block, const Split& split, const DeviceModel& device,
                                const Extras& extras) {
  const bool by_operator = is_checkpointed_by_operator(block, split);
  Table<Phase, PassCost> costs;
  bool stopped = false;
  bool has_reference = false;
  const bool is_frozen =
      !block.operators.empty() && std::ranges::all_of(block.operators, &Operator::forward_only);
  for (const Operator& op : block.operators) {
    const OperatorTime time = device.time(op);
    const auto add = [&](Phase phase, Seconds its_time) {
      add_operator(costs[phase], op, device.launches(op), its_time);
    };
    add(Phase::forward, time.forward);
    if (op.in_reference) add(Phase::forward, time.forward);
    has_reference = has_reference || op.in_reference;
    if (is_frozen) continue;
    if (!op.forward_only) {
      add(Phase::backward, time.backward);
      add(Phase::weight_gradient, time.weight_gradient);
    }
    if (by_operator) {
      // Sorting the tokens is repeated, though their exchange is not.
      add(Phase::selective,
          time.forward * (op.kind == OperatorKind::elementwise ? 1 : 1 - kept_share(op)));
    } else if (op.repeated) {
      add(Phase::selective, time.forward);
    }
    stopped = stopped || (op.trailing && extras.stops_early);
    if (!stopped && !op.kept) add(Phase::repeat, time.forward);
    costs[Phase::weight_gradient].compute += device.stream(op.trainable * extras.accumulation);
  }
  costs[Phase::forward].traffic = costs[Phase::repeat].traffic = block.forward_traffic;
  if (has_reference) {
    for (Volume& volume : costs[Phase::forward].traffic.values)
      volume = {2 * volume.calls, 2 * volume.bytes};
  }
  if (is_frozen) costs[Phase::repeat].traffic = {};
  // Its weights are still there from the backward pass.
  costs[Phase::weight_gradient].tensors = 0;
  for (const Phase phase : {Phase::forward, Phase::backward})
    costs[phase].units = std::min(costs[phase].tensors, 1.0);
  costs[Phase::backward].traffic = block.backward_traffic;
  if (by_operator && !is_frozen) {
    // Of a tensor group's exchanges, only the scatters' results are kept.
    const Volume& both = block.forward_traffic[Exchange::tensor_gather];
    costs[Phase::selective].traffic[Exchange::tensor_gather] = {both.calls / 2, both.bytes / 2};
    costs[Phase::selective].traffic[Exchange::tensor_reduce] =
        block.forward_traffic[Exchange::tensor_reduce];
  }
  if (block.selective_traffic && !is_frozen)
    costs[Phase::selective].traffic = *block.selective_traffic;
  for (const Exchange closing : {Exchange::tensor_reduce, Exchange::tensor_gather}) {
    Volume& volume = costs[Phase::repeat].traffic[closing];
    if (stopped && volume.calls > 0) volume.add(-1, volume.bytes / volume.calls);
  }
  return costs;
}

}  // namespace

void Footprint::add(const Footprint& other, double times) {
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    trainable[group] += other.trainable[group] * times;
    frozen[group] += other.frozen[group] * times;
    frozen_bytes[group] += other.frozen_bytes[group] * times;
  }
  in_fp8 += other.in_fp8 * times;
  tensors += other.tensors * times;
  units += other.units * times;
  tables.parameters += other.tables.parameters * times;
  tables.weights += other.tables.weights * times;
  tables.gradients += other.tables.gradients * times;
  tables.optimizer += other.tables.optimizer * times;
  tables.on_host += other.tables.on_host * times;
  logits += other.logits * times;
  saved_activations += other.saved_activations * times;
  saved_selective += other.saved_selective * times;
  saved_input += other.saved_input * times;
  largest_trainable = std::max(largest_trainable, other.largest_trainable);
  largest_tensor = std::max(largest_tensor, other.largest_tensor);
  largest_frozen = std::max(largest_frozen, other.largest_frozen);
  largest_saved = std::max(largest_saved, other.largest_saved);
  largest_selective = std::max(largest_selective, other.largest_selective);
  largest_input = std::max(largest_input, other.largest_input);
  largest_dropped = std::max(largest_dropped, other.largest_dropped);
  largest_temporary = std::max(largest_temporary, other.largest_temporary);
}

void PassCost::add(const PassCost& other, double times) {
  compute += other.compute * times;
  attention += other.attention * times;
  linear += other.linear * times;
  launches += other.launches * times;
  tensors += other.tensors * times;
  units += other.units * times;
  for (const Exchange exchange : all_of<Exchange>()) {
    traffic[exchange].calls += other.traffic[exchange].calls * times;
    traffic[exchange].bytes += other.traffic[exchange].bytes * times;
  }
}

LayerCosts::LayerCosts(const Workload& workload, const SoftwareStack& stack, Split split,
                       const std::vector<DeviceModel>& devices, const Coefficients& coefficients) {
  if (workload.routing == Routing::learned && split.expert > 1)
    split.routing_scatter = coefficients("routing.scatter");
  blocks_ = blocks_of(workload, split);
  Count end = 0;
  for (const Blocks::Run& run : blocks_.runs) run_ends_.push_back(end += run.count);

  // With no score matrix to drop, each framework has its own idea of what is selective.
  const bool framework_defines_selective =
      workload.model.layer_stack && split.selective_by_operator && !split.keeps_matmul_results;
  const std::string_view framework = stack.framework->fitted_as;
  const double selective_share = framework_defines_selective ? coefficients("kept.selective") : 1;
  // Time goes by the usual padded length, and memory by the longest.
  Split longest = split;
  longest.length = split.longest;
  const Blocks fullest = split.length > 0 ? blocks_of(workload, longest) : Blocks{};
  for (const Block& block : (split.length > 0 ? fullest : blocks_).kinds)
    footprints_.push_back(
        footprint_of(block, split, block.selective_traffic ? 1 : selective_share));
  whole_ = footprint({0, end});
  // On a TPU, XLA drops the end of a recomputation as dead code.
  const Extras extras{
      split.gradient_width * coefficients("gradient.traffic", framework),
      stack.framework->recompute_stops_early || devices.front().kind() == DeviceKind::tpu};
  for (const DeviceModel& device : devices) {
    auto& of_pool = costs_.emplace_back();
    of_pool.reserve(blocks_.kinds.size());
    for (const Block& block : blocks_.kinds)
      of_pool.push_back(costs_of(block, split, device, extras));
    auto& totals = totals_.emplace_back();
    for (const Phase phase : all_of<Phase>())
      totals[phase] = cost({0, end}, phase, costs_.size() - 1);
  }
  // A search keeps tens of thousands of these, and the operators are most of their size.
  for (Block& block : blocks_.kinds) block.operators = std::vector<Operator>();
}

template <class Visit>
void LayerCosts::for_each_run(BlockRange range, Visit visit) const {
  for (std::size_t run = run_at(range.begin); range.begin < range.end; ++run) {
    const Count end = std::min(range.end, run_ends_[run]);
    visit(blocks_.runs[run].kind, static_cast<double>(end - range.begin));
    range.begin = end;
  }
}

Footprint LayerCosts::footprint(BlockRange range) const {
  Footprint sum;
  for_each_run(range, [&](std::size_t kind, double times) { sum.add(footprints_[kind], times); });
  return sum;
}

double LayerCosts::top_speed(std::size_t pool) const {
  double speed = 0;
  for (std::size_t kind = 0; kind < blocks_.kinds.size(); ++kind) {
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient}) {
      if (const Seconds first = costs_.front()[kind][phase].compute; first > Seconds{})
        speed = std::max(speed, first / costs_[pool][kind][phase].compute);
    }
  }
  return speed;
}

Seconds LayerCosts::compute_time(Count index) const {
  const Table<Phase, PassCost>& costs = costs_.front()[blocks_.runs[run_at(index)].kind];
  return costs[Phase::forward].compute + costs[Phase::backward].compute +
         costs[Phase::weight_gradient].compute;
}

PassCost LayerCosts::cost(BlockRange range, Phase phase, std::size_t pool) const {
  PassCost sum;
  for_each_run(range,
               [&](std::size_t kind, double times) { sum.add(costs_[pool][kind][phase], times); });
  return sum;
}

}  // namespace rehearse
