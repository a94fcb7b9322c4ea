#include "models/hardware/cluster.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <stdexcept>

namespace rehearse {
namespace {

double fault_product(const Cluster& cluster, Count device, double Fault::*factor) {
  if (cluster.faults.empty()) return 1;
  const Slot slot = slot_of(cluster, device);
  double product = 1;
  for (const Fault& fault : cluster.faults) {
    if (fault.node == slot.node && fault.device.value_or(slot.index) == slot.index) {
      product *= fault.*factor;
    }
  }
  return product;
}

std::vector<bool> wraparound(const TorusTraits& traits, const std::vector<Count>& shape) {
  const auto is_whole = [&](Count length) { return length % traits.wrap_length == 0; };
  const bool whole_cubes = std::ranges::all_of(shape, is_whole);
  std::vector<bool> wraps;
  wraps.reserve(shape.size());
  for (const Count length : shape) {
    wraps.push_back(traits.axes == 3 ? whole_cubes : is_whole(length));
  }
  return wraps;
}

/// The sorted factors of `size` whose largest is smallest.
std::vector<Count> even_factors(Count size, Count axes) {
  if (axes == 1) return {size};
  std::vector<Count> best;
  for (Count first = 1; first * first <= size; ++first) {
    if (size % first != 0) continue;
    std::vector<Count> shape = even_factors(size / first, axes - 1);
    shape.push_back(first);
    std::ranges::sort(shape);
    if (best.empty() || shape.back() - shape.front() < best.back() - best.front()) best = shape;
  }
  return best;
}

}  // namespace

Count product_of(const std::vector<Count>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Count{1}, std::multiplies<>());
}

Count device_count(const Cluster& cluster) {
  Count devices = 0;
  for (const Pool& pool : cluster.pools) devices += pool.nodes * pool.machine.devices;
  return devices;
}

Count node_count(const Cluster& cluster) {
  Count nodes = 0;
  for (const Pool& pool : cluster.pools) nodes += pool.nodes;
  return nodes;
}

Slot slot_of(const Cluster& cluster, Count device) {
  Count nodes_before = 0;
  for (std::size_t index = 0; index < cluster.pools.size(); ++index) {
    const Pool& pool = cluster.pools[index];
    const Count width = pool.machine.devices;
    if (device < pool.nodes * width) return {index, nodes_before + device / width, device % width};
    device -= pool.nodes * width;
    nodes_before += pool.nodes;
  }
  throw std::logic_error("a device outside the cluster");
}

Count first_device_of(const Cluster& cluster, Count node) {
  Count device = 0;
  for (const Pool& pool : cluster.pools) {
    const Count passed = std::min(node, pool.nodes);
    device += passed * pool.machine.devices;
    node -= passed;
  }
  return device;
}

bool falls_back_to_sockets(const Cluster& cluster) {
  const auto transport_of = [](const Pool& its) {
    return its.machine.nics.value_or(Nics{}).transport;
  };
  return !cluster.network && std::ranges::any_of(cluster.pools, [&](const Pool& its) {
    return transport_of(its) != transport_of(cluster.pools.front());
  });
}

Machine as_used(const Cluster& cluster, const Pool& pool) {
  Machine machine = pool.machine;
  if (machine.nics && falls_back_to_sockets(cluster)) machine.nics->transport = Transport::tcp;
  return machine;
}

FabricRouting routing_of(const Cluster& cluster) {
  if (cluster.fabric && cluster.fabric->routing) return *cluster.fabric->routing;
  const Transport transport =
      as_used(cluster, cluster.pools.front()).nics.value_or(Nics{}).transport;
  return transport == Transport::infiniband || transport == Transport::efa ? FabricRouting::adaptive
                                                                           : FabricRouting::ecmp;
}

Count scale_up_domain_size(const Cluster& cluster, const Pool& pool) {
  if (cluster.torus) return product_of(cluster.torus->shape);
  const Count devices = pool.machine.devices;
  const Count most = pool.machine.nvlink_domain.value_or(devices) / devices;
  const Count all = cluster.sites ? std::gcd(pool.nodes, nodes_per_site(cluster)) : pool.nodes;
  for (Count nodes = std::min(most, all); 4 * nodes >= 3 * most || nodes == all || cluster.sites;
       --nodes) {
    if (all % nodes == 0) return nodes * devices;
  }
  return most * devices;
}

Cluster first_devices(const Cluster& cluster, Count devices) {
  Cluster part = cluster;
  Pool& pool = part.pools.front();
  pool.nodes = ceil_div(devices, pool.machine.devices);
  pool.machine.devices = std::min(devices, pool.machine.devices);
  if (auto& domain = pool.machine.nvlink_domain; domain && pool.nodes == 1) domain.reset();
  return part;
}

std::optional<Bytes> device_memory(const Machine& machine) {
  if (machine.accelerator->memory > Bytes{}) return machine.accelerator->memory;
  if (!machine.host_memory) return std::nullopt;
  return *machine.host_memory / machine.devices;
}

double cores_per_device(const Machine& machine) {
  constexpr double kUsualCores = 12;
  return machine.cpu_cores ? static_cast<double>(*machine.cpu_cores) / machine.devices
                           : kUsualCores;
}

Count server_cores(const Cluster& cluster) {
  constexpr Count kUsualServerCores = 16;
  const Machine& host =
      cluster.servers->colocated ? cluster.pools.front().machine : cluster.servers->machine;
  return host.cpu_cores.value_or(kUsualServerCores);
}

double compute_factor(const Cluster& cluster, Count device) {
  return fault_product(cluster, device, &Fault::compute_factor);
}

double bandwidth_factor(const Cluster& cluster, Count device) {
  return fault_product(cluster, device, &Fault::bandwidth_factor);
}

std::optional<Rent> rent_of(const Cluster& cluster) {
  Rent rent;
  const auto add = [&](const Machine& machine, Count nodes, Pricing pricing) {
    Terms terms = terms_of(machine.price, pricing, nodes);
    if (terms.availability == Availability::spot && pricing != Pricing::spot) {
      // Only a managed service sells it at its list price.
      if (!cluster.platform) return false;
      terms.availability = Availability::on_demand;
    }
    rent.price += terms.price.value_or(DollarsPerSecond{}) * nodes * (1 + cluster.premium);
    rent.availability = std::max(rent.availability, terms.availability);
    rent.min_term = std::max(rent.min_term, terms.min_term);
    return terms.price.has_value();
  };
  for (const Pool& pool : cluster.pools) {
    if (!add(pool.machine, pool.nodes, cluster.pricing)) return std::nullopt;
  }
  // Nobody reserves a few CPU machines.
  if (const auto& servers = cluster.servers;
      servers && !servers->colocated &&
      !add(servers->machine, servers->nodes,
           cluster.pricing == Pricing::spot ? Pricing::spot : Pricing::on_demand))
    return std::nullopt;
  if (exceeded_node_limit(cluster)) rent.availability = Availability::contract;
  return rent;
}

std::optional<DollarsPerSecond> price_of(const Cluster& cluster) {
  const std::optional<Rent> rent = rent_of(cluster);
  return rent ? std::optional(rent->price) : std::nullopt;
}

std::optional<Count> exceeded_node_limit(const Cluster& cluster) {
  for (const Pool& pool : cluster.pools) {
    const auto most = terms_of(pool.machine.price, cluster.pricing, pool.nodes).max_nodes;
    if (most && pool.nodes > *most) return most;
  }
  return std::nullopt;
}

Count matching_server_count(const Cluster& cluster, const Machine& server) {
  double servers = 0;
  for (const Pool& pool : cluster.pools) {
    const bool known = pool.machine.nics && server.nics;
    servers += pool.nodes * (known ? pool.machine.nics->total() / server.nics->total() : 1);
  }
  return static_cast<Count>(std::clamp(std::ceil(servers - 1e-9), 1.0, 1e9));
}

std::vector<Count> usual_shape(const TorusTraits& traits, Count chips) {
  const Count side = traits.wrap_length;
  if (traits.axes != 3 || chips % (side * side * side) != 0) {
    return even_factors(chips, traits.axes);
  }
  std::vector<Count> shape = even_factors(chips / (side * side * side), 3);
  for (Count& length : shape) length *= side;
  return shape;
}

Cluster tpu_cluster(const TpuSlice& slice, Count slices) {
  const TorusTraits& traits = slice.accelerator.torus;
  const Count chips = product_of(slice.topology);
  Machine host;
  host.provider = slice.provider;
  host.accelerator = slice.accelerator;
  host.devices = std::gcd(chips, traits.chips_per_host);
  host.interconnect = slice.accelerator.interconnect;
  host.nics = Nics{host.devices, traits.dcn_bandwidth, Transport::dcn};
  host.price = scaled(slice.price, host.devices);
  host.provenance = slice.provenance;

  Cluster cluster;
  cluster.pools.push_back({host, slices * chips / host.devices});
  cluster.torus =
      Torus{slice.name, slice.topology, wraparound(traits, slice.topology), slices, slice.price};
  return cluster;
}

}  // namespace rehearse
