#pragma once

#include "models/training/result.hpp"
#include "tools/report/page.hpp"

namespace rehearse {

/// "limits.deadline=15d" is "Allow 15 days".
std::string change_phrase(const std::vector<std::string>& settings);
/// The last word of a dotted key, for a label: "Global batch".
std::string key_phrase(std::string_view key);

struct OfferedChange {
  /// As `--set` takes them.
  std::vector<std::string> settings;
  const Result& then;
  /// What a web page says beside its button.
  std::string outcome;
};

/// An item in a terminal, and a button on a web page.
void add_change(Page& page, std::string_view label, std::string_view text,
                const OfferedChange& change);

}  // namespace rehearse
