#include "tools/io/what_if/change.hpp"

#include <fmt/ranges.h>

#include "tools/io/document/settings.hpp"
#include "tools/io/text/spelling.hpp"

namespace rehearse {
namespace {

std::string_view key_of(std::string_view setting) { return setting.substr(0, setting.find('=')); }

Scenario read_changed(Node document, bool is_described, const std::vector<Setting>& settings,
                      const Catalog& catalog) {
  for (const Setting& setting : settings) {
    apply_setting(document, setting.text, setting.origin);
    if (normalised(key_of(setting.text)) == "strategy") is_described = describes_strategy(document);
  }
  Scenario scenario = read_scenario(std::move(document), catalog);
  scenario.describes_strategy = is_described;
  return scenario;
}

}  // namespace

Scenario with_settings(Node document, const std::vector<Setting>& settings,
                       const Catalog& catalog) {
  const bool is_described = describes_strategy(document);
  return read_changed(std::move(document), is_described, settings, catalog);
}

Scenario with_settings(const Scenario& scenario, const std::vector<Setting>& settings,
                       const Catalog& catalog) {
  return read_changed(*scenario.document, scenario.describes_strategy, settings, catalog);
}

Scenario scenario_of(const Job& job, const Catalog& catalog) {
  Json written = write_scenario(job);
  const Strategy& s = job.strategy;
  Json& strategy = written["strategy"];
  strategy.erase("data");
  if (s.shard_group == replica_count(s)) strategy.erase("shard_group");
  if (s.expert_tensor == s.tensor) strategy.erase("expert_tensor");
  if (s.expert == 1) strategy.erase("expert_dispatch");
  return read_scenario(
      parse_json(std::make_shared<const Source>(Source{"the plan", json_text(written, false)})),
      catalog);
}

Change Change::opening(const Scenario& scenario, std::initializer_list<const char*> keys) {
  Change change;
  for_each_key(
      [&](const auto& key, const auto& pinned) {
        if (pinned && std::ranges::count(keys, key.name) > 0)
          change.settings_.push_back(fmt::format("strategy.{}=null", key.name));
      },
      scenario.strategy);
  return change;
}

Change Change::operator+(const Change& later) const {
  Change both = *this;
  for (const std::string& setting : later.settings_) {
    std::erase_if(both.settings_,
                  [&](const std::string& its) { return key_of(its) == key_of(setting); });
    both.settings_.push_back(setting);
  }
  return both;
}

Scenario Change::applied_to(const Scenario& scenario, const Catalog& catalog) const {
  std::vector<Setting> settings;
  settings.reserve(settings_.size());
  for (const std::string& text : settings_) settings.push_back({text});
  return with_settings(scenario, settings, catalog);
}

std::string Change::text() const { return fmt::to_string(fmt::join(settings_, " ")); }

}  // namespace rehearse
