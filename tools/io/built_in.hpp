#pragma once

#include <span>
#include <string_view>

#include "tools/io/profile.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

struct EmbeddedFile {
  /// Relative to `configs/`.
  std::string_view path;
  /// YAML is stored as JSON, which reads some twenty times faster at every start.
  std::string_view text;
};

/// Generated from `configs/` when the program is built.
std::span<const EmbeddedFile> embedded_files();

/// The files whose paths start so.
std::vector<std::shared_ptr<const Source>> embedded_sources(std::string_view prefix);

/// The shipped catalog, with the user's documents over it.
Catalog built_in_catalog(const std::vector<Node>& users = {});

const std::vector<CoefficientSpec>& coefficient_specs();
/// From first principles alone, and with the shipped fit over them.
Coefficients prior_coefficients();
Coefficients built_in_coefficients();

}  // namespace rehearse
