#pragma once

#include <string>

#include "models/names.hpp"

namespace rehearse::testing {

/// The readers that are fuzzed. Each has a folder of inputs in `tests/fuzz/`.
enum class Reader : std::uint8_t {
  quantity,
  scenario,
  config,
  spec,
  runs,
  import,
  log,
  lesson,
  family,
  prices,
  trace
};
constexpr auto names_of(Reader /*tag*/) {
  return spelled("quantity", "scenario", "config", "spec", "runs", "import", "log", "lesson",
                 "family", "prices", "trace");
}

/// Whether it accepts the bytes. It lets through any exception but a report of bad input, and
/// throws where what it accepted does not hold together.
bool accepts(Reader reader, const std::string& bytes);

}  // namespace rehearse::testing
