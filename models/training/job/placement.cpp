#include "models/training/job/placement.hpp"

#include <algorithm>

#include "models/training/job/torus_mapping.hpp"

namespace rehearse {
namespace {

std::vector<Operation> sync_operations(Sync sync) {
  if (sync == Sync::reduction_server) return {Operation::via_reducers};
  if (sync == Sync::parameter_server) return {Operation::push, Operation::pull};
  return {Operation::all_reduce};
}

}  // namespace

Placement::Placement(const ProcessGrid& grid, const Cluster& cluster)
    : grid_(grid), cluster_(cluster), devices_(device_count(cluster)) {
  Count stride = 1;
  for (const Axis axis : grid.order) {
    strides_[axis] = stride;
    stride *= grid.sizes[axis];
  }
  add_spec(ProcessGroupKind::tensor, {Operation::all_reduce, Operation::all_gather});
  add_spec(ProcessGroupKind::context, {Operation::send_recv});
  add_spec(ProcessGroupKind::shards, {Operation::all_gather});
  add_spec(ProcessGroupKind::copies, sync_operations(grid.sync));
  add_spec(ProcessGroupKind::sites, {Operation::all_reduce});
  if (grid.has_experts) {
    add_spec(ProcessGroupKind::expert_tensor, {Operation::all_gather});
    add_spec(ProcessGroupKind::expert, {Operation::all_to_all});
    add_spec(ProcessGroupKind::expert_shards, {Operation::all_gather});
    add_spec(ProcessGroupKind::expert_copies, sync_operations(grid.sync));
  }
  if (grid.has_tables) {
    add_spec(ProcessGroupKind::embedding,
             {grid.sharded_tables ? Operation::all_to_all : Operation::all_gather});
  }
  if (cluster.torus) lay_out_torus(*cluster.torus);
}

void Placement::add_spec(ProcessGroupKind group_kind, std::vector<Operation> operations) {
  const GroupShape shape = grid_.shape_of(group_kind);
  // Even a lone worker has to reach its parameter servers.
  if (shape.size == 1 && operations.front() != Operation::push) return;
  std::vector<Axis> axes;
  for (const Axis axis : grid_.order) {
    if (shape.first <= axis && axis <= shape.last && grid_.sizes[axis] > 1) axes.push_back(axis);
  }
  specs_.push_back({group_kind, std::move(axes), shape.stride, shape.size, std::move(operations)});
}

void Placement::lay_out_torus(const Torus& torus) {
  chip_of_rank_ = {0};
  for (const TorusDigit& digit : torus_digits(grid_, torus)) {
    Count step = digit.stride;
    for (std::size_t inner = 0; inner < digit.axis; ++inner) step *= torus.shape[inner];
    const std::size_t placed = chip_of_rank_.size();
    for (std::size_t rank = placed; rank < placed * digit.length; ++rank)
      chip_of_rank_.push_back(chip_of_rank_[rank - placed] + step);
  }
  rank_of_chip_.resize(chip_of_rank_.size());
  for (std::size_t rank = 0; rank < chip_of_rank_.size(); ++rank) {
    rank_of_chip_[chip_of_rank_[rank]] = static_cast<Count>(rank);
  }
}

Count Placement::device_of(Count rank) const {
  if (chip_of_rank_.empty()) return rank;
  const Count in_slice = rank % static_cast<Count>(chip_of_rank_.size());
  return rank - in_slice + chip_of_rank_[in_slice];
}

std::vector<std::pair<Count, std::size_t>> stages_on_pools(const Job& job) {
  const Count stages = job.strategy.pipeline;
  const std::vector<Pool>& pools = job.cluster->pools;
  std::vector<std::pair<Count, std::size_t>> pairs;
  pairs.reserve(stages * pools.size());
  Count stride = 1;
  if (pools.size() > 1) {
    const ProcessGrid grid(job);
    for (const auto* axis = grid.order.data(); *axis != Axis::pipeline; ++axis)
      stride *= grid.sizes[*axis];
  }
  for (Count stage = 0; stage < stages; ++stage) {
    Count begin = 0;
    for (std::size_t pool = 0; pool < pools.size(); ++pool) {
      const Count end = begin + pools[pool].nodes * pools[pool].machine.devices;
      // Runs of `stride` devices take the stages in turn.
      const Count first = begin / stride;
      if (pools.size() == 1 ||
          first + (stage + stages - first % stages) % stages <= (end - 1) / stride)
        pairs.emplace_back(stage, pool);
      begin = end;
    }
  }
  return pairs;
}

Count Placement::stage_of(Count device) const {
  if (rank_of_chip_.empty()) return coordinate(device, Axis::pipeline);
  const Count chip = device % static_cast<Count>(rank_of_chip_.size());
  return coordinate(device - chip + rank_of_chip_[chip], Axis::pipeline);
}

bool Placement::repeats(const ProcessGroupSpec& spec, Count replicas) const {
  if (std::ranges::find(spec.axes, Axis::data) == spec.axes.end()) return true;
  if (spec.axes.back() != Axis::data) return false;
  Count whole = 1;
  for (const Axis axis : spec.axes) whole *= grid_.sizes[axis];
  const Count shift = whole / grid_.sizes[Axis::data] * replicas;
  // The shift either maps each group on to another, or moves the members of a group round.
  const Count reach = spec.stride * spec.size;
  return shift % reach == 0 || (reach == whole && shift % spec.stride == 0);
}

Period Placement::period(const Network& network) const {
  const Count stride = strides_[Axis::data];
  const Count span = stride * grid_.sizes[Axis::data];
  for (const Count replicas : divisors_of(grid_.sizes[Axis::data])) {
    if (network.repeats(stride * replicas, span) &&
        std::ranges::all_of(
            specs_, [&](const ProcessGroupSpec& spec) { return repeats(spec, replicas); })) {
      return {stride * replicas, span};
    }
  }
  return no_period();
}

std::vector<Group> Placement::groups_of(const ProcessGroupSpec& spec, Period period) const {
  const auto index_of = [&](Count rank) {
    Count index = 0;
    Count weight = 1;
    for (const Axis axis : spec.axes) {
      index += weight * coordinate(rank, axis);
      weight *= grid_.sizes[axis];
    }
    return index;
  };
  const auto offset_of = [&](Count index) {
    Count offset = 0;
    for (const Axis axis : spec.axes) {
      offset += index % grid_.sizes[axis] * strides_[axis];
      index /= grid_.sizes[axis];
    }
    return offset;
  };
  std::vector<Group> groups;
  for (Count listed = 0; listed < period.listed(devices_); ++listed) {
    const Count first = period.device_at(listed);
    const Count index = index_of(first);
    if (index / spec.stride % spec.size != 0) continue;
    Group group{{}, 1, period.shift};
    for (Count position = 0; position < spec.size; ++position) {
      const Count rank = first - offset_of(index) + offset_of(index + position * spec.stride);
      if (rank % period.span >= period.shift) break;
      group.members.push_back(device_of(rank));
    }
    group.copies = spec.size / group.listed();
    groups.push_back(std::move(group));
  }
  return groups;
}

ProcessGroups Placement::pairs(Count stages_on, Operation operation, Period period) const {
  const Count stages = grid_.sizes[Axis::pipeline];
  const bool circular = operation == Operation::send && grid_.circular;
  ProcessGroups of_kind{{operation}, {}, operation == Operation::send};
  for (Count listed = 0; listed < period.listed(devices_); ++listed) {
    const Count rank = period.device_at(listed);
    const Count stage = coordinate(rank, Axis::pipeline);
    const Count target = (stage + stages_on + stages) % stages;
    if (target != stage + stages_on && !circular) continue;
    of_kind.groups.push_back(
        {{device_of(rank), device_of(rank + (target - stage) * strides_[Axis::pipeline])}});
  }
  return of_kind;
}

std::vector<ProcessGroups> Placement::process_groups(Period period) const {
  Table<ProcessGroupKind, ProcessGroups> process_groups;
  for (const ProcessGroupSpec& spec : specs_)
    process_groups[spec.group_kind] = {spec.operations, groups_of(spec, period)};
  const Count stages = grid_.sizes[Axis::pipeline];
  if (stages > 1) {
    process_groups[ProcessGroupKind::next_stage] = pairs(1, Operation::send, period);
    process_groups[ProcessGroupKind::previous_stage] = pairs(-1, Operation::send, period);
    if (grid_.tied_embeddings) {
      process_groups[ProcessGroupKind::tied_embedding] =
          pairs(stages - 1, Operation::all_reduce, period);
    }
  }
  if (grid_.offloads) {
    process_groups[ProcessGroupKind::host].operations = {Operation::to_host, Operation::from_host};
    for (Count listed = 0; listed < period.listed(devices_); ++listed) {
      process_groups[ProcessGroupKind::host].groups.push_back({{period.device_at(listed)}});
    }
  }
  // XLA runs one program on all the chips of a stage, whose collectives therefore start together.
  if (cluster_.torus && cluster_.faults.empty()) {
    for (ProcessGroups& of_kind : process_groups.values) {
      of_kind.teams.resize(grid_.sizes[Axis::pipeline]);
      for (std::size_t group = 0; group < of_kind.groups.size(); ++group)
        of_kind.teams[stage_of(of_kind.groups[group].members.front())].push_back(group);
      std::erase_if(of_kind.teams, [](const auto& team) { return team.empty(); });
    }
  }
  return {std::make_move_iterator(process_groups.values.begin()),
          std::make_move_iterator(process_groups.values.end())};
}

}  // namespace rehearse
