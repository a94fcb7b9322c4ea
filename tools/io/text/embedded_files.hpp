#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "tools/io/text/diagnostic.hpp"

namespace rehearse {

struct EmbeddedFile {
  /// Relative to `configs/`.
  std::string_view path;
  /// YAML is stored as JSON, which reads some twenty times faster at every start.
  std::string_view text;
};

/// Generated from `configs/` and the bundled web page when the program is built.
std::span<const EmbeddedFile> embedded_files();

/// The files whose paths start so.
std::vector<std::shared_ptr<const Source>> embedded_sources(std::string_view prefix);

}  // namespace rehearse
