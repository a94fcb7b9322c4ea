#include "tools/io/scenario/tpu_keys.hpp"

#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/scenario/entry_keys.hpp"
#include "tools/io/text/spelling.hpp"

namespace rehearse {
namespace {

constexpr Count kMaxChipsPerSlice = 65536;

Format slice_name_format() { return name_format<&Catalog::tpu_slices>("TPU slice"); }

/// The accelerator, the chips and the topology settle each other, and so are read together.
const Keys<TpuSlice>& slice_keys() {
  static const Keys<TpuSlice> kKeys =
      entry_keys<TpuSlice>(slice_name_format) +
      Keys<TpuSlice>{
          key("accelerator", &TpuSlice::accelerator, accelerator_type()).read_apart(),
          {"chips",
           count_type(1, kMaxDevices).format,
           {},
           [](const TpuSlice& its) { return product_of(its.topology); }},
          {"topology",
           [] { return list_format({Format::Kind::text}); },
           {},
           [](const TpuSlice& its) { return fmt::format("{}", fmt::join(its.topology, "x")); }},
          key("provider", &TpuSlice::provider, text_type()).unwritten()};
  return kKeys;
}

const Keys<Torus>& multislice_keys() {
  static const Keys<Torus> kKeys{key("slices", &Torus::slices, count_type(1, kMaxSlices))};
  return kKeys;
}

TpuSlice read_slice_keys(Fields& fields, const Catalog& catalog) {
  TpuSlice slice;
  const bool based = read_base(fields, slice, catalog, read_tpu_slice);
  Accelerator chip = slice.accelerator;
  fields.require(
      "accelerator", chip, [&](const Node& given) { return read_accelerator(given, catalog); },
      !based);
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
  slice.provenance.built_in = false;
  read_keys(fields, slice_keys(), slice, catalog);
  read_keys(fields, price_keys(), slice.price, catalog);
  return slice;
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

TpuSlice read_tpu_slice(const Node& node, const Catalog& catalog) {
  if (node.is_scalar()) {
    return catalog.tpu_slices.at(node, "TPU slice",
                                 "describe it: `tpu: {accelerator: tpu-v5p, chips: 64}`");
  }
  Fields fields(node);
  TpuSlice slice = read_slice_keys(fields, catalog);
  fields.finish();
  return slice;
}

Cluster read_tpu(const Node& node, const Catalog& catalog) {
  if (node.is_scalar()) return tpu_cluster(read_tpu_slice(node, catalog), 1);
  Fields fields(node);
  const TpuSlice slice = read_slice_keys(fields, catalog);
  Torus torus;
  read_keys(fields, multislice_keys(), torus, catalog);
  fields.finish();
  return tpu_cluster(slice, torus.slices);
}

Json write_tpu(const Cluster& cluster) {
  const Torus& torus = *cluster.torus;
  Json tpu =
      write_keys(slice_keys(), TpuSlice{{}, {}, accelerator_of(cluster), torus.shape, {}, {}});
  tpu.update(write_keys(multislice_keys(), torus));
  tpu.update(write_price(torus.price));
  return tpu;
}

Format tpu_format() {
  return either({slice_name_format(), map_format(slice_keys(), multislice_keys(), price_keys())});
}

}  // namespace rehearse
