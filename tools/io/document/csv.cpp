#include "tools/io/document/csv.hpp"

#include <sstream>
#include <utility>

#include <boost/algorithm/string.hpp>
#include <csv.h>

namespace rehearse {

Lines lines_of(const Source& source) {
  Lines lines;
  std::istringstream stream(source.text);
  std::size_t number = 0;
  for (std::string text; std::getline(stream, text);) {
    ++number;
    text.erase(text.find_last_not_of(" \r") + 1);
    if (!text.empty())
      lines.push_back(
          std::make_shared<const Source>(Source{source.name, text, number, source.folder}));
  }
  return lines;
}

std::optional<std::vector<Node>> cells_of(const std::shared_ptr<const Source>& line,
                                          char separator) {
  struct Row {
    const std::shared_ptr<const Source>& line;
    std::size_t start = 0;
    std::size_t at = 0;
    std::vector<Node> cells{};
    /// The last cell goes on, as one like `"a" b` does.
    bool continues = false;
  } row{line};
  const auto add_cell = [](void* text, std::size_t size, void* data) {
    Row& its = *static_cast<Row*>(data);
    if (!std::exchange(its.continues, false))
      its.cells.push_back({Node::Kind::scalar, {}, {its.line, its.start}});
    Node& cell = its.cells.back();
    if (size > 0) cell.text.append(static_cast<const char*>(text), size);
    cell.at.length = its.at - cell.at.offset;
    its.start = its.at + 1;
  };
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> freed(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_term_func(&parser, [](unsigned char /*byte*/) { return 0; });
  // One byte at a time, so that each cell knows its place.
  const auto feed = [&] {
    return csv_parse(&parser, &line->text[row.at], 1, add_cell, nullptr, &row) == 1;
  };
  for (; row.at < line->text.size(); ++row.at) {
    if (feed()) continue;
    csv_fini(&parser, add_cell, nullptr, &row);
    if (line->text[row.at - 1] == ' ') row.cells.back().text += ' ';
    row.continues = true;
    feed();
  }
  if (csv_fini(&parser, add_cell, nullptr, &row) != 0) return std::nullopt;
  for (Node& cell : row.cells) boost::trim(cell.text);
  return std::move(row.cells);
}

std::vector<Node> row_at(Lines::const_iterator& line, Lines::const_iterator end, char separator) {
  constexpr int kMostLines = 100;
  const std::shared_ptr<const Source> first = *line;
  Source row = *first;
  for (int count = 1;; ++count) {
    if (auto cells = cells_of(std::make_shared<const Source>(row), separator))
      return std::move(*cells);
    if (++line == end || count == kMostLines) break;
    row.text += "\n" + (*line)->text;
  }
  fail({first, first->text.rfind('"')}, "this quote is never closed", "add the closing quote");
}

}  // namespace rehearse
