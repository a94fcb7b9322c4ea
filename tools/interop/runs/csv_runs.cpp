#include <algorithm>
#include <optional>
#include <regex>
#include <set>
#include <utility>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "tools/interop/runs/measured_runs.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/scenario/short_keys.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {
namespace {

struct Heading {
  std::string key;
  std::string unit;
};

/// A dotted key or the last word of one, perhaps with a unit: `Step time (ms)`, `step_time_ms`.
Heading heading_of(const std::string& text) {
  static const std::regex kWithUnit(R"((.*?) *(?:[(\[]([^()\[\]]*)[)\]]|_(s|ms|us|[mg]i?b)))",
                                    std::regex::icase);
  std::smatch match;
  const bool has_unit = text.size() < 200 && std::regex_match(text, match, kWithUnit);
  Heading heading{has_unit ? match.str(1) : text, has_unit ? match.str(2) + match.str(3) : ""};
  std::ranges::transform(heading.key, heading.key.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  heading.key = heading.key == "notes" ? "note" : full_key(heading.key);
  return heading;
}

std::string key_of(const std::string& text) { return heading_of(text).key; }

bool is_header(const std::vector<Node>& cells) {
  return cells.size() > 1 && std::ranges::any_of(cells, [](const Node& cell) {
           return key_of(cell.text).starts_with("measured.");
         });
}

/// The keys of the columns that are people's own. One that looks like a slip is an error.
std::set<std::string> unknown_columns(const std::vector<Node>& header,
                                      std::vector<Diagnostic>& warnings) {
  const std::vector<std::string>& known = short_names();
  std::set<std::string> unknown;
  for (const Node& heading : header) {
    const std::string key = key_of(heading.text);
    const std::string first_word = key.substr(0, key.find_first_of(".["));
    if (key.empty() || key.starts_with("x-") || std::ranges::count(known, first_word) > 0) continue;
    if (likely_meant(first_word, known))
      throw InputError(unknown_name(heading.at, first_word, "column", known));
    unknown.insert(key);
    warnings.push_back({heading.at,
                        fmt::format("the column `{}` is not a key, and is left out", heading.text),
                        "if it describes the job, name it by its key in docs/format.md"});
  }
  return unknown;
}

/// What a row lacks is the row's fault, and not its heading's.
void locate_maps(Node& node, const Location& row, const Source* header) {
  if (!node.is_map() || (node.key_at.source && node.key_at.source.get() != header)) return;
  node.key_at = node.key.empty() ? Location{} : row;
  for (Node& child : node.children) locate_maps(child, row, header);
}

/// Semicolons go with decimal commas. Elsewhere, only a measurement may have one.
Node value_of(Node cell, const Heading& heading, char separator) {
  if (cell.text.starts_with('[') || cell.text.starts_with('{')) {
    return parse_document(std::make_shared<const Source>(
        Source{cell.at.source->name, cell.text, cell.at.source->first_line}));
  }
  const bool measured = heading.key.starts_with("measured.");
  const bool small_unit =
      !heading.unit.empty() &&
      std::string_view("mMu").find(heading.unit.front()) != std::string_view::npos;
  if (measured && (separator == ';' ? small_unit && may_be_thousands(cell.text, '.')
                                    : may_be_thousands(cell.text, ',')))
    fail(cell.at, fmt::format("`{}` may be thousands or a decimal", cell.text),
         "write thousands without a separator, and a decimal with one more digit");
  if ((separator == ';' || measured) && std::ranges::count(cell.text, ',') == 1 &&
      cell.text.find('.') == std::string::npos)
    std::ranges::replace(cell.text, ',', '.');
  return cell;
}

Node document_of(const std::vector<Node>& header, const std::vector<Node>& cells, char separator,
                 const std::set<std::string>& unknown) {
  Node document{Node::Kind::map, {}, {cells.front().at.source}};
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cells[column].text.empty()) continue;
    if (column >= header.size() || header[column].text.empty()) {
      fail(cells[column].at, "this value has no heading",
           "quote a value that holds the separator, or name its column");
    }
    const Heading heading = heading_of(header[column].text);
    const std::string& key = heading.key;
    if (unknown.contains(key)) continue;
    Node value = value_of(cells[column], heading, separator);
    if (key.starts_with("measured.") && normalised(value.text) == "oom") {
      value.text = "false";
      set_key(document, "measured.fits", header[column].at, std::move(value));
      continue;
    }
    const std::string& unit = heading.unit;
    if (!unit.empty() && key.starts_with("measured.") &&
        value.text.find_first_not_of("0123456789.eE+-") == std::string::npos)
      value.text += " " + unit;
    set_key(document, key, header[column].at, std::move(value));
  }
  locate_maps(document, cells.front().at, header.front().at.source.get());
  return document;
}

}  // namespace

std::vector<Node> csv_documents(const Lines& lines, std::vector<Diagnostic>& warnings) {
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    for (const char separator : {',', ';', '\t'}) {
      const std::vector<Node> header = cells_of(*line, separator).value_or(std::vector<Node>{});
      if (!is_header(header)) continue;
      std::set<std::string> keys;
      for (const Node& heading : header) {
        if (heading.text.empty() || keys.insert(key_of(heading.text)).second) continue;
        fail(heading.at, fmt::format("the column `{}` is given twice", heading.text),
             "remove one of the two");
      }
      const std::set<std::string> unknown = unknown_columns(header, warnings);
      std::vector<Node> documents;
      while (++line != lines.end()) {
        if (is_blank_or_comment((*line)->text)) continue;
        const std::vector<Node> cells = row_at(line, lines.end(), separator);
        if (cells.empty()) continue;
        Node document = document_of(header, cells, separator, unknown);
        if (!document.children.empty()) documents.push_back(std::move(document));
      }
      return documents;
    }
  }
  fail({lines.front()},
       "this is not JSON Lines, the output of nccl-tests, or a table with a `step_time` column",
       "docs/calibration.md shows the three forms");
}

}  // namespace rehearse
