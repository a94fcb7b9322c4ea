#include "tools/report/page.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/color.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kNarrowestColumn = 9;

Json cell_json(const std::string& cell) {
  const bool is_bar = !cell.empty() && cell.find_first_not_of('#') == std::string::npos;
  return is_bar ? Json{{"bar", cell.size()}} : Json(cell);
}

}  // namespace

std::string single_quoted(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return (letter < 128 && std::isalnum(letter) != 0) ||
           std::string_view("-_./=,:+@%").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return !text.empty() && std::ranges::all_of(text, is_plain) ? text : single_quoted(text);
}

void Page::block(std::string_view kind, Json fields) {
  fields["kind"] = kind;
  fields["section"] = name_of(section_);
  text_ += json_text(fields, false);
}

void Page::blank_line() {
  if (!style_.blocks) text_ += '\n';
}

void Page::heading(std::string_view text) {
  if (!style_.blocks) return wrap(text, 0);
  block("heading", {{"text", text}});
}

void Page::drawing(const std::vector<std::string>& lines) {
  if (style_.blocks) return;
  for (const std::string& line : lines) text_ += harmless(line) + '\n';
}

void Page::add_bold(std::string_view text) {
  text_ += style_.colour ? fmt::format(fmt::emphasis::bold, "{}", text) : std::string(text);
}

void Page::wrap(std::string_view text, std::size_t indent) {
  const std::size_t room = kWidth - indent;
  while (text.size() > room) {
    std::size_t end = text.rfind(' ', room);
    // A flag stays with its value.
    if (end != std::string_view::npos && end > 6 && text.substr(0, end).ends_with("(--set"))
      end -= 7;
    if (end == std::string_view::npos) end = text.find(' ');
    if (end == std::string_view::npos) break;
    text_ += harmless(text.substr(0, end)) + '\n' + std::string(indent, ' ');
    text.remove_prefix(end + 1);
  }
  text_ += harmless(text) + '\n';
}

void Page::paragraph(std::string_view text) {
  if (!style_.blocks) return wrap(text, 0);
  block("paragraph", {{"text", text}});
}

void Page::item(std::string_view label, std::string_view text) {
  if (style_.blocks) {
    block("item", {{"label", label}, {"text", text}});
    return;
  }
  add_bold(label);
  text_.append(margin_ - std::min(label.size(), margin_ - 1), ' ');
  wrap(text, margin_);
}

void Page::command(std::string_view label, const std::vector<std::string>& words) {
  if (style_.blocks) return item(label, fmt::format("`{}`", fmt::join(words, " ")));
  add_bold(label);
  text_.append(margin_ - label.size(), ' ');
  std::size_t column = margin_;
  for (const std::string& word : words) {
    if (column > margin_ && column + word.size() + 3 > kWidth) {
      text_ += " \\\n" + std::string(margin_ + 1, ' ');
      column = margin_ + 1;
    }
    const std::string spaced = (column > margin_ ? " " : "") + harmless(word);
    text_ += spaced;
    column += spaced.size();
  }
  text_ += '\n';
}

bool Page::has_room_for(const std::vector<Row>& rows) {
  std::size_t total = 0;
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    std::size_t width = 0;
    for (const Row& row : rows) width = std::max(width, row[column].size());
    total += width > 0 ? width + 2 : 0;
  }
  return total <= kWidth + 2;
}

void Page::table(const std::vector<Row>& rows, std::string_view alignment) {
  if (style_.blocks) {
    Json cells = Json::array();
    for (const Row& row : rows)
      std::ranges::transform(row, std::back_inserter(cells.emplace_back(Json::array())), cell_json);
    block("table", {{"rows", cells}, {"alignment", alignment}});
    return;
  }
  std::vector<std::size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  const auto total = [&] {
    return std::reduce(widths.begin(), widths.end()) +
           2 * (widths.size() - std::ranges::count(widths, 0) - 1);
  };
  while (total() > kWidth) {
    std::size_t widest = alignment.find('~');
    if (widest == std::string_view::npos) break;
    for (std::size_t column = widest; column < widths.size(); ++column) {
      if (alignment[column] == '~' && widths[column] > widths[widest]) widest = column;
    }
    if (widths[widest] < kNarrowestColumn) break;
    --widths[widest];
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (widths[column] == 0) continue;
      std::string cell = harmless(row[column]);
      if (cell.size() > widths[column]) cell.replace(widths[column] - 2, std::string::npos, "..");
      line += alignment[column] == 'r' ? fmt::format("{:>{}}  ", cell, widths[column])
                                       : fmt::format("{:<{}}  ", cell, widths[column]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    if (&row == &rows.front()) {
      add_bold(line);
    } else {
      text_ += line;
    }
    text_ += '\n';
  }
}

std::string bar(double fraction, std::size_t width) {
  std::string filled(std::lround(std::clamp(fraction, 0.0, 1.0) * width), '#');
  return filled;
}

}  // namespace rehearse
