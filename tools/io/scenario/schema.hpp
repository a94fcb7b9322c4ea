#pragma once

#include "tools/io/document/document_writer.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// A JSON Schema (draft 7) of a scenario, from the tables of its keys.
Json scenario_schema(const Catalog& catalog);

}  // namespace rehearse
