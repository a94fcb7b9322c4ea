#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include "tools/io/scenario/scenario.hpp"
#include "tools/io/text/setting.hpp"

namespace rehearse {

/// As `--set` does it. Keys that are set in a `strategy` which was open leave its other keys open.
Scenario with_settings(Node document, const std::vector<Setting>& settings, const Catalog& catalog);
Scenario with_settings(const Scenario& scenario, const std::vector<Setting>& settings,
                       const Catalog& catalog);

/// The scenario that describes just this job. It leaves out the keys that follow from others.
Scenario scenario_of(const Job& job, const Catalog& catalog);

/// A change that is offered to the user. It applies the very settings that it prints.
class Change {
 public:
  Change() = default;
  /// A value is YAML. `text` can be split again only if it has no spaces.
  template <class Value>
  Change(const std::string& key, const Value& value)
      : settings_{fmt::format("{}={}", key, value)} {}

  /// Leaves open those of these keys of `strategy` that the scenario pins.
  static Change opening(const Scenario& scenario, std::initializer_list<const char*> keys);

  /// A key that both set has the later value.
  Change operator+(const Change& later) const;

  /// Throws `InputError` as the reader does.
  [[nodiscard]] Scenario applied_to(const Scenario& scenario, const Catalog& catalog) const;
  [[nodiscard]] const std::vector<std::string>& settings() const { return settings_; }
  /// With spaces between the settings.
  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::string> settings_;
};

}  // namespace rehearse
