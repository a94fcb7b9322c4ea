#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/analysis/response.hpp"
#include "tools/io/text/setting.hpp"

namespace rehearse {

/// A file of the host, or text that the caller holds.
struct InputFile {
  std::string path{};
  std::shared_ptr<const Source> text{};

  [[nodiscard]] bool is_given() const { return text || !path.empty(); }
};

/// A file with settings over it, either of which may be absent; or a scenario from `LoadRequest`.
struct ScenarioInput {
  InputFile file{};
  std::vector<Setting> settings{};
  std::shared_ptr<const Scenario> loaded{};

  [[nodiscard]] bool is_given() const { return loaded || file.is_given() || !settings.empty(); }
};

/// Measured runs; those that are shipped, if there is no path.
struct RunsInput {
  std::vector<std::string> paths{};
  std::vector<Setting> settings{};
  /// The job of the logs and traces among them, as a scenario or a script. It may also stand in
  /// `paths`.
  InputFile scenario{};
  /// Without it, a log or a trace of an unknown job is a run too.
  bool needs_job = true;
};

/// What becomes of the keys of `strategy` that a scenario leaves out: chosen if it has no
/// `strategy`, always at their defaults, or always chosen.
enum class LeftOut : std::uint8_t { by_scenario, defaults, chosen };

// One for each command. docs/commands.md explains the fields, as flags.

/// Only reads, so that later requests need not.
struct LoadRequest {
  ScenarioInput scenario{};
};

struct SimulateRequest {
  ScenarioInput scenario;
  bool fold = true;
  bool keeps_step = false;
  LeftOut left_out = LeftOut::by_scenario;
  bool takes_nearest = false;
};

struct AdviseRequest {
  ScenarioInput scenario;
  Objective objective = Objective::value;
  std::size_t top = 5;
  bool exhaustive = false;
  std::vector<std::string> why_not{};
};

struct CompareRequest {
  std::vector<InputFile> files;
  std::vector<Setting> settings{};
  std::vector<std::string> variations{};
  bool searches = true;
  bool finds_flips = true;
  /// Each as `FILE` or `FILE:WEIGHT`.
  std::vector<std::string> workloads{};
  std::string owned{};
  std::string budget{};
};

struct ExplainRequest {
  ScenarioInput scenario;
  Objective objective = Objective::value;
  LeftOut left_out = LeftOut::by_scenario;
};

/// Without a lesson, it lists them.
struct LearnRequest {
  std::string lesson{};
  std::vector<Setting> settings{};
};

struct CheckRequest {
  InputFile spec;
  ScenarioInput workload{};
};

struct ExportRequest {
  ScenarioInput scenario;
  Target target;
  Objective objective = Objective::value;
  LeftOut left_out = LeftOut::by_scenario;
};

struct TrialRequest {
  ScenarioInput scenario;
  Objective objective = Objective::value;
  TrialOptions options{};
};

struct DrawRequest {
  ScenarioInput scenario;
  LeftOut left_out = LeftOut::by_scenario;
};

struct DiagnoseRequest {
  RunsInput runs;
};

struct ImportRequest {
  InputFile file;
  std::vector<Setting> settings{};
  /// A scenario that a file about a cluster adds to.
  InputFile scenario{};
};

struct ModelRequest {
  /// A catalog name, a config.json, its folder, or a scenario.
  std::string model;
  std::vector<Setting> settings{};
};

struct CatalogRequest {
  std::string section{};
};

struct ValidateRequest {
  RunsInput runs{};
};

struct CalibrateRequest {
  RunsInput runs;
};

struct FitRequest {
  RunsInput runs;
  bool checks_calibration = false;
};

struct InitRequest {};

struct SchemaRequest {};

using Command =
    std::variant<LoadRequest, SimulateRequest, AdviseRequest, CompareRequest, ExplainRequest,
                 LearnRequest, CheckRequest, ExportRequest, TrialRequest, DiagnoseRequest,
                 ImportRequest, ModelRequest, CatalogRequest, ValidateRequest, CalibrateRequest,
                 FitRequest, InitRequest, SchemaRequest, DrawRequest>;

/// The richest report that the response has to serve. Timelines cost a second simulation.
enum class Detail : std::uint8_t { json, text, html };

struct Request {
  Command command;
  Detail detail = Detail::json;
  /// As `--catalog`, `--profile` and `--measured`, unless `environment` holds them already.
  std::vector<std::string> catalogs{};
  std::string profile{};
  std::shared_ptr<const Environment> environment{};
  std::vector<std::string> measured{};
  /// A duration such as `10s`; empty for none.
  std::string time_limit{};
};

}  // namespace rehearse
