#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// These read `configs/platforms/skypilot.yaml`.
std::optional<std::string> skypilot_cloud(const std::string& provider);
bool skypilot_rents_one_node(const std::string& provider);
/// For a folder of its catalog.
std::string provider_of_skypilot(const std::string& cloud);

std::string skypilot_accelerator(const Machine& machine);
/// Null for one that the catalog lacks.
const Accelerator* accelerator_of_skypilot(const std::string& name, const std::string& provider,
                                           const std::string& machine, const Catalog& catalog);

/// Without the GPUs that our names of Google's N1 machines end in. Empty where our name is our own.
std::string skypilot_instance_type(const Machine& machine);
/// Our name for a machine whose own is not known.
std::string plain_machine_name(const std::string& provider, Count devices,
                               const std::string& accelerator);

/// Whether one of the file's tables of machines has this one.
bool skypilot_lists(std::string_view table, const Machine& machine);

}  // namespace rehearse
