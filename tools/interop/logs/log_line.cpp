#include "tools/interop/logs/log_line.hpp"

#include <algorithm>
#include <cctype>

#include "tools/io/document/quantities.hpp"

namespace rehearse {

std::optional<Node> LogLine::word_after(std::string_view label) const {
  const std::size_t found = text.find(label);
  if (found == std::string_view::npos) return std::nullopt;
  const std::size_t start =
      std::min(text.find_first_not_of(" '\"", found + label.size()), text.size());
  const std::size_t end = std::min(text.find_first_of(" '\"|(}]\x1b", start), text.size());
  std::string word(text.substr(start, end - start));
  std::erase(word, ',');
  return Node{Node::Kind::scalar,
              word,
              {at.source, at.offset + start, end - start},
              {},
              std::string(label.substr(0, label.find_last_not_of(" :='") + 1))};
}

std::optional<double> LogLine::number_after(std::string_view label) const {
  const std::optional<Node> word = word_after(label);
  return word ? std::optional(read_number(*word, 0, 1e15)) : std::nullopt;
}

std::optional<Count> LogLine::count_after(std::string_view label) const {
  std::optional<Node> word = word_after(label);
  if (!word) return std::nullopt;
  // As in `iteration 10/ 100`.
  word->text.erase(std::min(word->text.find('/'), word->text.size()));
  return read_count(*word, 0, 1'000'000'000'000);
}

std::vector<LogLine> log_lines(const std::shared_ptr<const Source>& source) {
  const std::string_view text = source->text;
  std::vector<LogLine> lines;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const bool is_cut = end == text.size() &&
                        (std::isalnum(text.back() & 0x7f) != 0 ||
                         std::string_view(".,:").find(text.back()) != std::string_view::npos) &&
                        !text.ends_with("[39m") && !text.ends_with("[0m");
    if (end > start && !is_cut)
      lines.push_back({{source, start, end - start}, text.substr(start, end - start)});
    start = end + 1;
  }
  return lines;
}

}  // namespace rehearse
