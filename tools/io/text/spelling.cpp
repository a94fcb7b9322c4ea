#include "tools/io/text/spelling.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace rehearse {
namespace {

/// Edits, counting a swap of neighbours as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min(
          {previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// A name that holds the word, or that the word holds, is as near as one with two slips.
std::size_t unlikeness(std::string_view word, std::string_view name) {
  const std::string a = normalised(word.substr(0, 100));
  const std::string b = normalised(name);
  const bool holds = std::min(a.size(), b.size()) >= 4 &&
                     (a.find(b) != std::string::npos || b.find(a) != std::string::npos);
  return std::min<std::size_t>(edit_distance(a, b), holds ? 2 : SIZE_MAX);
}

}  // namespace

std::string normalised(std::string_view name) {
  std::string plain;
  for (const char letter : name) {
    if (letter == '-' || letter == '_' || letter == ' ') continue;
    plain += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return plain;
}

std::string normalised_name(std::string_view name) {
  std::string plain;
  bool parted = false;
  for (const char letter : name) {
    const bool separates = letter == '-' || letter == '_' || letter == ' ';
    if (parted && is_digit(letter) && !plain.empty() && is_digit(plain.back())) plain += '-';
    if (!separates) plain += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    parted = separates;
  }
  return plain;
}

std::vector<std::string> nearest(std::string_view word, const std::vector<std::string>& known,
                                 std::size_t most) {
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  ranked.reserve(known.size());
  for (const std::string& name : known) ranked.emplace_back(unlikeness(word, name), ranked.size());
  std::ranges::sort(ranked);
  ranked.resize(std::min(most, ranked.size()));
  std::vector<std::string> names;
  names.reserve(ranked.size());
  for (const auto& entry : ranked) names.push_back(known[entry.second]);
  return names;
}

std::optional<std::string> likely_meant(std::string_view word,
                                        const std::vector<std::string>& known) {
  const std::vector<std::string> best = nearest(word, known, 1);
  const std::size_t slips = word.size() < 4 ? 1 : 2;
  if (best.empty() || unlikeness(word, best.front()) > slips) return std::nullopt;
  return best.front();
}

}  // namespace rehearse
