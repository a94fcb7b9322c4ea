#pragma once

#include <vector>

#include "models/schedule/schedule.hpp"
#include "models/training/cost/layer_costs.hpp"

namespace rehearse {

/// The blocks that one device runs in one go.
struct Chunk {
  BlockRange blocks;
  /// Those of them under full recomputation.
  BlockRange recomputed;
  Count stage = 0;
};

/// Shares `layers` out evenly, with the remainder in the middle: the ends hold the embeddings.
std::vector<Count> even_split(Count layers, Count parts);

/// The layers of each chunk, in the order of `chunks_of`.
std::vector<Count> layers_per_chunk(const Job& job);
bool has_even_chunks(const Job& job);

/// The chunks in the order of the model, which `PipelineShape::position` indexes.
std::vector<Chunk> chunks_of(const Job& job);

/// All the chunks of one stage together.
Footprint held_by(const LayerCosts& costs, const std::vector<Chunk>& chunks,
                  const PipelineShape& shape, Count stage);

/// The cost of one pass of a schedule over part of a chunk.
struct ChunkPass {
  PassCost repeated;
  PassCost own;
};
ChunkPass pass_over(const Job& job, const LayerCosts& costs, const Chunk& part, Phase phase,
                    std::size_t pool);

}  // namespace rehearse
