#pragma once

#include <vector>

#include "models/workload/model.hpp"

namespace rehearse {

/// What the most loaded device gets of the embedding tables. Each figure is its own maximum.
struct TableShare {
  double values = 0;
  double rows = 0;
  /// For each sample of the whole group: values read, and pooled values sent to the sample's owner.
  double values_read = 0;
  double values_sent = 0;
  double rows_read = 0;
};

struct TablePlacement {
  TableShare sharded;
  /// The tables that every device has whole, and trains like dense weights.
  TableShare replicated;
};

struct TableGroup {
  Count devices = 1;
  /// The samples of one device in a pass.
  Count samples = 1;
  /// The values that one device has room for.
  double room = 0;
  bool may_replicate = false;
};

/// A table is replicated where its gradient is less traffic than its vectors. The others are
/// placed whole, or cut by column or by row: the way with the least traffic among those that fit,
/// or else with the least memory. Lookups are taken to be uniform.
TablePlacement place_tables(std::vector<EmbeddingTables> tables, const TableGroup& group);

}  // namespace rehearse
