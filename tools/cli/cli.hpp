#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "tools/analysis/response.hpp"

namespace rehearse {

/// Results go to `out`, and all else to `err`.
struct Console {
  std::ostream& out;
  std::ostream& err;
  bool colour = false;
  bool progress = false;
  /// Where a person answers from; null unless both ends are a terminal.
  std::istream* in = nullptr;
};

/// `arguments` come without the name of the program.
Status run_cli(std::vector<std::string> arguments, const Console& console);

}  // namespace rehearse
