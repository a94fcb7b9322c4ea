#include "tools/io/scenario/limits.hpp"

#include <set>

#include <fmt/format.h>

#include "tools/io/scenario/hardware_keys.hpp"

namespace rehearse {
namespace {

std::set<std::string> providers_in(const Catalog& catalog) {
  std::set<std::string> providers;
  for (const Machine& machine : catalog.machines.entries()) providers.insert(machine.provider);
  for (const TpuSlice& slice : catalog.tpu_slices.entries()) providers.insert(slice.provider);
  providers.erase("");
  return providers;
}

std::string read_provider(const Node& node, const std::string* /*old*/, const Catalog& catalog) {
  const std::set<std::string> providers = providers_in(catalog);
  const auto found = std::ranges::find(providers, normalised(read_text(node)), normalised);
  if (found != providers.end()) return *found;
  throw InputError(
      unknown_name(node.at, node.text, "provider", {providers.begin(), providers.end()}));
}

Format provider_format() {
  return {.kind = Format::Kind::name,
          .description = "provider",
          .catalog_names = [](const Catalog& catalog) {
            const std::set<std::string> providers = providers_in(catalog);
            return std::vector<std::string>(providers.begin(), providers.end());
          }};
}

std::string read_machine_name(const Node& name, const std::string* /*old*/,
                              const Catalog& catalog) {
  const TpuSlice* slice = catalog.tpu_slices.find(read_text(name));
  return slice != nullptr ? slice->name
                          : catalog.machines.at(name, "machine", "add it with `--catalog`").name;
}

std::string read_accelerator_name(const Node& name, Limits& limits, const Catalog& catalog) {
  read_text(name);
  const std::string& known =
      catalog.accelerators.at(name, "accelerator", "add it with `--catalog`").name;
  if (normalised(known) != normalised(name.text))
    limits.notes.assume(NoteKind::cluster, fmt::format("`{}` means {}", name.text, known));
  return known;
}

void read_accelerators(const Node& list, Limits& limits, const Catalog& catalog) {
  limits.accelerators = nonempty_list_of(
      [&](const Node& name) { return read_accelerator_name(name, limits, catalog); })(list);
}

void read_quota(const Node& map, Limits& limits, const Catalog& catalog) {
  Fields entries(map);
  for (const Node& entry : map.children) {
    entries.optional(entry.key, [&](const Node& most) {
      const std::string name =
          read_accelerator_name({Node::Kind::scalar, entry.key, entry.key_at}, limits, catalog);
      if (limits.quota.contains(name))
        fail(entry.key_at, fmt::format("the quota of {} is given twice", name),
             "remove one of the two");
      return limits.quota[name] = read_count(most, 0, kMaxDevices);
    });
  }
  entries.finish();
}

/// Nothing writes these.
const Keys<Limits>& limit_keys() {
  static const Keys<Limits> kKeys{
      key("max_devices", &Limits::max_devices, count_type(1, kMaxDevices)).shortened(),
      {"quota",
       [] { return Format{.kind = Format::Kind::open_map, .parts = {format_of(Measure::count)}}; },
       read_quota},
      Key<Limits>{"budget", [] { return format_of(Measure::money); },
                  [](const Node& node, Limits& its, const Catalog&) {
                    its.budget = read_money(without_point_thousands(node));
                  }}
          .shortened(),
      key("deadline", &Limits::deadline, duration_type()).shortened(),
      key("kinds", &Limits::kinds, list_type(enum_type<DeviceKind>(), Empty::refused)),
      {"accelerators", [] { return list_format(accelerator_name_format()); }, read_accelerators},
      key("machines", &Limits::machines,
          list_type<std::string>({machine_name_format, read_machine_name, {}}, Empty::refused)),
      key("providers", &Limits::providers,
          list_type<std::string>({provider_format, read_provider, {}}, Empty::refused)),
      key("pricing", &Limits::pricing, enum_type<Pricing>()),
      key("platform", &Limits::platform, enum_type<Platform>()).shortened(),
      key("memory_headroom", &Limits::memory_headroom, share_type()).shortened()};
  return kKeys;
}

}  // namespace

Limits read_limits(const Node& node, const Catalog& catalog) {
  return read_map<Limits>(node, limit_keys(), nullptr, catalog);
}

Format limits_format() { return map_format(limit_keys()); }

}  // namespace rehearse
