#include "tools/io/scenario/short_keys.hpp"

#include <map>

#include "tools/io/scenario/scenario.hpp"

namespace rehearse {
namespace {

using ShortNames = std::map<std::string, std::string>;

/// Where two keys have one short name, the first keeps it.
void add_short_names(const Format& format, const std::string& prefix, ShortNames& names) {
  for (const KeyFormat& key : format.keys) {
    for (const std::string& name : key.short_names) names.try_emplace(name, prefix + key.name);
    add_short_names(key.format, prefix + key.name + ".", names);
  }
  if (format.kind != Format::Kind::either) return;
  for (const Format& part : format.parts) add_short_names(part, prefix, names);
}

const ShortNames& dotted_keys() {
  static const ShortNames kNames = [] {
    const Format format = scenario_format();
    ShortNames names;
    // `collective` is the section, and not the key of `strategy`.
    for (const KeyFormat& section : format.keys) names[section.name] = section.name;
    add_short_names(format, "", names);
    return names;
  }();
  return kNames;
}

}  // namespace

std::string full_key(const std::string& key) {
  const auto found = std::ranges::find(dotted_keys(), normalised(key),
                                       [](const auto& entry) { return normalised(entry.first); });
  return found != dotted_keys().end() ? found->second : key;
}

const std::vector<std::string>& short_names() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const auto& entry : dotted_keys()) names.push_back(entry.first);
    return names;
  }();
  return kNames;
}

}  // namespace rehearse
