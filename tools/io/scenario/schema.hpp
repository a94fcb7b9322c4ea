#pragma once

#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/scenario_writer.hpp"

namespace rehearse {

/// A JSON Schema (draft 7) of a scenario. It has no definition of its own: it gives the reader a
/// wrong value at every key, and writes down what the reader says that it expected.
Json scenario_schema(const Catalog& catalog);

}  // namespace rehearse
