#pragma once

#include <string>

namespace rehearse {

/// Why something cannot run as it is described.
struct ValidationError {
  /// The dotted scenario key that is most to blame.
  std::string key;
  std::string message;
  std::string help;
};

}  // namespace rehearse
