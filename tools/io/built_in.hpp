#pragma once

#include "tools/io/profile.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// The shipped catalog, with the user's documents over it.
Catalog built_in_catalog(std::shared_ptr<const Files> files, const std::vector<Node>& users = {});

const std::vector<CoefficientSpec>& coefficient_specs();
/// From first principles alone, and with the shipped fit over them.
Coefficients prior_coefficients();
Coefficients built_in_coefficients();

}  // namespace rehearse
