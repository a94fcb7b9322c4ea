#pragma once

#include "models/training/lowering/data_parallel_policy.hpp"
#include "models/training/lowering/layer_comm.hpp"

namespace rehearse {

/// One class of devices that do the same at the same times.
struct RankClass {
  std::size_t index;
  Count device;
  Count stage;
  std::size_t pool;
  double speed;
  /// That of the slowest device of its stage and pool, which it waits for.
  double pace = speed;
};

/// What a device does from its last pass to the end of the step, in this order.
struct Closing {
  CommOps reductions;
  /// The sum of the two copies of a tied embedding.
  std::optional<CommOp> tied;
  Seconds optimizer;
  Seconds host;
  CommOps updates;
};

/// A job with all that has been worked out about it, short of its tasks.
struct Plan {
  Plan(const Job& job, const LayerCosts& costs, const std::vector<DeviceModel>& devices,
       const StepConstants& constants)
      : job(job),
        costs(costs),
        devices(devices),
        constants(constants),
        data_parallel(job, constants),
        shape(pipeline_shape(job)),
        chunks(chunks_of(job)) {}

  const Job& job;
  const LayerCosts& costs;
  /// One for each pool.
  const std::vector<DeviceModel>& devices;
  const StepConstants& constants;
  DataParallelPolicy data_parallel;
  PipelineShape shape;
  std::vector<Chunk> chunks;
  /// What a nearly full allocator adds to a step. Bounds leave it out.
  Seconds allocator_stall;
  /// Only the forward passes run, and nothing is updated.
  bool forward_only = false;

  /// The segments of a pass, in the order of work: one, or one for each bucket of state.
  [[nodiscard]] std::vector<BlockRange> cut(BlockRange blocks, Phase phase, bool by_bucket) const;
  /// A later stage gathers its first chunk while the pipeline fills, and reduces it while the
  /// pipeline drains, as Megatron does.
  [[nodiscard]] bool moves_state_in_bubble(const Chunk& chunk) const {
    return chunk.stage > 0 && &chunk == &chunks[shape.position(chunk.stage, 0)] &&
           !data_parallel.fetches_every_pass() && !data_parallel.reduces_every_pass();
  }
  [[nodiscard]] Bytes offloaded_activations(const Chunk& part) const;
  /// What a pass over the chunk at `position` sends on; nothing at the ends of the model, and
  /// between two chunks of one stage.
  [[nodiscard]] std::optional<CommOp> sent_by(Phase phase, Count position) const;
  [[nodiscard]] Closing closing(const RankClass& rank) const;
  /// The host's pause before each pass of a pipeline.
  [[nodiscard]] Seconds pause() const { return shape.stages > 1 ? constants.per_pass : Seconds{}; }
  /// The pass that completes the gradients of the weights.
  [[nodiscard]] Phase gradient_phase() const {
    return shape.defers_weight_gradients() ? Phase::weight_gradient : Phase::backward;
  }
};

/// A job's devices and links, folded.
struct Layout {
  FoldedCluster cluster;
  std::vector<RankClass> ranks;
};

Layout layout_of(const ProcessGrid& grid, const SoftwareStack& stack, const Network& network,
                 const std::vector<double>& server_shares, const Coefficients& coefficients,
                 bool fold, bool keeps_places = false);

}  // namespace rehearse
