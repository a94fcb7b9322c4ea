#include "models/workload/table_placement.hpp"

#include <algorithm>
#include <functional>

namespace rehearse {
namespace {

double values_in(const EmbeddingTables& table) {
  return static_cast<double>(table.rows) * table.dim;
}

/// `pieces` devices share each of `tables` tables, and each sends back its own partial sum.
void add(TableShare& share, const EmbeddingTables& table, double tables, double pieces) {
  const double part = tables / pieces;
  share.values += part * values_in(table);
  share.rows += part * table.rows;
  share.rows_read += part * table.lookups;
  share.values_read += part * table.lookups * table.dim;
  share.values_sent += part * std::clamp(table.lookups, 1.0, pieces) * table.dim;
}

}  // namespace

TableShare place_tables(std::vector<EmbeddingTables> tables, Count devices) {
  TableShare all;
  for (const EmbeddingTables& table : tables) add(all, table, static_cast<double>(table.count), 1);
  std::ranges::stable_sort(tables, std::greater<>(), values_in);

  TableShare everywhere;
  std::vector<TableShare> shares;
  const auto burden = [&](const TableShare& share) {
    return share.values / all.values + share.values_read / all.values_read;
  };
  for (const EmbeddingTables& table : tables) {
    if (values_in(table) > all.values / devices) {
      add(everywhere, table, static_cast<double>(table.count), static_cast<double>(devices));
      continue;
    }
    const Count rounds = table.count / devices;
    add(everywhere, table, static_cast<double>(rounds), 1);
    for (Count left = table.count % devices; left > 0; --left) {
      if (static_cast<Count>(shares.size()) < devices) {
        add(shares.emplace_back(), table, 1, 1);
      } else {
        add(*std::ranges::min_element(shares, {}, burden), table, 1, 1);
      }
    }
  }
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

}  // namespace rehearse
