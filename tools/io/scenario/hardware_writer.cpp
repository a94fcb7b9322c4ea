#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/document/quantities.hpp"
#include "tools/io/scenario/network_keys.hpp"
#include "tools/io/scenario/scenario_writer.hpp"

namespace rehearse {
namespace {

Json write_interconnect(const Interconnect& link) {
  return {{"kind", name_of(link.kind)}, {"bandwidth", write_bandwidth(link.bandwidth, false)}};
}

Json name_or_map(const Accelerator& device) {
  return device.provenance.built_in ? Json(device.name) : write_accelerator(device);
}

Json name_or_map(const Machine& machine) {
  return machine.provenance.built_in ? Json(machine.name) : write_machine(machine);
}

Json write_tpu(const Cluster& cluster) {
  const Torus& torus = *cluster.torus;
  const Machine& host = cluster.pools.front().machine;
  Json tpu{{"accelerator", name_or_map(*host.accelerator)},
           {"chips", product_of(torus.shape)},
           {"topology", fmt::format("{}", fmt::join(torus.shape, "x"))},
           {"slices", torus.slices}};
  tpu.update(write_price(torus.price));
  return tpu;
}

Json write_network(const DrawnNetwork& network) {
  Json links = Json::array();
  for (const DrawnNetwork::Cable& cable : network.links) {
    links.push_back({{"from", name_of(cable.from, network)},
                     {"to", name_of(cable.to, network)},
                     {"bandwidth", write_bandwidth(cable.bandwidth, true)},
                     {"latency", write_duration(cable.latency)}});
  }
  return {{"switches", network.switches}, {"links", links}};
}

}  // namespace

Json write_price(const Price& price) {
  Json keys = Json::object();
  if (price.on_demand) keys["price_per_hour"] = write_hourly_price(*price.on_demand);
  if (!price.date.empty()) keys["price_date"] = price.date;
  if (price.spot) keys["spot_price_per_hour"] = write_hourly_price(*price.spot);
  if (!price.spot_date.empty()) keys["spot_price_date"] = price.spot_date;
  if (!price.region.empty()) keys["price_region"] = price.region;
  return keys;
}

Json write_accelerator(const Accelerator& device) {
  Json flops = Json::object();
  for (const Precision precision : all_of<Precision>()) {
    if (device.flops[precision] == FlopsPerSecond{}) continue;
    flops[std::string(name_of(precision))] = write_flop_rate(device.flops[precision]);
  }
  Json map{{"name", device.name},
           {"kind", name_of(device.kind)},
           {"architecture", device.architecture},
           {"flops", flops},
           {"sustained", device.sustained}};
  if (device.memory > Bytes{}) map["memory"] = write_size(device.memory);
  map.update({{"memory_bandwidth", write_bandwidth(device.memory_bandwidth, false)},
              {"cores", device.cores},
              {"attention", name_of(device.best_attention)},
              {"switch_reduction", device.switch_reduction},
              {"interconnect", write_interconnect(device.interconnect)},
              {"host_bandwidth", write_bandwidth(device.host_bandwidth, false)}});
  if (device.kind != DeviceKind::tpu) return map;
  map["matrix_size"] = device.matrix_size;
  map["torus"] = {{"axes", device.torus.axes},
                  {"wrap_length", device.torus.wrap_length},
                  {"chips_per_host", device.torus.chips_per_host},
                  {"dcn_bandwidth", write_bandwidth(device.torus.dcn_bandwidth, true)}};
  return map;
}

Json write_machine(const Machine& machine) {
  Json map = Json::object();
  if (!machine.name.empty()) map["name"] = machine.name;
  if (!machine.provider.empty()) map["provider"] = machine.provider;
  if (machine.retired) map["retired"] = true;
  if (machine.accelerator) {
    map["accelerator"] = name_or_map(*machine.accelerator);
    map["devices"] = machine.devices;
    if (machine.device_share != 1) map["device_share"] = machine.device_share;
    map["interconnect"] = write_interconnect(machine.interconnect);
  }
  if (machine.nvlink_domain) map["nvlink_domain"] = *machine.nvlink_domain;
  if (machine.nics) {
    map["nics"] = {{"count", machine.nics->count},
                   {"bandwidth", write_bandwidth(machine.nics->bandwidth, true)},
                   {"transport", name_of(machine.nics->transport)}};
  }
  if (machine.host_memory) map["host_memory"] = write_size(*machine.host_memory);
  if (machine.cpu_cores) map["cpu_cores"] = *machine.cpu_cores;
  map.update(write_price(machine.price));
  return map;
}

Json write_cluster(const Cluster& cluster) {
  Json pools = Json::array();
  for (const Pool& pool : cluster.pools) {
    if (!cluster.torus)
      pools.push_back({{"machine", name_or_map(pool.machine)}, {"nodes", pool.nodes}});
  }
  Json map = cluster.torus       ? Json{{"tpu", write_tpu(cluster)}}
             : pools.size() == 1 ? pools.front()
                                 : Json{{"pools", pools}};
  map["pricing"] = name_of(cluster.pricing);
  if (cluster.platform) map["platform"] = name_of(*cluster.platform);
  if (cluster.fabric) {
    map["fabric"] = {{"kind", name_of(cluster.fabric->kind)},
                     {"nodes_per_leaf", cluster.fabric->nodes_per_leaf},
                     {"oversubscription", cluster.fabric->oversubscription}};
  }
  if (cluster.servers) {
    map["servers"] = cluster.servers->colocated
                         ? Json{{"colocated", true}}
                         : Json{{"machine", name_or_map(cluster.servers->machine)}};
    map["servers"]["nodes"] = cluster.servers->nodes;
  }
  if (cluster.network) map["network"] = write_network(*cluster.network);
  for (const Fault& fault : cluster.faults) {
    Json entry{{"node", fault.node}};
    if (fault.device) entry["device"] = *fault.device;
    entry.update(
        {{"compute_factor", fault.compute_factor}, {"bandwidth_factor", fault.bandwidth_factor}});
    map["faults"].push_back(entry);
  }
  return map;
}

}  // namespace rehearse
