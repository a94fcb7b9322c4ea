#pragma once

#include "tools/arguments/arguments.hpp"

namespace rehearse {

/// The flags of one `simulate`, for many scenarios. Its catalog and profile are read once.
class BatchSimulator {
 public:
  /// The host must outlive it. Throws `InputError`.
  BatchSimulator(const Arguments& arguments, const Host& host);

  /// A file that is read once for many simulations, unless it needs their settings to be whole.
  [[nodiscard]] ScenarioInput shared(const std::string& path) const;
  /// Its settings go over those of the flags. Safe from several threads.
  [[nodiscard]] Response simulate(ScenarioInput scenario) const;

  /// Only reads it, with the same settings.
  [[nodiscard]] Response read(ScenarioInput scenario) const;

 private:
  [[nodiscard]] SimulateRequest request_for(ScenarioInput scenario) const;

  const Host& host_;
  Request request_;
};

}  // namespace rehearse
