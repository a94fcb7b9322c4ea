#include "tools/report/page.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/color.h>

namespace rehearse {
namespace {

constexpr std::size_t kMargin = 9;

/// Names come from users' files, and must not steer the terminal.
std::string harmless(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return plain;
}

}  // namespace

void Page::blank_line() { text_ += '\n'; }

void Page::add_bold(std::string_view text) {
  text_ += style_.colour ? fmt::format(fmt::emphasis::bold, "{}", text) : std::string(text);
}

void Page::wrap(std::string_view text, std::size_t indent) {
  const std::size_t room = kWidth - indent;
  while (text.size() > room) {
    std::size_t end = text.rfind(' ', room);
    if (end == std::string_view::npos) end = text.find(' ');
    if (end == std::string_view::npos) break;
    text_ += harmless(text.substr(0, end)) + '\n' + std::string(indent, ' ');
    text.remove_prefix(end + 1);
  }
  text_ += harmless(text) + '\n';
}

void Page::paragraph(std::string_view text) { wrap(text, 0); }

void Page::item(std::string_view label, std::string_view text) {
  add_bold(label);
  text_.append(kMargin - std::min(label.size(), kMargin - 1), ' ');
  wrap(text, kMargin);
}

void Page::table(const std::vector<Row>& rows, std::string_view alignment) {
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
    if (widths[widest] < kMargin) break;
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
