#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "tools/io/framework/frameworks.hpp"
#include "tools/io/text/validation_error.hpp"

namespace rehearse {

/// What a job's framework can run. The search, `explain` and `export` all ask this one class, so
/// that the plan that is timed is the plan that can be launched.
class Support {
 public:
  /// Everything about a job is checked, as for a launch.
  static Support for_export(const Framework& framework);
  /// Only what a search could avoid. A pinned key is the user's word that the software can do it,
  /// and so is the workload. Where no framework is named, any strategy will do.
  static Support for_search(const Job& job, const StrategyRequest& pinned = {});

  /// The strategies that an export takes, whatever is pinned.
  static Support for_advice(const Framework& software, const Job& job,
                            const StrategyRequest& pinned);

  /// Whether a program of the user's own could run the job on that framework.
  static bool allows_own_code(const Framework& framework, const Job& job);

  /// Among the features up to `last`, for a job whose other keys are still to be chosen.
  [[nodiscard]] bool supports(const Job& job, Feature last = kLastFeature) const;
  /// Why not, each as "`software` cannot express ...".
  [[nodiscard]] std::vector<ValidationError> refusals(const Job& job,
                                                      std::string_view software) const;

  [[nodiscard]] bool lacks(Feature feature) const { return lacking_.has(feature); }
  /// Those worth searching, in their usual order.
  [[nodiscard]] std::vector<const Schedule*> schedules_to_search() const;

 private:
  Support(const Framework* framework, bool for_launch)
      : framework_(framework), for_launch_(for_launch) {}

  [[nodiscard]] bool refuses(const Job& job, Feature feature) const;
  [[nodiscard]] bool has(const Schedule* schedule) const;

  const Framework* framework_;
  Features lacking_;
  bool for_launch_;
};

/// By the key of `strategy`, or by another that implies it.
bool is_pinned(std::string_view name, const StrategyRequest& pinned);

ValidationError cannot_express(std::string_view software, std::string_view what,
                               const std::string& key, std::string help);
/// Even software that `takes_pools` needs one library of collectives for all.
std::optional<ValidationError> refuse_unlike_machines(const Job& job, std::string_view software,
                                                      bool takes_pools);

}  // namespace rehearse
