#pragma once

#include "tools/interop/vertex/vertex_rules.hpp"
#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/cluster_defaults.hpp"
#include "tools/io/scenario/validation.hpp"

namespace rehearse {

/// The shape of that name, or of that slice; null where there is none.
const VmShape* shape_of(const Machine& machine);
const VmShape* worker_shape(const Cluster& cluster);

/// The catalog's machine, else one scaled from it; nothing for a TPU, or a GPU that it lacks.
std::optional<Machine> machine_of(const VmShape& shape, const Catalog& catalog);

/// So many workers of a shape, at Vertex AI's prices.
std::optional<Cluster> cluster_of(const VmShape& shape, Count nodes, const Catalog& catalog);

/// Why Vertex AI training cannot launch the cluster.
std::optional<ValidationError> validate_for_vertex(const Cluster& cluster, const Workload& workload,
                                                   const Catalog& catalog);

/// The workers that it can launch with the most alike devices, and as many.
Cluster nearest_on_vertex(const Cluster& cluster, const Workload& workload, const Catalog& catalog);

/// So many machines of one shape.
struct Fleet {
  const VmShape* shape;
  Count replicas;
};

/// The workers, then the servers. Those without a shape are left out.
std::vector<Fleet> fleets_of(const Cluster& cluster);

/// "It needs quota for 32 NVIDIA_TESLA_A100 (the default is 8) and 208 N1 vCPUs …"
std::string quota_sentence(const std::vector<Fleet>& fleets, Pricing pricing);

}  // namespace rehearse
