#include "models/training/job/process_grid.hpp"

namespace rehearse {

ProcessGrid::ProcessGrid(const Job& job)
    : sizes{{job.strategy.tensor, job.strategy.context, job.strategy.data, job.strategy.pipeline}},
      order(job.strategy.order),
      expert(job.strategy.expert),
      expert_tensor(job.strategy.expert_tensor),
      replication{{replication_of(job, ParameterGroup::dense),
                   replication_of(job, ParameterGroup::expert)}},
      collective(job.strategy.collective),
      sync(effective_sync(job)),
      islands(island_count(job)),
      has_tables(job.workload->model.recommender() != nullptr),
      sharded_tables(shards_tables(job.strategy)),
      circular(job.strategy.virtual_stages > 1),
      offloads(rehearse::offloads(job.strategy)) {
  has_experts = experts_of(job.workload->model) != nullptr;
  tied_embeddings = has_tied_embeddings(job.workload->model) && pipeline_shape(job).ends_apart();
}

GroupShape ProcessGrid::shape_of(ProcessGroupKind group_kind) const {
  const auto along = [&](Axis axis) { return GroupShape{axis, axis, 1, sizes[axis]}; };
  const auto in_stage = [](Count stride, Count size) {
    return GroupShape{Axis::tensor, Axis::data, stride, size};
  };
  const Replication& dense = replication[ParameterGroup::dense];
  const Replication& experts = replication[ParameterGroup::expert];
  switch (group_kind) {
    case ProcessGroupKind::tensor:
      return along(Axis::tensor);
    case ProcessGroupKind::context:
      return along(Axis::context);
    case ProcessGroupKind::embedding:
      return along(Axis::data);
    case ProcessGroupKind::shards:
      return {Axis::context, Axis::data, 1, dense.shards};
    case ProcessGroupKind::copies:
      return {Axis::context, Axis::data, dense.shards, dense.copies};
    case ProcessGroupKind::sites:
      return {Axis::data, Axis::data, sizes[Axis::data] / islands, islands};
    case ProcessGroupKind::expert_tensor:
      return in_stage(1, expert_tensor);
    case ProcessGroupKind::expert:
      return in_stage(expert_tensor, expert);
    case ProcessGroupKind::expert_shards:
      return in_stage(expert_tensor * expert, experts.shards);
    case ProcessGroupKind::expert_copies:
      return in_stage(expert_tensor * expert * experts.shards, experts.copies);
    default:
      return {};
  }
}

}  // namespace rehearse
