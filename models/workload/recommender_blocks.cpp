// A recommender in the manner of DLRM (Naumov et al., 2019): pooled lookups and a bottom MLP, an
// interaction of their vectors, and a top MLP.
#include <algorithm>
#include <cmath>

#include "models/workload/layer_blocks.hpp"
#include "models/workload/table_placement.hpp"

namespace rehearse {
namespace {

constexpr Bytes kRowIndex{8};
/// The cross network of MLPerf's DLRM-DCNv2: three layers of rank 512.
constexpr Count kCrossLayers = 3;
constexpr double kCrossRank = 512;

/// Of a device's memory. The rest is for activations, and for the margin of a safe plan.
constexpr double kRoomForTables = 0.8;
constexpr double kRoomForCache = 0.6;

struct PooledFeatures {
  double vectors = 0;
  double values = 0;
};

PooledFeatures pooled_features(const Recommender& model) {
  PooledFeatures features;
  for (const EmbeddingTables& table : model.tables) {
    features.vectors += static_cast<double>(table.count);
    features.values += static_cast<double>(table.count) * table.dim;
  }
  return features;
}

/// Tables stay in fp32 under mixed precision.
Bytes value_width(const Split& split) { return std::max(split.width(), width_of(Precision::fp32)); }

TablePlacement placement_of(const Recommender& model, const Workload& workload, const Split& split,
                            Count owners) {
  const bool sparse = model.embedding_gradients == EmbeddingGradients::sparse;
  const Bytes each =
      (sparse ? 1 : 2) * value_width(split) +
      state_per_parameter(workload.optimizer, static_cast<double>(model.tables.front().dim));
  const Bytes room =
      split.host_embeddings ? split.host_memory : kRoomForTables * split.device_memory;
  return place_tables(model.tables, {.devices = owners * split.tensor,
                                     .samples = split.micro_batch,
                                     .room = room / each,
                                     .may_replicate = owners > 1 && split.tensor == 1});
}

Operator lookup_of(const TableShare& share, double samples, const Split& split) {
  return {.name = "lookup",
          .kind = OperatorKind::gather,
          .moved = samples *
                   (share.values_read * value_width(split) + share.values_sent * split.width()),
          .saved_activations =
              samples * (share.rows_read * kRowIndex + share.values_sent * split.width()),
          .launches = 4};
}

/// The tables lie in host memory, and the device keeps a cache of rows with their state. A miss
/// fetches a row, and writes another back.
void move_to_host(const TableShare& share, double samples, const Split& split, Block& block) {
  TableState& tables = block.tables;
  tables.on_host = tables.weights + tables.gradients + tables.optimizer;
  const double cached = std::min(1.0, kRoomForCache * split.device_memory / tables.on_host);
  // A row that a pass looks up again is fetched once.
  const double touched = -std::expm1(-samples * share.values_read / share.values);
  const Bytes missed = (1 - cached) * touched * tables.on_host;
  for (Bytes* part : {&tables.weights, &tables.gradients, &tables.optimizer}) *part *= cached;
  block.operators.push_back({.name = "cache misses",
                             .kind = OperatorKind::host_gather,
                             .moved = missed,
                             .backward_factor = 1});
}

Block lookup_block(const Recommender& model, const Workload& workload, const Split& split) {
  const Bytes value = value_width(split);
  const Count owners = split.sharded_embeddings ? split.data : 1;
  const TablePlacement placement = placement_of(model, workload, split, owners);
  const TableShare& share = placement.sharded;
  const double served = static_cast<double>(split.micro_batch) * owners;
  const bool sparse = model.embedding_gradients == EmbeddingGradients::sparse;
  const Bytes pooled = pooled_features(model).values * split.micro_batch * split.width();

  Block block;
  Operator lookup = lookup_of(share, served, split);
  if (!sparse && owners == 1 && !split.host_embeddings) {
    lookup.trainable = share.values;
  } else if (share.values > 0) {
    const Bytes state = state_per_parameter(workload.optimizer, share.values / share.rows);
    block.tables = {share.values, share.values * value, sparse ? Bytes{} : share.values * value,
                    share.values * state};
    // The update is fused into the backward pass. A replica applies every replica's rows.
    const double samples = static_cast<double>(split.micro_batch) * split.data;
    const Bytes update =
        samples * share.values_read * (2 * value + split.width() + (sparse ? 2 * state : Bytes{}));
    lookup.backward_factor = update / lookup.moved;
    if (owners < split.data) {
      const Bytes rows = samples * (share.values_read * value + share.rows_read * kRowIndex);
      block.backward_traffic[Exchange::embedding_gather].add(1, rows);
      lookup.saved_activations += rows;
    }
  }
  if (owners > 1 && share.values > 0) {
    const Bytes vectors = served * share.values_sent * split.width();
    // The indices are sent a step ahead, with the input.
    block.forward_traffic[Exchange::embedding_dispatch].add(1, vectors);
    block.backward_traffic[Exchange::embedding_dispatch].add(1, vectors);
  }
  block.operators = {lookup};
  if (split.host_embeddings && share.values > 0) move_to_host(share, served, split, block);
  if (placement.replicated.values > 0) {
    block.operators.push_back(
        lookup_of(placement.replicated, static_cast<double>(split.micro_batch), split));
    block.operators.back().trainable = placement.replicated.values;
  }
  connect_layer(block, pooled, pooled, split);
  return block;
}

/// Returns the width of its output.
Count add_interaction(Blocks& blocks, const Recommender& model, Count bottom, const Split& split) {
  PooledFeatures features = pooled_features(model);
  features.vectors += bottom > 0 ? 1 : 0;
  features.values += static_cast<double>(bottom);
  const auto samples = static_cast<double>(split.micro_batch);
  const Bytes input = samples * features.values * split.width();
  Block block;
  block.operators = {{.name = "concatenate",
                      .kind = OperatorKind::library,
                      .moved = 2 * input,
                      .saved_activations = input,
                      .backward_factor = 1}};
  auto outputs = static_cast<Count>(features.values);
  if (model.interaction == Interaction::dot) {
    const double dim = features.values / features.vectors;
    block.operators.push_back(matmul("interaction", OperatorKind::product,
                                     {samples, features.vectors, features.vectors, dim},
                                     split.width()));
    block.operators.back().padded = true;
    outputs = static_cast<Count>(features.vectors * (features.vectors - 1) / 2) + bottom;
  }
  for (Count i = 0; model.interaction == Interaction::cross && i < kCrossLayers; ++i) {
    const double rank = std::min(kCrossRank, features.values);
    for (const MatrixShape& shape : {MatrixShape{1, samples, rank, features.values},
                                     MatrixShape{1, samples, features.values, rank}}) {
      Operator cross = matmul("cross", OperatorKind::linear, shape, split.width());
      cross.trainable = rank * features.values + features.values / 2;
      cross.saved_activations = input;
      block.operators.push_back(cross);
    }
    block.operators.push_back({.name = "cross sum", .moved = 4 * input});
  }
  block.input = input;
  block.output = samples * outputs * split.width();
  blocks.append(std::move(block));
  return std::max<Count>(outputs, 1);
}

/// `bypass` crosses these layers untouched, so that a pipeline has to send it on as well.
Count add_mlp(Blocks& blocks, Count inputs, const std::vector<Count>& widths, Bytes bypass,
              const Split& split) {
  for (const Count outputs : widths) {
    Block block = convolution_block({.inputs = inputs, .outputs = outputs}, split);
    block.output += bypass;
    blocks.append(std::move(block));
    inputs = outputs;
  }
  return inputs;
}

}  // namespace

Blocks blocks_of(const Recommender& model, const Workload& workload, const Split& split) {
  Blocks blocks;
  blocks.append(lookup_block(model, workload, split));
  const Count bottom =
      add_mlp(blocks, model.dense_features, model.bottom_mlp, blocks.kinds.front().output, split);
  add_mlp(blocks, add_interaction(blocks, model, bottom, split), model.top_mlp, {}, split);
  blocks.append(Block{});
  return blocks;
}

}  // namespace rehearse
