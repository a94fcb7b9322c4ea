#pragma once

#include <cstdint>
#include <utility>
#include <variant>

#include "models/collective/lone_collective.hpp"
#include "tools/analysis/advise/advice.hpp"
#include "tools/analysis/calibrate/accuracy.hpp"
#include "tools/analysis/calibrate/calibration.hpp"
#include "tools/analysis/calibrate/shipped_fit.hpp"
#include "tools/analysis/compare/comparison.hpp"
#include "tools/analysis/diagnose/diagnosis.hpp"
#include "tools/analysis/explain/explanation.hpp"
#include "tools/analysis/launch/export.hpp"
#include "tools/analysis/learn/lesson.hpp"
#include "tools/analysis/predict/model_summary.hpp"
#include "tools/analysis/trial/trial.hpp"
#include "tools/interop/import.hpp"
#include "tools/interop/vertex/spec_check.hpp"

namespace rehearse {

/// The first four are also the program's exit statuses.
enum class Status : std::uint8_t {
  answered = 0,
  answer_is_no = 1,
  bad_input = 2,
  internal_error = 3,
  cancelled
};

/// A catalog, a profile and measured runs, read once for any number of requests.
struct Environment {
  Catalog catalog;
  Coefficients coefficients;
  bool has_profile = false;
};

struct Loaded {
  std::shared_ptr<const Environment> environment;
  std::shared_ptr<const Scenario> scenario;
};

struct Simulation {
  Result result;
  /// Where it does not fit.
  std::vector<Remedy> remedies;
  /// The step as it was simulated, if that was asked for.
  std::shared_ptr<const StepTrace> step;
  /// Where the nearest plan was asked for: the settings that lead to it.
  std::optional<std::vector<std::string>> changes{};
};

struct CollectiveSimulation {
  Scenario scenario;
  CollectiveResult result;
};

struct AdviceOnScenario {
  Advice advice;
  QuestionArguments arguments;
  /// Where it is small beside the run.
  std::optional<TrialCost> trial{};
};

struct Drawing {
  std::shared_ptr<const Cluster> cluster;
  /// With its trace, where there is a workload.
  std::optional<Result> result{};
};

struct CatalogListing {
  std::shared_ptr<const Environment> environment;
  std::string section;
};

/// The comparisons in an answer point into these.
using SharedRuns = std::shared_ptr<const std::vector<MeasuredRun>>;

struct Validation {
  SharedRuns runs;
  AccuracyReport report;
  /// How the runs were predicted, in words.
  std::string method;
  /// These come from `fit` alone.
  MeasuredChecks measuring{};
  std::optional<Profile> fitted{};
  std::vector<std::string> held_at_prior{};
};

struct CalibrationOnRuns {
  SharedRuns runs;
  Calibration calibration;
  Coefficients base;
};

struct StarterFile {
  std::string text;
};

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library's null value cannot throw.
struct ScenarioSchema {
  Json schema;
};

/// Nothing after an error.
using Answer =
    std::variant<std::monostate, Loaded, Simulation, CollectiveSimulation, AdviceOnScenario, WhatIf,
                 Explanation, std::vector<Lesson>, LessonRun, SpecCheck, Export, TrialRun,
                 Diagnosis, Imported, ModelSummary, CatalogListing, Validation, CalibrationOnRuns,
                 StarterFile, ScenarioSchema, Drawing>;

/// All that a report needs.
// NOLINTNEXTLINE(bugprone-exception-escape): as above.
struct Response {
  Status status = Status::answered;
  Answer answer{};
  /// Each with its place, cause and fix.
  std::vector<Diagnostic> errors{};
  /// Input that was passed over.
  std::vector<Diagnostic> warnings{};
};

}  // namespace rehearse
