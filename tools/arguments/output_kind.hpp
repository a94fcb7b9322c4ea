#pragma once

#include <cstdint>
#include <string>

#include "models/names.hpp"

namespace rehearse {

/// The files that commands write.
enum class OutputKind : std::uint8_t {
  page,
  plot,
  trace,
  profile,
  scenario,
  exported,
  spec,
  drawing
};
constexpr auto names_of(OutputKind /*tag*/) {
  return spelled("a page", "a plot", "a trace", "a profile", "an imported scenario", "an export",
                 "a corrected spec", "a drawing");
}

/// Whether a file that starts with `head` is one that rehearse wrote, and of this kind.
bool is_own_output(const std::string& head, OutputKind kind);

}  // namespace rehearse
