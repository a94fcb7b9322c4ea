#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/training/result.hpp"
#include "tools/analysis/predict/context.hpp"
#include "tools/io/what_if/change.hpp"

namespace rehearse {

/// A change that gives a plan, and the plan that the same command then gives.
struct Remedy {
  Change change;
  Result result;
  /// The same as the settings of the job's library, if it has one.
  std::vector<std::string> in_library{};
};

/// A command's answer to a scenario, if that is good enough.
using Solver = std::function<std::optional<Result>(const Scenario&)>;
/// Nothing also where the changed scenario is refused.
std::optional<Result> outcome_of(const Change& change, const Scenario& scenario,
                                 const Solver& solve, const Catalog& catalog);

/// Ever larger changes of one kind.
using Escalation = std::vector<Change>;
/// The first of each that the solver answers. `from` is the plan that falls short, or null.
std::vector<Remedy> first_of_each(const std::vector<Escalation>& escalations,
                                  const Scenario& scenario, const Job* from, const Solver& solve,
                                  const Context& context);

/// For a scenario whose open keys are searched: what gives the search more speed, and more memory.
std::vector<Escalation> ways_to_speed_up(const Scenario& scenario, Count max_devices,
                                         const Catalog& catalog);
std::vector<Escalation> ways_to_fit(const Scenario& scenario, const Result& plan, Count max_devices,
                                    const Catalog& catalog);

/// For a job of `simulate` that does not fit: the smallest change of each kind that does. Where no
/// single one does, they are piled up in turn.
std::vector<Remedy> remedies_for(const Scenario& scenario, const Result& plan,
                                 const Context& context);

}  // namespace rehearse
