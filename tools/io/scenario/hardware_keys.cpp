#include "tools/io/scenario/hardware_keys.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "models/hardware/cluster.hpp"

namespace rehearse {
namespace {

constexpr Count kMaxDevicesPerNode = 1024;
constexpr Count kMaxDevicesInMesh = 32;
constexpr Count kMaxChipsPerSlice = 65536;

template <class Entry>
using Reader = Entry (*)(const Node&, const Catalog&);

template <class Entry>
auto from(const Catalog& catalog, Reader<Entry> read) {
  return [&catalog, read](const Node& node) { return read(node, catalog); };
}

/// Starts `entry` as a copy of its `base`, and says whether it has one.
template <class Entry>
bool read_base(Fields& fields, Entry& entry, const Catalog& catalog, Reader<Entry> read) {
  const Node* base = fields.find("base");
  if (base != nullptr) entry = read(*base, catalog);
  return base != nullptr;
}

Interconnect read_interconnect(const Node& node, Interconnect link) {
  Fields fields(node);
  fields.read("kind", link.kind, read_enum<InterconnectKind>);
  fields.read("bandwidth", link.bandwidth, read_bandwidth);
  fields.finish();
  return link;
}

/// A change of kind alone must not keep the bandwidth of the other kind.
Interconnect read_machine_interconnect(const Node& node, const Machine& machine) {
  Interconnect link = read_interconnect(node, machine.interconnect);
  if (link.kind == InterconnectKind::ici) {
    fail(node.locate("kind"), "only a TPU slice has `ici` links",
         "describe it under `cluster.tpu`");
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

Nics read_nics(const Node& node, const std::optional<Nics>& base) {
  Nics nics = base.value_or(Nics{});
  Fields fields(node);
  fields.read("count", nics.count, count_in(1, 1024));
  fields.require("bandwidth", nics.bandwidth, read_bandwidth, !base);
  fields.read("transport", nics.transport, read_enum<Transport>);
  fields.finish();
  nics.transport_assumed = node.find("transport") == nullptr && (!base || base->transport_assumed);
  return nics;
}

Table<Precision, FlopsPerSecond> read_peaks(const Node& node,
                                            Table<Precision, FlopsPerSecond> peaks) {
  Fields fields(node);
  for (const Precision precision : all_of<Precision>()) {
    fields.read(name_of(precision), peaks[precision], read_flop_rate);
  }
  fields.finish();
  if (std::ranges::max(peaks.values) == FlopsPerSecond{}) {
    fail(node.key_at, "`flops` names no precision", "write it like `{bf16: 989 TFLOP/s}`");
  }
  return peaks;
}

TorusTraits read_torus_traits(const Node& node, TorusTraits traits) {
  Fields fields(node);
  fields.read("axes", traits.axes, count_in(2, 3));
  fields.read("wrap_length", traits.wrap_length, count_in(2, 1024));
  fields.read("chips_per_host", traits.chips_per_host, count_in(1, 64));
  fields.read("dcn_bandwidth", traits.dcn_bandwidth, read_bandwidth);
  fields.finish();
  return traits;
}

/// A price of the user's own has the user's date, or none.
void read_price(Fields& fields, Price& price) {
  if (fields.find("price_per_hour") != nullptr) price.date = price.region = "";
  if (fields.find("spot_price_per_hour") != nullptr) price.spot_date = "";
  fields.read("price_per_hour", price.on_demand, read_hourly_price);
  fields.read("spot_price_per_hour", price.spot, read_hourly_price);
  fields.read("price_date", price.date, read_text);
  fields.read("spot_price_date", price.spot_date, read_text);
  fields.read("price_region", price.region, read_text);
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

std::vector<Count> read_topology(const Node& node) {
  const auto read_side = count_in(1, kMaxChipsPerSlice);
  std::vector<Count> shape;
  if (node.is_list()) {
    shape = list_of(read_side)(node);
  } else {
    std::istringstream sides(normalised(read_text(node)));
    Node side = node;
    while (std::getline(sides, side.text, 'x')) shape.push_back(read_side(side));
  }
  if (shape.empty() || shape.size() > 3) {
    fail(node.at, "a topology has one to three axes", "write it like `4x4x8` or `16x16`");
  }
  return shape;
}

void read_identity(Fields& fields, std::string& name, Provenance& provenance) {
  const std::string base_name = name;
  fields.read("name", name, read_text);
  if (name != base_name) provenance.aliases.clear();
  provenance.built_in = false;
  fields.read("aliases", provenance.aliases, list_of(read_text));
  fields.read("source", provenance.sources, list_of(read_text));
  fields.read("unverified", provenance.unverified, list_of(read_text));
  fields.read("note", provenance.note, read_text);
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
  read_identity(fields, device.name, device.provenance);
  fields.read("kind", device.kind, read_enum<DeviceKind>);
  if (!based && device.kind == DeviceKind::tpu)
    device.interconnect = {InterconnectKind::ici, 270 * kGigabytePerSecond};
  if (!based && device.kind == DeviceKind::cpu) device.best_attention = AttentionKernel::unfused;
  fields.read("architecture", device.architecture, read_text);
  fields.require(
      "flops", device.flops, [&](const Node& peaks) { return read_peaks(peaks, device.flops); },
      !based);
  fields.read("sustained", device.sustained, number_in(0.01, 1));
  fields.require("memory", device.memory, read_memory, !based && device.kind != DeviceKind::cpu);
  fields.require("memory_bandwidth", device.memory_bandwidth, read_bandwidth, !based);
  fields.read("cores", device.cores, count_in(1, 1'000'000));
  fields.read("matrix_size", device.matrix_size, count_in(1, 4096));
  fields.read("attention", device.best_attention, read_enum<AttentionKernel>);
  fields.read("switch_reduction", device.switch_reduction, read_flag);
  fields.read("host_bandwidth", device.host_bandwidth, read_bandwidth);
  fields.read("interconnect", device.interconnect,
              [&](const Node& link) { return read_interconnect(link, device.interconnect); });
  fields.read("torus", device.torus,
              [&](const Node& traits) { return read_torus_traits(traits, device.torus); });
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
  const bool based = read_base(fields, machine, catalog, read_machine);
  read_identity(fields, machine.name, machine.provenance);
  fields.read("provider", machine.provider, read_text);
  fields.read("retired", machine.retired, read_flag);
  const auto read_device = [&](Node given) {
    // A few keys under a machine's `base` change the accelerator that it has.
    if (machine.accelerator && given.is_map() && given.find("base") == nullptr &&
        (given.find("memory_bandwidth") == nullptr || given.find("flops") == nullptr))
      given.children.push_back(
          {Node::Kind::scalar, machine.accelerator->name, given.at, {}, "base", given.at});
    return read_accelerator(given, catalog);
  };
  if (const auto device = fields.optional("accelerator", read_device)) {
    if (!based || !machine.accelerator || machine.accelerator->name != device->name)
      machine.interconnect = device->interconnect;
    machine.accelerator = device;
  }
  fields.read("devices", machine.devices, count_in(1, kMaxDevicesPerNode));
  fields.read("device_share", machine.device_share, number_in(0.001, 16));
  fields.read("interconnect", machine.interconnect,
              [&](const Node& link) { return read_machine_interconnect(link, machine); });
  fields.read("nvlink_domain", machine.nvlink_domain, count_in(1, 65536));
  fields.read("nics", machine.nics,
              [&](const Node& nics) { return read_nics(nics, machine.nics); });
  fields.read("host_memory", machine.host_memory, read_memory);
  fields.read("cpu_cores", machine.cpu_cores, count_in(1, 1'000'000));
  read_price(fields, machine.price);
  fields.finish();
  check_machine(machine, node);
  return machine;
}

TpuSlice slice_of(const Accelerator& accelerator, Count chips, std::vector<Count> topology,
                  const Catalog& catalog, const Location& at) {
  TpuSlice slice;
  Count largest = 0;
  for (const TpuSlice& known : catalog.tpu_slices.entries()) {
    if (known.accelerator.name != accelerator.name) continue;
    const Count size = product_of(known.topology);
    if (size == chips && (topology.empty() || topology == known.topology)) {
      slice = known;
      slice.accelerator = accelerator;
      slice.provenance.built_in = known.provenance.built_in && accelerator.provenance.built_in;
      return slice;
    }
    if (size < largest) continue;
    largest = size;
    slice.price = known.price;
    slice.provider = known.provider;
  }
  const Count most = largest > 0 && accelerator.provenance.built_in ? largest : kMaxChipsPerSlice;
  if (chips > most) {
    fail(at,
         fmt::format("a slice of {} has at most {} chips, not {}", accelerator.name, most, chips),
         fmt::format("use `chips: {}` with `slices: {}`", most, ceil_div(chips, most)));
  }
  slice.accelerator = accelerator;
  slice.topology = topology.empty() ? usual_shape(accelerator.torus, chips) : std::move(topology);
  return slice;
}

TpuSlice read_tpu_keys(Fields& fields, const Catalog& catalog) {
  TpuSlice slice;
  const bool based = read_base(fields, slice, catalog, read_tpu_slice);
  Accelerator chip = slice.accelerator;
  fields.require("accelerator", chip, from(catalog, read_accelerator), !based);
  std::vector<Count> topology;
  fields.read("topology", topology, read_topology);
  Count chips = based && topology.empty() ? product_of(slice.topology) : 0;
  fields.require("chips", chips, count_in(1, kMaxDevices),
                 !based && fields.find("topology") == nullptr);
  if (chips == 0 && !topology.empty()) chips = product_of(topology);

  const Node& node = fields.node();
  if (!chip.name.empty() && chip.kind != DeviceKind::tpu) {
    fields.refuse("accelerator", fmt::format("{} is not a TPU", chip.name),
                  "describe it under `machine`");
  } else if (!topology.empty() && product_of(topology) != chips) {
    fields.refuse("topology",
                  fmt::format("{} is {} chips, not {}", fmt::join(topology, "x"),
                              product_of(topology), chips),
                  "remove `chips`, or make the two agree");
  } else if (!chip.name.empty() && static_cast<Count>(topology.size()) > chip.torus.axes) {
    fields.refuse("topology", fmt::format("{} has {} axes", chip.name, chip.torus.axes),
                  "write it like `8x16`");
  } else if (node.find("name") != nullptr && !topology.empty()) {
    slice.accelerator = chip;
    slice.topology = topology;
  } else if (!chip.name.empty() && chips > 0 &&
             (node.find("accelerator") != nullptr || node.find("chips") != nullptr ||
              !topology.empty())) {
    fields.attempt([&] { slice = slice_of(chip, chips, topology, catalog, node.locate("chips")); });
  }
  read_identity(fields, slice.name, slice.provenance);
  fields.read("provider", slice.provider, read_text);
  read_price(fields, slice.price);
  return slice;
}

TpuSlice read_tpu_slice(const Node& node, const Catalog& catalog) {
  if (node.is_scalar()) {
    return catalog.tpu_slices.at(node, "TPU slice",
                                 "describe it: `tpu: {accelerator: tpu-v5p, chips: 64}`");
  }
  Fields fields(node);
  TpuSlice slice = read_tpu_keys(fields, catalog);
  fields.finish();
  return slice;
}

}  // namespace rehearse
