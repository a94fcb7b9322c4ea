#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/hardware/cluster.hpp"
#include "tools/io/document/format.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// What `advise` may choose from. An empty list allows everything.
struct Limits {
  std::optional<Count> max_devices;
  /// By catalog name.
  std::map<std::string, Count> quota;
  std::optional<Dollars> budget;
  std::optional<Seconds> deadline;
  std::vector<DeviceKind> kinds;
  std::vector<std::string> accelerators;
  std::vector<std::string> machines;
  std::vector<std::string> providers;
  Pricing pricing = Pricing::on_demand;
  std::optional<Platform> platform;
  std::optional<double> memory_headroom;
  /// What reading them had to guess.
  Notes notes;

  [[nodiscard]] bool meets_deadline(Seconds time) const { return !deadline || time <= *deadline; }
  /// What has no price meets no budget.
  [[nodiscard]] bool meets_budget(std::optional<Dollars> cost) const {
    return !budget || (cost && *cost <= *budget);
  }
  [[nodiscard]] bool are_met_by(Seconds time, std::optional<Dollars> cost) const {
    return meets_deadline(time) && meets_budget(cost);
  }
};

Limits read_limits(const Node& node, const Catalog& catalog);
Format limits_format();

}  // namespace rehearse
