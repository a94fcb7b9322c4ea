#pragma once

#include "tools/io/document/fields.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// Each takes a catalog name, or a map whose `base` fills what it leaves out.
Accelerator read_accelerator(const Node& node, const Catalog& catalog);
Machine read_machine(const Node& node, const Catalog& catalog);
TpuSlice read_tpu_slice(const Node& node, const Catalog& catalog);

/// `4x4x8`, or a list.
std::vector<Count> read_topology(const Node& node);

/// The keys of a slice, among others.
TpuSlice read_tpu_keys(Fields& fields, const Catalog& catalog);

/// A slice of `chips` chips: the catalog's, else one of the usual shape at the generation's price.
TpuSlice slice_of(const Accelerator& accelerator, Count chips, std::vector<Count> topology,
                  const Catalog& catalog, const Location& at);

/// Reads `name`, `aliases`, `source`, `unverified` and `note` over those of a base.
void read_identity(Fields& fields, std::string& name, Provenance& provenance);

}  // namespace rehearse
