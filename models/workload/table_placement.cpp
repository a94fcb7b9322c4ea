#include "models/workload/table_placement.hpp"

#include <algorithm>
#include <functional>

namespace rehearse {
namespace {

/// A narrower piece of a row wastes most of a 128-byte read.
constexpr Count kNarrowestColumn = 32;
/// What a value costs to send there and back, and an index to send, in reads of one value from
/// device memory.
constexpr double kSendingCost = 10;
constexpr double kIndexCost = 20;

/// One way to place all tables.
struct Cut {
  /// The most pieces that a table is cut into by column.
  Count columns;
  enum class ByRow : std::uint8_t { none, large_tables, last_round } by_row;
};

double values_in(const EmbeddingTables& table) {
  return static_cast<double>(table.rows) * table.dim;
}

/// `pieces` devices share the rows of each of `tables` tables, and each sends back its own partial
/// sum.
void add(TableShare& share, const EmbeddingTables& table, double tables, double pieces) {
  const double part = tables / pieces;
  share.values += part * values_in(table);
  share.rows += part * table.rows;
  share.rows_read += part * table.lookups;
  share.values_read += part * table.lookups * table.dim;
  share.values_sent += part * std::clamp(table.lookups, 1.0, pieces) * table.dim;
}

/// Each piece is a narrower table with all the rows, and so gets all the indices.
EmbeddingTables by_column(EmbeddingTables table, Count most) {
  for (Count pieces = 2; pieces <= most && table.dim % 2 == 0 && table.dim >= 2 * kNarrowestColumn;
       pieces *= 2) {
    table.dim /= 2;
    table.count *= 2;
  }
  return table;
}

TableShare most_of(const TableShare& everywhere, const std::vector<TableShare>& shares) {
  TableShare most = everywhere;
  for (const TableShare& share : shares) {
    for (double TableShare::*figure :
         {&TableShare::values, &TableShare::rows, &TableShare::values_read,
          &TableShare::values_sent, &TableShare::rows_read}) {
      most.*figure = std::max(most.*figure, everywhere.*figure + share.*figure);
    }
  }
  return most;
}

/// The largest first, each where it adds least to memory and lookups together.
TableShare place(const std::vector<EmbeddingTables>& tables, const TableShare& all, Count devices,
                 const Cut& cut) {
  const auto group = static_cast<double>(devices);
  const auto burden = [&](const TableShare& share) {
    return share.values / all.values + share.values_read / all.values_read;
  };
  TableShare everywhere;
  std::vector<TableShare> shares;
  for (const EmbeddingTables& table : tables) {
    const Count rounds = table.count / devices;
    const Count rest = table.count % devices;
    add(everywhere, table, static_cast<double>(rounds), 1);
    const EmbeddingTables piece =
        by_column({rest, table.rows, table.dim, table.lookups}, cut.columns);
    if (cut.by_row == Cut::ByRow::last_round ||
        (cut.by_row == Cut::ByRow::large_tables && values_in(piece) > all.values / group)) {
      add(everywhere, table, static_cast<double>(rest), group);
      continue;
    }
    const Count piece_rounds = piece.count / devices;
    add(everywhere, piece, static_cast<double>(piece_rounds), 1);
    for (Count left = piece.count % devices; left > 0; --left) {
      add(std::ssize(shares) < devices ? shares.emplace_back()
                                       : *std::ranges::min_element(shares, {}, burden),
          piece, 1, 1);
    }
  }
  return most_of(everywhere, shares);
}

}  // namespace

TablePlacement place_tables(std::vector<EmbeddingTables> tables, const TableGroup& group) {
  TablePlacement placement;
  TableShare all;
  // A reduction sends twice the rows in fp32, where a lookup sends a 16-bit vector and its
  // gradient.
  const auto is_replicated = [&](const EmbeddingTables& its) {
    return group.may_replicate && 2 * its.rows <= group.samples;
  };
  for (const EmbeddingTables& table : tables)
    add(is_replicated(table) ? placement.replicated : all, table, static_cast<double>(table.count),
        1);
  std::erase_if(tables, is_replicated);
  placement.sharded = all;
  if (tables.empty() || group.devices == 1) return placement;

  std::ranges::stable_sort(tables, std::greater<>(), values_in);
  const auto rank = [&](const TableShare& its) {
    return std::pair(std::max(its.values, group.room),
                     its.values_read + kSendingCost * its.values_sent + kIndexCost * its.rows_read);
  };
  for (const Cut::ByRow by_row :
       {Cut::ByRow::none, Cut::ByRow::large_tables, Cut::ByRow::last_round}) {
    for (const Count columns : {1, 2, 4, 8}) {
      const TableShare share = place(tables, all, group.devices, {columns, by_row});
      if (rank(share) < rank(placement.sharded)) placement.sharded = share;
    }
  }
  return placement;
}

}  // namespace rehearse
