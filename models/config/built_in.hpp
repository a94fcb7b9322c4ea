#pragma once

#include <span>
#include <string_view>

#include "models/coefficients.hpp"
#include "models/config/catalog.hpp"

namespace rehearse {

struct EmbeddedFile {
  /// Relative to `configs/`.
  std::string_view path;
  /// YAML is stored as JSON, which reads some twenty times faster at every start.
  std::string_view text;
};

/// Generated from `configs/` when the program is built.
std::span<const EmbeddedFile> embedded_files();

/// The documents whose paths start so.
std::vector<Node> embedded_documents(std::string_view prefix);

/// The shipped catalog, with the user's documents over it.
Catalog built_in_catalog(const std::vector<Node>& users = {});
Coefficients built_in_coefficients();

}  // namespace rehearse
