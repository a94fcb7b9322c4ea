#pragma once

#include <nlohmann/json.hpp>

#include "models/training/job/job.hpp"

namespace rehearse {

using Json = nlohmann::ordered_json;

/// A scenario with every choice filled in, which needs no other file to give the same result.
Json write_scenario(const Job& job);

/// In the form that a scenario or a catalog file takes.
Json write_model(const Model& model);
/// Whatever their names.
bool has_same_shape(const Model& a, const Model& b);
Json write_accelerator(const Accelerator& device);
Json write_machine(const Machine& machine);
Json write_cluster(const Cluster& cluster);
Json write_price(const Price& price);

}  // namespace rehearse
