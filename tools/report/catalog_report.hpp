#pragma once

#include "tools/io/scenario/catalog.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

/// `section` is `accelerators`, `machines` (with the TPU slices), `models`, `families`, or empty
/// for all.
Json catalog_json(const Catalog& catalog, std::string_view section);
std::string catalog_text(const Catalog& catalog, std::string_view section, TextStyle style);

}  // namespace rehearse
