#include "tools/io/scenario/strategy_keys.hpp"

#include <algorithm>
#include <set>

#include "tools/io/scenario/generation_keys.hpp"

namespace rehearse {
namespace {

/// Axes that are left out go outermost, in their usual order.
AxisOrder read_order(const Node& node) {
  std::vector<Axis> axes = list_of(read_enum<Axis>)(node);
  if (std::set(axes.begin(), axes.end()).size() != axes.size()) {
    fail(node.at, "`order` names an axis twice",
         "write it like `[tensor, context, data, pipeline]`");
  }
  for (const Axis axis : all_of<Axis>()) {
    if (std::ranges::find(axes, axis) == axes.end()) axes.push_back(axis);
  }
  AxisOrder order{};
  std::ranges::copy(axes, order.begin());
  return order;
}

// The type of a key follows from the C++ type of its field.

template <class Enum>
ValueType<Enum> type_of(const StrategyKey<Enum>& /*key*/) {
  return enum_type<Enum>();
}

ValueType<bool> type_of(const StrategyKey<bool>& /*key*/) { return flag_type(); }

ValueType<Count> type_of(const StrategyKey<Count>& key) { return count_type(key.least, key.most); }

ValueType<std::vector<Count>> type_of(const StrategyKey<std::vector<Count>>& key) {
  auto type = list_type(count_type(key.least, key.most), Empty::refused);
  type.write = [](const std::vector<Count>& counts) {
    return counts.empty() ? Json() : Json(counts);
  };
  return type;
}

ValueType<EngineStrategy> type_of(const StrategyKey<EngineStrategy>& /*key*/) {
  return engine_strategy_type();
}

ValueType<AxisOrder> type_of(const StrategyKey<AxisOrder>& /*key*/) {
  const auto axes = list_type(enum_type<Axis>());
  return plain_type(axes.format, read_order, [axes](const AxisOrder& order) {
    return axes.write({order.begin(), order.end()});
  });
}

ValueType<Offloads> type_of(const StrategyKey<Offloads>& /*key*/) {
  static constexpr auto kChoices =
      std::apply([](auto... parts) { return spelled(parts..., "none"); }, names_of(Offload{}));
  const auto read = [](const Node& node) {
    Offloads offload;
    for (const std::size_t index :
         list_of([](const Node& item) { return read_choice(item, kChoices); })(node)) {
      if (index < offload.values.size()) offload.values[index] = true;
    }
    return offload;
  };
  return plain_type([] { return list_format(choice_format(kChoices)); }, read, write_offload);
}

ValueType<const Schedule*> type_of(const StrategyKey<const Schedule*>& /*key*/) {
  std::vector<std::string_view> names;
  std::vector<Synonym> aliases;
  for (const Schedule* schedule : schedules()) {
    names.push_back(schedule->name);
    if (!schedule->alias.empty()) aliases.emplace_back(schedule->alias, schedule->name);
  }
  return plain_type(
      [=] { return choice_format(names, aliases); },
      [=](const Node& node) { return schedules()[read_choice(node, names, aliases)]; },
      [](const Schedule* schedule) { return schedule->name; });
}

}  // namespace

StrategyRequest read_strategy(const Node& node, const Catalog& catalog) {
  StrategyRequest strategy;
  Fields fields(node);
  for_each_key(
      [&](const auto& key, auto& field) {
        fields.read(key.name, field,
                    [&](const Node& value) { return type_of(key).read(value, nullptr, catalog); });
      },
      strategy);
  fields.finish();
  return strategy;
}

Json write_strategy(const Strategy& strategy) {
  Json map;
  for_each_key(
      [&](const auto& key, const auto& field) {
        const std::optional<decltype(key.usual)> value = field;
        Json written = value ? type_of(key).write(*value) : Json();
        if (!written.is_null()) map[std::string(key.name)] = std::move(written);
      },
      strategy);
  return map;
}

Format strategy_format() {
  Format format{Format::Kind::map};
  for_each_key([&](const auto& key) {
    KeyFormat& its = format.keys.emplace_back(
        KeyFormat{std::string(key.name), type_of(key).format(), {std::string(key.name)}});
    if (!key.short_name.empty()) its.short_names.emplace_back(key.short_name);
  });
  return format;
}

Json write_offload(const Offloads& offload) {
  const Json names = names_set_in(offload);
  return names.empty() ? Json("none") : names.size() == 1 ? names.front() : names;
}

}  // namespace rehearse
