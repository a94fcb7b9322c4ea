#include "tools/io/scenario/short_keys.hpp"

#include <map>

#include "tools/io/scenario/scenario.hpp"

namespace rehearse {
namespace {

using ShortNames = std::map<std::string, std::string>;

/// Where two keys have one short name, the first keeps it.
void add_short_names(const Format& format, const std::string& prefix, ShortNames& names) {
  for (const KeyFormat& key : format.keys) {
    for (const std::string& name : key.short_names)
      names.try_emplace(normalised(name), prefix + key.name);
    add_short_names(key.format, prefix + key.name + ".", names);
  }
  if (format.kind != Format::Kind::either) return;
  for (const Format& part : format.parts) add_short_names(part, prefix, names);
}

}  // namespace

std::string full_key(const std::string& key) {
  static const ShortNames kNames = [] {
    const Format format = scenario_format();
    ShortNames names;
    // `collective` is the section, and not the key of `strategy`.
    for (const KeyFormat& section : format.keys) names[section.name] = section.name;
    add_short_names(format, "", names);
    return names;
  }();
  const auto found = kNames.find(normalised(key));
  return found != kNames.end() ? found->second : key;
}

}  // namespace rehearse
