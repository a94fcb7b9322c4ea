#include "tools/io/scenario/hardware_keys.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "models/hardware/cluster.hpp"
#include "tools/io/scenario/entry_keys.hpp"

namespace rehearse {
namespace {

constexpr Count kMaxDevicesPerNode = 1024;
constexpr Count kMaxNodes = 1'000'000;
constexpr Count kMaxDevicesInMesh = 32;

const Keys<Interconnect>& interconnect_keys() {
  static const Keys<Interconnect> kKeys{
      key("kind", &Interconnect::kind, enum_type<InterconnectKind>()),
      key("bandwidth", &Interconnect::bandwidth, bandwidth_type()),
      key("peer_to_peer", &Interconnect::peer_to_peer, flag_type())
          .written_if([](const Interconnect& its) { return its.kind == InterconnectKind::pcie; })};
  return kKeys;
}

/// A change of kind alone must not keep the bandwidth of the other kind.
Interconnect read_machine_interconnect(const Node& node, const Machine& machine,
                                       const Catalog& catalog) {
  Interconnect link = read_map(node, interconnect_keys(), &machine.interconnect, catalog);
  if (link.kind == InterconnectKind::ici) {
    fail(node.locate("kind"), "only a TPU slice has `ici` links",
         "describe it under `cluster.tpu`");
  }
  if (node.find("peer_to_peer") != nullptr && !link.peer_to_peer && !link.goes_through_host()) {
    fail(node.locate("peer_to_peer"),
         fmt::format("{} links are always peer to peer", name_of(link.kind)),
         "remove `peer_to_peer`, or add `kind: pcie`");
  }
  if (node.find("bandwidth") != nullptr || link.kind == machine.interconnect.kind ||
      !machine.accelerator)
    return link;
  const Accelerator& device = *machine.accelerator;
  if (link.kind != InterconnectKind::pcie && device.interconnect.kind == InterconnectKind::pcie) {
    fail(node.key_at, fmt::format("{} has no usual {} bandwidth", device.name, name_of(link.kind)),
         "add `bandwidth`, such as `300 GB/s`");
  }
  link.bandwidth =
      link.kind == InterconnectKind::pcie ? device.host_bandwidth : device.interconnect.bandwidth;
  return link;
}

const Keys<Nics>& nic_keys() {
  static const Keys<Nics> kKeys{key("count", &Nics::count, count_type(1, 1024)),
                                key("bandwidth", &Nics::bandwidth, bandwidth_type(true)).required(),
                                key("transport", &Nics::transport, enum_type<Transport>())};
  return kKeys;
}

Nics read_nics(const Node& node, const Nics* base, const Catalog& catalog) {
  Nics nics = read_map(node, nic_keys(), base, catalog);
  nics.transport_assumed =
      node.find("transport") == nullptr && (base == nullptr || base->transport_assumed);
  return nics;
}

using Peaks = Table<Precision, FlopsPerSecond>;

const Keys<Peaks>& peak_keys() {
  static const Keys<Peaks> kKeys = [] {
    Keys<Peaks> keys;
    for (const Precision precision : all_of<Precision>()) {
      keys.push_back({name_of(precision), flop_rate_type().format,
                      [=](const Node& node, Peaks& peaks, const Catalog&) {
                        peaks[precision] = read_flop_rate(node);
                      },
                      [=](const Peaks& peaks) {
                        return peaks[precision] > FlopsPerSecond{}
                                   ? Json(write_flop_rate(peaks[precision]))
                                   : Json();
                      }});
    }
    return keys;
  }();
  return kKeys;
}

Peaks read_peaks(const Node& node, const Peaks* old, const Catalog& catalog) {
  const Peaks peaks = read_map(node, peak_keys(), old, catalog);
  if (std::ranges::max(peaks.values) == FlopsPerSecond{}) {
    fail(node.key_at, "`flops` names no precision", "write it like `{bf16: 989 TFLOP/s}`");
  }
  return peaks;
}

const Keys<TorusTraits>& torus_keys() {
  static const Keys<TorusTraits> kKeys{
      key("axes", &TorusTraits::axes, count_type(2, 3)),
      key("wrap_length", &TorusTraits::wrap_length, count_type(2, 1024)),
      key("chips_per_host", &TorusTraits::chips_per_host, count_type(1, 64)),
      key("dcn_bandwidth", &TorusTraits::dcn_bandwidth, bandwidth_type(true))};
  return kKeys;
}

bool is_tpu(const Accelerator& device) { return device.kind == DeviceKind::tpu; }

const Keys<Accelerator>& accelerator_keys() {
  static const Keys<Accelerator> kKeys =
      entry_keys<Accelerator>(accelerator_name_format) +
      Keys<Accelerator>{
          key("kind", &Accelerator::kind, enum_type<DeviceKind>()).read_apart(),
          key("architecture", &Accelerator::architecture, text_type()),
          key("year", &Accelerator::year, count_type(2000, 2100)),
          key("flops", &Accelerator::flops, with_reader(map_type(peak_keys), read_peaks))
              .required(),
          key("sustained", &Accelerator::sustained, number_type(0.01, 1)),
          key("half_rate", &Accelerator::half_rate, flag_type())
              .written_if([](const Accelerator& its) { return its.half_rate; }),
          key("memory", &Accelerator::memory, memory_type()).written_if([](const Accelerator& its) {
            return its.memory > Bytes{};
          }),
          key("memory_bandwidth", &Accelerator::memory_bandwidth, bandwidth_type()).required(),
          key("cores", &Accelerator::cores, count_type(1, 1'000'000)),
          key("attention", &Accelerator::best_attention, enum_type<AttentionKernel>()),
          key("switch_reduction", &Accelerator::switch_reduction, flag_type()),
          key("arm_host", &Accelerator::arm_host, flag_type())
              .written_if([](const Accelerator& its) { return its.arm_host; }),
          key("interconnect", &Accelerator::interconnect, map_type(interconnect_keys)),
          key("host_bandwidth", &Accelerator::host_bandwidth, bandwidth_type()),
          key("matrix_size", &Accelerator::matrix_size, count_type(1, 4096)).written_if(is_tpu),
          key("devices_per_chip", &Accelerator::devices_per_chip, count_type(1, 8))
              .written_if([](const Accelerator& its) { return its.devices_per_chip > 1; }),
          key("torus", &Accelerator::torus, map_type(torus_keys)).written_if(is_tpu)};
  return kKeys;
}

/// A few keys under a machine's `base` change the accelerator that it has.
void read_machine_accelerator(Node given, Machine& machine, const Catalog& catalog) {
  if (machine.accelerator && given.is_map() && given.find("base") == nullptr &&
      (given.find("memory_bandwidth") == nullptr || given.find("flops") == nullptr))
    given.children.push_back(
        {Node::Kind::scalar, machine.accelerator->name, given.at, {}, "base", given.at});
  Accelerator device = read_accelerator(given, catalog);
  if (!machine.accelerator || machine.accelerator->name != device.name)
    machine.interconnect = device.interconnect;
  machine.accelerator = std::move(device);
}

template <class Owner>
Key<Owner> text_key(std::string_view name, std::string Owner::*field) {
  return key(name, field, text_type()).written_if([field](const Owner& its) {
    return !(its.*field).empty();
  });
}

template <class Owner>
Key<Owner> availability_key() {
  return key("availability", &Owner::availability, enum_type<Availability>())
      .written_if([](const Owner& its) { return its.availability != Availability::on_demand; });
}

template <class Owner>
Key<Owner> min_term_key() {
  return key("min_term", &Owner::min_term, duration_type(true)).written_if([](const Owner& its) {
    return its.min_term > Seconds{};
  });
}

const Keys<Terms>& terms_keys() {
  static const Keys<Terms> kKeys{key("min_nodes", &Terms::min_nodes, count_type(1, kMaxNodes)),
                                 key("max_nodes", &Terms::max_nodes, count_type(1, kMaxNodes)),
                                 key("price_per_hour", &Terms::price, hourly_price_type()),
                                 availability_key<Terms>(), min_term_key<Terms>()};
  return kKeys;
}

bool has_devices(const Machine& machine) { return machine.accelerator.has_value(); }

const Keys<Machine>& machine_keys() {
  static const Keys<Machine> kKeys =
      entry_keys<Machine>(machine_name_format) +
      Keys<Machine>{
          text_key("provider", &Machine::provider),
          key("retired", &Machine::retired, flag_type()).written_if([](const Machine& its) {
            return its.retired;
          }),
          key("accelerator", &Machine::accelerator, accelerator_type())
              .read_by(read_machine_accelerator)
              .shortened("gpu"),
          key("devices", &Machine::devices, count_type(1, kMaxDevicesPerNode))
              .shortened()
              .written_if(has_devices),
          key("device_share", &Machine::device_share, number_type(0.001, 16))
              .written_if(
                  [](const Machine& its) { return has_devices(its) && its.device_share != 1; }),
          key("interconnect", &Machine::interconnect, map_type(interconnect_keys))
              .read_by([](const Node& node, Machine& its, const Catalog& catalog) {
                its.interconnect = read_machine_interconnect(node, its, catalog);
              })
              .written_if(has_devices),
          key("nvlink_domain", &Machine::nvlink_domain, count_type(1, 65536)),
          key("nics", &Machine::nics, with_reader(map_type(nic_keys), read_nics)),
          key("host_memory", &Machine::host_memory, memory_type()),
          key("cpu_cores", &Machine::cpu_cores, count_type(1, 1'000'000)),
          key("purchase_price", &Machine::purchase_price, money_type())} +
      keys_within(&Machine::price, price_keys());
  return kKeys;
}

void check_machine(const Machine& machine, const Node& node) {
  const InterconnectKind kind = machine.interconnect.kind;
  if ((kind == InterconnectKind::nvlink || kind == InterconnectKind::xgmi) &&
      machine.devices > kMaxDevicesInMesh) {
    fail(node.locate("devices"), fmt::format("a mesh joins at most {} devices", kMaxDevicesInMesh),
         "use more `nodes`, or `interconnect: {kind: nvswitch}`");
  }
  if (!machine.nvlink_domain) return;
  if (kind != InterconnectKind::nvswitch || *machine.nvlink_domain % machine.devices != 0) {
    fail(node.locate("nvlink_domain"),
         fmt::format("an NVLink domain of {} devices is not made of whole nvswitch nodes of {}",
                     *machine.nvlink_domain, machine.devices),
         fmt::format("use a multiple of {}, with `interconnect: {{kind: nvswitch}}`",
                     machine.devices));
  }
}

}  // namespace

Format accelerator_name_format() { return name_format<&Catalog::accelerators>("accelerator"); }
Format machine_name_format() { return name_format<&Catalog::machines>("machine"); }

Json write_accelerator(const Accelerator& device) { return write_keys(accelerator_keys(), device); }
Json write_machine(const Machine& machine) { return write_keys(machine_keys(), machine); }
Json write_price(const Price& price) { return write_keys(price_keys(), price); }

ValueType<Accelerator> accelerator_type() {
  return entry_type(
      [] {
        return either({accelerator_name_format(), map_format(accelerator_keys())});
      },
      read_accelerator, write_accelerator);
}

ValueType<Machine> machine_type() {
  return entry_type(
      [] {
        return either({machine_name_format(), map_format(machine_keys())});
      },
      read_machine, write_machine);
}

/// A price of the user's own has the user's date and terms, or none.
const Keys<Price>& price_keys() {
  static const Keys<Price> kKeys{
      key("price_per_hour", &Price::on_demand, hourly_price_type())
          .read_by([](const Node& node, Price& price, const Catalog&) {
            price.on_demand = read_hourly_price(node);
            price.date = price.region = "";
            price.availability = Availability::on_demand;
            price.min_term = {};
            price.clusters.clear();
          }),
      text_key("price_date", &Price::date),
      key("spot_price_per_hour", &Price::spot, hourly_price_type())
          .read_by([](const Node& node, Price& price, const Catalog&) {
            price.spot = read_hourly_price(node);
            price.spot_date = "";
          }),
      text_key("spot_price_date", &Price::spot_date),
      text_key("price_region", &Price::region),
      availability_key<Price>(),
      min_term_key<Price>(),
      key("max_nodes", &Price::max_nodes, count_type(1, kMaxNodes)),
      key("clusters", &Price::clusters, list_type(map_type(terms_keys)))
          .written_if([](const Price& its) { return !its.clusters.empty(); }),
      key("reserved", &Price::reserved, map_type(terms_keys))};
  return kKeys;
}

Accelerator read_accelerator(const Node& node, const Catalog& catalog) {
  if (node.is_scalar()) {
    return catalog.accelerators.at(
        node, "accelerator",
        "describe it: `accelerator: {name: mine, kind: gpu, flops: {bf16: 989 TFLOP/s}, memory: 80 "
        "GiB, memory_bandwidth: 3350 GB/s}`");
  }
  Accelerator device;
  device.name = "custom";
  Fields fields(node);
  const bool based = read_base(fields, device, catalog, read_accelerator);

  fields.read("kind", device.kind, read_enum<DeviceKind>);
  if (!based && device.kind == DeviceKind::tpu)
    device.interconnect = {InterconnectKind::ici, 270 * kGigabytePerSecond};
  if (!based && device.kind == DeviceKind::cpu) device.best_attention = AttentionKernel::unfused;
  read_keys(fields, accelerator_keys(), device, catalog, based);
  if (!based && device.kind != DeviceKind::cpu) fields.expect("memory");
  fields.finish();
  if ((device.kind == DeviceKind::tpu) != (device.interconnect.kind == InterconnectKind::ici)) {
    fail(node.locate("interconnect"), "TPUs, and only TPUs, are joined by `ici` links",
         "make `kind` and `interconnect.kind` agree");
  }
  return device;
}

Machine read_machine(const Node& node, const Catalog& catalog) {
  if (node.is_scalar()) {
    if (catalog.machines.find(node.text) == nullptr &&
        catalog.tpu_slices.find(node.text) != nullptr) {
      fail(node.at, fmt::format("`{}` is a TPU slice, not a machine", node.text),
           fmt::format("write `tpu: {}` in place of `machine` and `nodes`", node.text));
    }
    if (catalog.machines.find(node.text) == nullptr &&
        catalog.accelerators.find(node.text) != nullptr) {
      fail(node.at, fmt::format("`{}` is an accelerator, not a machine", node.text),
           fmt::format("write `machine: {{accelerator: {}, devices: 8}}`, or pick from `rehearse "
                       "catalog machines`",
                       node.text));
    }
    return catalog.machines.at(node, "machine",
                               "describe it: `machine: {accelerator: h100-sxm, devices: 8}`");
  }
  Machine machine;
  Fields fields(node);
  read_base(fields, machine, catalog, read_machine);
  read_keys(fields, machine_keys(), machine, catalog);
  fields.finish();
  check_machine(machine, node);
  return machine;
}

}  // namespace rehearse
