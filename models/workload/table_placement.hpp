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

/// Tables larger than a device's fair share are cut by row over all devices. The others stay whole,
/// and go where they add least to memory and lookups together. Lookups are taken to be uniform.
TableShare place_tables(std::vector<EmbeddingTables> tables, Count devices);

}  // namespace rehearse
