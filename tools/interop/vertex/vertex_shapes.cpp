#include "tools/interop/vertex/vertex_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "tools/io/framework/frameworks.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/tpu_keys.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

template <class Test>
const VmShape* first_shape(Test test) {
  const std::vector<VmShape>& shapes = vertex_rules().shapes;
  const auto found = std::ranges::find_if(shapes, test);
  return found == shapes.end() ? nullptr : &*found;
}

/// Within a family, memory and price go with the vCPUs.
Machine scaled_host(const Machine& like, Count vcpus) {
  const double factor = static_cast<double>(vcpus) / like.cpu_cores.value_or(vcpus);
  const double sockets = like.devices * like.device_share * factor;
  Machine host = like;
  host.devices = std::max<Count>(1, std::llround(sockets));
  host.device_share = sockets / host.devices;
  host.cpu_cores = vcpus;
  if (host.host_memory) *host.host_memory *= factor;
  host.price = scaled(host.price, factor);
  return host;
}

/// The GPUs of a catalog machine, on another host. That machine's own host is an n1-standard.
Machine with_gpus_of(Machine machine, const Machine& host, const Catalog& catalog) {
  const Machine own =
      scaled_host(*catalog.machines.find("n1-standard-16"), machine.cpu_cores.value_or(0));
  for (const auto rate : {&Price::on_demand, &Price::spot}) {
    if (machine.price.*rate) *(machine.price.*rate) += *(host.price.*rate) - *(own.price.*rate);
  }
  machine.cpu_cores = host.cpu_cores;
  machine.host_memory = host.host_memory;
  return machine;
}

bool has_same_parts(const Machine& a, const Machine& b) {
  const auto parts = [](const Machine& its) {
    return std::tuple(its.devices, its.interconnect.kind, its.interconnect.bandwidth,
                      its.nics.value_or(Nics{}).total(), its.nics.value_or(Nics{}).transport,
                      its.accelerator ? its.accelerator->name : "");
  };
  return parts(a) == parts(b);
}

std::optional<ValidationError> validate_machine(const Machine& machine, const std::string& key,
                                                const Catalog& catalog) {
  const VmShape* shape = shape_of(machine);
  const char* help = "docs/vertex.md lists the machines that it takes";
  if (shape == nullptr) {
    return ValidationError{key,
                           machine.name.empty()
                               ? "Vertex AI training takes only its own machine types"
                               : fmt::format("Vertex AI training does not offer {}", machine.name),
                           help};
  }
  if (!shape->support_ended.empty()) {
    return ValidationError{key,
                           fmt::format("Vertex AI ended support for {} on {}",
                                       shape->accelerator_type, shape->support_ended),
                           help};
  }
  const std::optional<Machine> real = machine_of(*shape, catalog);
  if (real && has_same_parts(machine, *real)) return std::nullopt;
  return ValidationError{
      key, fmt::format("Vertex AI cannot change the devices or links of {}", machine.name),
      "name the machine as it is"};
}

std::optional<ValidationError> validate_slice(const Cluster& cluster, const Workload& workload) {
  const VmShape* shape = worker_shape(cluster);
  const std::string& chip = accelerator_of(cluster).name;
  const auto error = [](std::string message, const char* help) {
    return ValidationError{"cluster.tpu", std::move(message), help};
  };
  if (first_shape([&](const VmShape& its) { return its.chip == chip; }) == nullptr)
    return error(fmt::format("Vertex AI training does not offer {}", chip),
                 "use another generation");
  if (shape == nullptr) {
    return error(fmt::format("Vertex AI training has no {} slice of {}", chip,
                             fmt::join(cluster.torus->shape, "x")),
                 "docs/vertex.md lists the slices that it takes");
  }
  if (cluster.torus->slices > 1)
    return error("a Vertex AI job has one TPU slice, not several", "use one larger slice");
  if (cluster.pricing == Pricing::spot && !shape->spot)
    return error("Vertex AI has no spot price for a TPU slice of several hosts",
                 "use `pricing: on_demand`");
  if (framework_of(workload).launcher == Launcher::tensorflow && !shape->tensorflow)
    return error(fmt::format("TensorFlow does not run on {}", chip),
                 "use tpu-v5e or older, or JAX");
  return std::nullopt;
}

/// Zero for the same; each factor of e in a figure adds about one.
double distance_between(const Cluster& given, const Cluster& other) {
  const auto apart = [](double ratio) { return std::abs(std::log(ratio)); };
  const Machine& a = given.pools.front().machine;
  const Machine& b = other.pools.front().machine;
  const auto peak = [](const Machine& its) {
    return std::ranges::max(its.accelerator->flops.values) * its.device_share;
  };
  const auto memory = [](const Machine& its) { return device_memory(its).value_or(64 * kGiB); };
  double distance = (kind_of(given) != kind_of(other) ? 100 : 0) +
                    (a.accelerator->name != b.accelerator->name ? 1 : 0) +
                    apart(peak(a) / peak(b)) +
                    apart(memory(a) / memory(b)) * (memory(b) < memory(a) ? 2 : 1) +
                    3 * apart(static_cast<double>(device_count(given)) / device_count(other)) +
                    0.2 * apart(static_cast<double>(a.devices) / b.devices);
  if (a.nics && b.nics) distance += 0.05 * apart(a.nics->total() / b.nics->total());
  return distance + (b.provenance.built_in ? 0 : 0.01);
}

}  // namespace

const VmShape* shape_of(const Machine& machine) {
  return first_shape(
      [&](const VmShape& shape) { return !shape.is_tpu() && shape.name == machine.name; });
}

const VmShape* worker_shape(const Cluster& cluster) {
  if (!cluster.torus) return shape_of(cluster.pools.back().machine);
  const std::string topology = fmt::format("{}", fmt::join(cluster.torus->shape, "x"));
  return first_shape([&](const VmShape& shape) {
    return shape.chip == accelerator_of(cluster).name &&
           (shape.topology.empty() ? shape.chips == product_of(cluster.torus->shape)
                                   : shape.topology == topology);
  });
}

std::optional<Machine> machine_of(const VmShape& shape, const Catalog& catalog) {
  if (shape.is_tpu()) return std::nullopt;
  if (const Machine* known = catalog.machines.find(shape.name)) return *known;
  if (shape.host_like.empty() || (shape.gpus() > 0 && shape.gpus_like.empty())) return std::nullopt;
  Machine machine = scaled_host(*catalog.machines.find(shape.host_like), shape.vcpus);
  if (shape.gpus() > 0)
    machine = with_gpus_of(*catalog.machines.find(shape.gpus_like), machine, catalog);
  if (!shape.host_like.starts_with(shape.series())) machine.price = {};
  machine.name = shape.name;
  machine.nics = Nics{1, *shape.egress, Transport::tcp};
  machine.provenance = {};
  return machine;
}

std::optional<Cluster> cluster_of(const VmShape& shape, Count nodes, const Catalog& catalog) {
  Cluster cluster;
  if (shape.is_tpu()) {
    const auto topology = shape.topology.empty()
                              ? std::vector<Count>{}
                              : read_topology({Node::Kind::scalar, shape.topology});
    cluster = tpu_cluster(
        slice_of(*catalog.accelerators.find(shape.chip), shape.chips, topology, catalog, {}), 1);
  } else if (const auto machine = machine_of(shape, catalog)) {
    cluster.pools = {{*machine, nodes}};
  } else {
    return std::nullopt;
  }
  move_to_vertex(cluster);
  return cluster;
}

std::optional<ValidationError> validate_for_vertex(const Cluster& cluster, const Workload& workload,
                                                   const Catalog& catalog) {
  if (cluster.fabric || cluster.network) {
    return ValidationError{cluster.fabric ? "cluster.fabric" : "cluster.network",
                           "a Vertex AI job cannot choose its network", "remove it"};
  }
  if (cluster.torus) return validate_slice(cluster, workload);
  if (cluster.pools.size() > 2 || (cluster.pools.size() == 2 && cluster.pools.front().nodes > 1)) {
    return ValidationError{"cluster.pools",
                           "a Vertex AI job has one chief and one pool of like workers",
                           "use one machine type"};
  }
  for (const Pool& pool : cluster.pools) {
    if (auto invalid = validate_machine(
            pool.machine, cluster.pools.size() > 1 ? "cluster.pools" : "cluster.machine", catalog))
      return invalid;
  }
  if (!cluster.servers) return std::nullopt;
  if (cluster.servers->colocated) {
    return ValidationError{"cluster.servers",
                           "Vertex AI runs servers in a pool of their own, not on the workers",
                           "remove `colocated`"};
  }
  return validate_machine(cluster.servers->machine, "cluster.servers.machine", catalog);
}

Cluster nearest_on_vertex(const Cluster& cluster, const Workload& workload,
                          const Catalog& catalog) {
  Cluster nearest;
  double least = std::numeric_limits<double>::infinity();
  for (const VmShape& shape : vertex_rules().shapes) {
    std::optional<Cluster> other = cluster_of(shape, 1, catalog);
    if (!other) continue;
    Pool& pool = other->pools.front();
    if (!shape.is_tpu()) pool.nodes = ceil_div(device_count(cluster), pool.machine.devices);
    other->pricing = shape.spot ? cluster.pricing : Pricing::on_demand;
    if (validate_for_vertex(*other, workload, catalog)) continue;
    const double distance = distance_between(cluster, *other) +
                            (validate_hardware(workload, *other) ? 1000 : 0) +
                            (price_of(*other) ? 0 : 0.02);
    if (distance >= least) continue;
    least = distance;
    nearest = std::move(*other);
  }
  return nearest;
}

std::vector<Fleet> fleets_of(const Cluster& cluster) {
  std::vector<Fleet> fleets;
  if (cluster.torus) {
    fleets.push_back({worker_shape(cluster), 1});
  } else {
    for (const Pool& pool : cluster.pools) fleets.push_back({shape_of(pool.machine), pool.nodes});
  }
  if (cluster.servers)
    fleets.push_back({shape_of(cluster.servers->machine), cluster.servers->nodes});
  std::erase_if(fleets, [](const Fleet& fleet) { return fleet.shape == nullptr; });
  return fleets;
}

std::string quota_sentence(const std::vector<Fleet>& fleets, Pricing pricing) {
  struct Need {
    Count amount = 0;
    std::optional<Count> usual;
  };
  // Accelerators come first.
  std::map<std::pair<bool, std::string>, Need> needs;
  const auto add = [&](bool of_hosts, const std::string& what, Count amount,
                       std::optional<Count> usual) {
    if (amount == 0) return;
    Need& need = needs[{of_hosts, what}];
    need = {need.amount + amount, pricing == Pricing::spot ? std::nullopt : usual};
  };
  for (const auto& [shape, replicas] : fleets) {
    if (shape->accelerator_type.empty()) {
      add(false, shape->chip + " chips", replicas * shape->chips, shape->device_quota);
    } else {
      add(false, shape->accelerator_type + (shape->is_tpu() ? " cores" : ""),
          replicas * shape->accelerator_count, shape->device_quota);
    }
    add(true, boost::to_upper_copy(shape->series()) + " vCPUs", replicas * shape->vcpus,
        shape->vcpu_quota);
  }
  std::vector<std::string> parts;
  bool must_ask = false;
  for (const auto& [what, need] : needs) {
    parts.push_back(fmt::format(
        "{} {}{}", exact_text(need.amount), what.second,
        need.usual ? fmt::format(" (the default is {})", exact_text(*need.usual)) : ""));
    must_ask = must_ask || need.amount > need.usual.value_or(0);
  }
  return fmt::format("It needs {}training quota for {}{}.",
                     pricing == Pricing::spot ? "preemptible " : "", fmt::join(parts, " and "),
                     must_ask ? ": ask for it before you launch" : "");
}

}  // namespace rehearse
