#pragma once

#include <string>

namespace rehearse {

/// `KEY=VALUE`, and the flag to blame for a fault in it.
struct Setting {
  std::string text;
  std::string origin = "--set";
};

}  // namespace rehearse
