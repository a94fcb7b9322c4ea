#include "models/training/cost/stages.hpp"

namespace rehearse {
namespace {

/// Entry `index` of `even_split(amount, parts)`.
Count even_share(Count amount, Count parts, Count index) {
  const Count extra = amount % parts;
  const Count first = (parts - extra) / 2;
  return amount / parts + (first <= index && index < first + extra ? 1 : 0);
}

}  // namespace

std::vector<Count> even_split(Count layers, Count parts) {
  std::vector<Count> split(parts);
  for (Count index = 0; index < parts; ++index) split[index] = even_share(layers, parts, index);
  return split;
}

std::vector<Count> layers_per_chunk(const Job& job) {
  const PipelineShape shape = pipeline_shape(job);
  const std::vector<Count>& given = job.strategy.layers_per_stage;
  const Count count = shape.stages * shape.chunks;
  if (given.empty() || count == 1) return even_split(layer_count(job.workload->model), count);
  if (static_cast<Count>(given.size()) == count) return given;
  std::vector<Count> layers(count);
  for (Count stage = 0; stage < shape.stages; ++stage) {
    for (Count chunk = 0; chunk < shape.chunks; ++chunk) {
      // The first stage's short chunk is its first, and every other stage's is its last.
      const Count turn = stage == 0 ? shape.chunks - 1 - chunk : chunk;
      layers[shape.position(stage, chunk)] =
          given[stage] / shape.chunks + (turn < given[stage] % shape.chunks ? 1 : 0);
    }
  }
  return layers;
}

bool has_even_chunks(const Job& job) {
  const auto [least, most] = std::ranges::minmax(layers_per_chunk(job));
  return least == most;
}

std::vector<Chunk> chunks_of(const Job& job) {
  const PipelineShape shape = pipeline_shape(job);
  const Strategy& strategy = job.strategy;
  std::vector<Chunk> chunks;
  chunks.reserve(shape.stages * shape.chunks);
  Count begin = 1;
  for (const Count layers : layers_per_chunk(job)) {
    chunks.push_back({{begin, begin + layers}, {begin, begin}});
    begin += layers;
  }
  for (Count index = 0; index < shape.chunks; ++index) {
    const Count most = strategy.recompute != Recompute::full ? 0
                       : strategy.recompute_layers
                           ? even_share(*strategy.recompute_layers, shape.chunks, index)
                           : begin;
    for (Count stage = 0; stage < shape.stages; ++stage) {
      Chunk& chunk = chunks[shape.position(stage, index)];
      chunk.stage = stage;
      chunk.recomputed.end += std::min(most, chunk.blocks.size());
    }
  }
  --chunks.front().blocks.begin;
  ++chunks.back().blocks.end;
  return chunks;
}

Footprint held_by(const LayerCosts& costs, const std::vector<Chunk>& chunks,
                  const PipelineShape& shape, Count stage) {
  Footprint held;
  const auto blocks_in = [&](Count chunk) { return chunks[shape.position(stage, chunk)].blocks; };
  for (Count chunk = 0, end = 1; chunk < shape.chunks; chunk = end++) {
    const BlockRange blocks = blocks_in(chunk);
    while (end < shape.chunks && costs.alike(blocks, blocks_in(end))) ++end;
    held.add(costs.footprint(blocks), end - chunk);
  }
  return held;
}

ChunkPass pass_over(const Job& job, const LayerCosts& costs, const Chunk& part, Phase phase,
                    std::size_t pool) {
  ChunkPass pass{{}, costs.cost(part.blocks, phase, pool)};
  if (phase != Phase::backward) return pass;
  if (!pipeline_shape(job).defers_weight_gradients()) {
    pass.own.add(costs.cost(part.blocks, Phase::weight_gradient, pool));
  }
  if (job.strategy.recompute == Recompute::selective) {
    pass.repeated = costs.cost(part.blocks, Phase::selective, pool);
  } else if (job.strategy.recompute == Recompute::full) {
    pass.repeated = costs.cost(part.blocks.within(part.recomputed), Phase::repeat, pool);
  }
  return pass;
}

}  // namespace rehearse
