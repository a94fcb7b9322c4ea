#include "models/training/bound/comm_lower_bound.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/network/node_links.hpp"
#include "models/network/torus_grid.hpp"
#include "models/training/job/torus_mapping.hpp"

namespace rehearse {

namespace {

/// The distance between neighbours along an axis, in the usual order.
Count ranks_below(const ProcessGrid& grid, Axis axis) {
  Count ranks = 1;
  for (const Axis inner : all_of<Axis>()) ranks *= inner < axis ? grid.sizes[inner] : 1;
  return ranks;
}

/// Whether groups lie in all its pools alike, so that the best links of any bound them all.
bool has_like_nodes(const Cluster& cluster) {
  const auto shape_of = [&](const Pool& its) {
    const Machine& machine = its.machine;
    return std::tuple(machine.devices, scale_up_domain_size(cluster, its),
                      machine.interconnect.kind, machine.nics.value_or(Nics{}).transport,
                      machine.nics.value_or(Nics{}).count);
  };
  const Pool& first = cluster.pools.front();
  return cluster.pools.size() == 1 ||
         (!cluster.sites && !cluster.servers &&
          scale_up_domain_size(cluster, first) == first.machine.devices &&
          std::ranges::count(cluster.pools, shape_of(first), shape_of) ==
              std::ssize(cluster.pools));
}

}  // namespace

CommLowerBound::CommLowerBound(const Cluster& cluster, const Coefficients& coefficients)
    : cluster_(cluster),
      timing_(cluster.torus.has_value(), coefficients),
      regular_(has_like_nodes(cluster) && cluster.faults.empty() && !cluster.network),
      exchange_overhead_(1 / coefficients("collective.efficiency", "all_to_all")) {
  const Machine& machine = cluster.pools.front().machine;
  LinkRates rates(machine, coefficients);
  for (const Pool& pool : cluster.pools) {
    adds_in_switch_ = adds_in_switch_ || pool.machine.adds_in_switch();
    if (&pool.machine == &machine) continue;
    const LinkRates its(pool.machine, coefficients);
    for (const auto rate : {&LinkRates::interconnect, &LinkRates::host, &LinkRates::nics})
      rates.*rate = std::max(rates.*rate, its.*rate);
    for (const auto latency : {&LinkRates::interconnect_latency, &LinkRates::nic_latency})
      rates.*latency = std::min(rates.*latency, its.*latency);
  }
  domain_ = scale_up_domain_size(cluster, cluster.pools.front());
  if (cluster.torus) {
    torus_links_ = 2 * machine.accelerator->torus.axes;
    torus_link_ = machine.accelerator->interconnect.bandwidth / torus_links_ *
                  coefficients("link.efficiency", "ici");
  }
  local_hop_ = rates.interconnect_latency;
  local_ = rates.interconnect;
  host_ = rates.host;
  if (cluster.sites) site_link_ = cluster.sites->bandwidth * coefficients("link.efficiency");
  if (cluster.servers && cluster.servers->machine.nics) {
    servers_ = payload_rate(*cluster.servers->machine.nics, coefficients) * cluster.servers->nodes;
  }
  if (!machine.nics) return;
  remote_hop_ = rates.nic_latency;
  ring_step_ = remote_hop_ * coefficients("collective.ring_step", name_of(machine.nics->transport));
  port_ = rates.nics / rates.ports;
  ports_ = rates.nics * domain_ / machine.devices;
  is_symmetric_ = cluster.torus || (machine.devices % rates.ports == 0 &&
                                    machine.interconnect.kind == InterconnectKind::nvswitch);
  crowding_ = coefficients("collective.crowding", name_of(machine.nics->transport));
}

Seconds GridBound::least_time(const CommOp& op, bool alike) {
  const Operation operation = op.transfer.operation;
  auto& places = known_[op.group_kind];
  auto& place = places[places[0] && places[0]->first != operation ? 1 : 0];
  if (!place || place->first != operation) place = {operation, cluster_.best_pass(grid_, op)};
  return cluster_.timing_.least_time(place->second, op.transfer, alike);
}

Seconds GridBound::send_between_sites(const CommOp& op, Count stage) const {
  const Cluster& cluster = cluster_.cluster_;
  const Count stages = grid_.sizes[Axis::pipeline];
  if (!cluster_.regular_ || grid_.order != all_of<Axis>() || stages % site_count(cluster) != 0)
    return {};
  const Count target =
      (stage + stages + (op.group_kind == ProcessGroupKind::next_stage ? 1 : -1)) % stages;
  const Count per_site = stages / site_count(cluster);
  if (stage / per_site == target / per_site) return {};
  return op.transfer.bytes * ranks_below(grid_, Axis::pipeline) / cluster_.site_link_;
}

Seconds CommLowerBound::gradients_between_sites(const Job& job,
                                                const std::vector<Footprint>& held) const {
  const Strategy& s = job.strategy;
  const bool keeps_replicas = s.order == kDataOutermost;
  if (!regular_ || s.sync != Sync::all_reduce || s.collective != Algorithm::automatic ||
      (!keeps_replicas && s.order != all_of<Axis>()))
    return {};
  // The sites that one stage lies in, and its devices in each.
  const Count sites = site_count(cluster_) / (keeps_replicas ? 1 : s.pipeline);
  if (sites < 2 || (!keeps_replicas && site_count(cluster_) % s.pipeline != 0) ||
      s.data % sites != 0)
    return {};
  const Count together = replica_count(s) * s.tensor / sites;
  const Count of_experts = s.expert * s.expert_tensor;
  double parameters = 0;
  for (const Footprint& stage : held) {
    // Only a ring through both of two sites carries less than all gradients.
    const auto carried = [&](ParameterGroup group, Count spread) {
      return together % spread != 0
                 ? 0
                 : stage.trainable[group] * spread * (1 - 0.5 * spread / together);
    };
    const double own =
        carried(ParameterGroup::dense, s.tensor) + carried(ParameterGroup::expert, of_experts);
    parameters = keeps_replicas ? parameters + own : std::max(parameters, own);
  }
  return parameters * width_of(s.gradient_precision) / site_link_;
}

Seconds CommLowerBound::step_between_sites(Job job, const LayerCosts& costs) const {
  Strategy& s = job.strategy;
  if (!cluster_.sites || (s.order != all_of<Axis>() && s.order != kDataOutermost)) return {};
  s.order = kDataOutermost;
  const Seconds gradients = gradients_between_sites(job, {costs.footprint()});
  if (s.pipeline == 1) return gradients;
  if (s.pipeline % site_count(cluster_) != 0) return {};
  Bytes least = costs.block(0).output;
  for (Count block = 1; block + 1 < costs.block_count(); ++block)
    least = std::min(least, costs.block(block).output);
  const Count senders = s.context * (s.sequence_parallel ? s.tensor : 1);
  return std::min(gradients,
                  least * senders * update_batch(*job.workload) / s.micro_batch / site_link_);
}

std::optional<PassTiming> CommLowerBound::on_torus(const ProcessGrid& grid, Operation operation,
                                                   Count stride, Count size) const {
  const Torus& torus = *cluster_.torus;
  std::array<TorusDigit, TorusGrid::kAxes> box{};
  for (TorusDigit digit : torus_digits(grid, torus)) {
    const Count below = std::min(stride, digit.length);
    if (stride % below != 0 || digit.length % below != 0) return std::nullopt;
    stride /= below;
    const Count length = std::min(size, digit.length / below);
    if (size % length != 0 || digit.length / below % length != 0) return std::nullopt;
    size /= length;
    TorusDigit& side = box[digit.axis];
    if (length > 1)
      side = side.length == 0 ? TorusDigit{digit.axis, length, digit.stride * below}
                              : TorusDigit{digit.axis, side.length * length, side.stride};
  }
  double links = 0;
  double members = 1;
  double exchanged = 0;
  Count hops = 0;
  for (const TorusDigit& side : box) {
    if (side.length == 0) continue;
    const bool closed =
        torus.wraps[side.axis] && side.length * side.stride == torus.shape[side.axis];
    const double ways = closed ? 2 : 1;
    links += ways / side.stride;
    members *= side.length;
    // The link in the middle carries all that the two halves exchange.
    const Count half = side.length / 2;
    exchanged =
        std::max(exchanged, side.stride * half * (side.length - half) / (side.length * ways));
    hops += side.stride * (closed ? half : side.length - 1);
  }
  const double share = operation == Operation::all_to_all ? exchanged * exchange_overhead_
                                                          : (1 - 1 / members) / links;
  return PassTiming{{local_hop_ * hops}, Bytes{share} / torus_link_};
}

Seconds CommLowerBound::least_path(Operation operation, Count local, Count domains) const {
  if (operation == Operation::all_reduce) {
    return local_hop_ * std::min<Count>(local - 1, 2) + remote_hop_ * doublings_to(domains);
  }
  if (torus_links_ > 0 && operation != Operation::send_recv)
    return local_hop_ * doublings_to(local) + remote_hop_ * std::min<Count>(domains - 1, 1);
  if (operation == Operation::all_gather || operation == Operation::reduce_scatter) {
    return local_hop_ * (local - 1) * domains + remote_hop_ * (domains - 1);
  }
  return remote_hop_ * (operation == Operation::all_to_all ? (domains - 1) * local
                                                           : std::min<Count>(domains - 1, 1));
}

Seconds CommLowerBound::between_sites(const ProcessGrid& grid, const CommOp& op) const {
  const Operation operation = op.transfer.operation;
  const bool keeps_replicas = grid.order == kDataOutermost;
  if (!regular_ || !cluster_.sites || operation >= Operation::broadcast ||
      (!keeps_replicas && grid.order != all_of<Axis>()))
    return {};
  const GroupShape shape = grid.shape_of(op.group_kind);
  const Count stride = shape.stride * ranks_below(grid, shape.first);
  const Count stages = keeps_replicas ? grid.sizes[Axis::pipeline] : 1;
  const Count site = device_count(cluster_) / site_count(cluster_);
  if (keeps_replicas && site % (stages * ranks_below(grid, Axis::data)) != 0) return {};
  // The devices of one stage in a site, whose groups all send at the same time.
  const Count together = site / stages;
  if (shape.size * stride % together != 0 || (together % stride != 0 && stride % together != 0))
    return {};
  const Count local = std::clamp<Count>(together / stride, 1, shape.size);
  if (local == shape.size) return {};
  // Left to itself, a collective knows no sites. Only what a domain has summed stays off their
  // link.
  const bool is_blind =
      operation != Operation::all_to_all && grid.collective == Algorithm::automatic;
  const Count summed =
      operation == Operation::all_reduce ? std::min(local, ceil_div(domain_, stride)) : 1;
  const double elsewhere = 1 - static_cast<double>(is_blind ? summed : local) / shape.size;
  return Bytes{elsewhere * together / (operation == Operation::all_to_all ? 1 : local)} /
         site_link_;
}

PassTiming CommLowerBound::best_pass(const ProcessGrid& grid, const CommOp& op) const {
  PassTiming pass = within_sites(grid, op);
  const Seconds per_byte = between_sites(grid, op);
  pass.per_byte = std::max(pass.per_byte, per_byte);
  if (per_byte > Seconds{}) pass.latency.flight = cluster_.sites->latency;
  return pass;
}

PassTiming CommLowerBound::within_sites(const ProcessGrid& grid, const CommOp& op) const {
  const Operation operation = op.transfer.operation;
  if (!regular_) return {};
  if (op.group_kind == ProcessGroupKind::host) return {{}, Bytes{1} / host_};
  if (operation == Operation::send && grid.order == all_of<Axis>()) {
    const bool leaves = ranks_below(grid, Axis::pipeline) % domain_ == 0;
    if (leaves && port_ > BytesPerSecond{})
      return {{remote_hop_},
              Bytes{1} / (is_symmetric_ ? std::min(port_, ports_ / domain_) : port_)};
    return {};
  }
  const GroupShape shape = grid.shape_of(op.group_kind);
  const Count size = shape.size;
  const Count stride = shape.stride * ranks_below(grid, shape.first);
  if (size == 1 || operation > Operation::via_reducers) return {};

  // Only groups that tile the domains are all alike.
  const Count reach = size * stride;
  const bool tiles = grid.order == all_of<Axis>() &&
                     (domain_ % stride == 0 || stride % domain_ == 0) &&
                     (domain_ % reach == 0 || reach % domain_ == 0);
  if (!tiles) return {};
  const Count local = std::clamp<Count>(domain_ / stride, 1, size);
  const Count domains = size / local;
  const auto others = [](Count count) { return (count - 1.0) / count; };
  const bool reduces = operation == Operation::all_reduce || operation == Operation::via_reducers;

  // In buffers: what each device sends inside its domain, and what each domain sends to the rest.
  double inside = (reduces ? 2 : 1) * others(local) * (domains > 1 ? others(size) : 1);
  double outside = (reduces ? 2 : 1) * others(domains);
  if (operation == Operation::all_to_all) {
    inside = (local - 1.0) / size;
    outside *= local;
  } else if (operation == Operation::send_recv) {
    inside = local > 1 ? 1 : 0;
    outside = domains > 1 ? 1 : 0;
  } else if (operation == Operation::via_reducers) {
    outside = 1;
  } else if (reduces && adds_in_switch_) {
    inside = std::min(inside, 1 + 1.0 / local);
  }
  if (operation == Operation::all_to_all) {
    inside *= exchange_overhead_;
    outside *= exchange_overhead_;
  } else if (grid.collective == Algorithm::in_switch) {
    outside = std::min(outside, 1.0);
  } else if (operation < Operation::send_recv && domains > 2) {
    outside *= 1 + crowding_ * std::log2(domains / 2.0);
  }
  // The groups in a domain share its ports.
  const double groups = is_symmetric_ && domains > 1 ? static_cast<double>(domain_) / local : 1;
  BytesPerSecond reach_inside = local_;
  if (torus_links_ > 0 && local > 1 && grid.collective == Algorithm::automatic) {
    // Each axis that a group spans takes at least two of its members, and a closed ring four.
    reach_inside *= std::min(1.0, (stride == 1 ? 1.0 : 2.0) * doublings_to(local) / torus_links_);
  }
  Seconds time = Bytes{inside} / reach_inside;
  if (outside > 0 && port_ > BytesPerSecond{}) {
    time = std::max(time, Bytes{outside} / std::min(ports_ / groups, port_ * local));
  }
  if (operation == Operation::via_reducers && servers_ > BytesPerSecond{}) {
    time = std::max(time, Bytes{1} * domains * groups / servers_);
  }
  Latency latency;
  if (grid.collective == Algorithm::automatic) {
    latency.path = least_path(operation, local, domains);
    if (pattern_of(operation) == Operation::all_gather && domains > 1 && torus_links_ == 0)
      latency = {latency.path, ring_step_ * (size - 1), static_cast<double>(size)};
  }
  PassTiming pass{latency, time / passes_of(operation)};
  if (torus_links_ == 0 || local == 1 || grid.collective != Algorithm::automatic ||
      operation >= Operation::send_recv)
    return pass;
  if (const std::optional<PassTiming> box = on_torus(grid, operation, stride, local)) {
    pass.latency.path = std::max(pass.latency.path, box->latency.path);
    pass.per_byte = std::max(pass.per_byte, box->per_byte);
  }
  return pass;
}

}  // namespace rehearse
