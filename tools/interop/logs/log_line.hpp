#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/names.hpp"
#include "tools/io/document/document.hpp"

namespace rehearse {

/// One line of a log, or one state of a progress bar. Launchers put a rank and a time before it, so
/// that everything is found by its label.
struct LogLine {
  Location at;
  std::string_view text;

  [[nodiscard]] bool has(std::string_view label) const {
    return text.find(label) != std::string_view::npos;
  }
  /// Without quotes, and without commas between thousands.
  [[nodiscard]] std::optional<Node> word_after(std::string_view label) const;
  /// These throw `InputError` where something else follows the label.
  [[nodiscard]] std::optional<double> number_after(std::string_view label) const;
  [[nodiscard]] std::optional<Count> count_after(std::string_view label) const;
};

/// A last line without its end may be cut in the middle of a number, and is dropped unless it ends
/// in a bracket or a bar.
std::vector<LogLine> log_lines(const std::shared_ptr<const Source>& source);

}  // namespace rehearse
