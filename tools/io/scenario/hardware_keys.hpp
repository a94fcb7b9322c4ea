#pragma once

#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/keys.hpp"

namespace rehearse {

/// Each takes a catalog name, or a map whose `base` fills what it leaves out.
Accelerator read_accelerator(const Node& node, const Catalog& catalog);
Machine read_machine(const Node& node, const Catalog& catalog);

/// In the form that a scenario or a catalog file takes.
Json write_accelerator(const Accelerator& device);
Json write_machine(const Machine& machine);
Json write_price(const Price& price);

ValueType<Accelerator> accelerator_type();
ValueType<Machine> machine_type();
const Keys<Price>& price_keys();
Format accelerator_name_format();
Format machine_name_format();

}  // namespace rehearse
