#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/interop/launch/imported.hpp"
#include "tools/interop/runs/logged_steps.hpp"
#include "tools/interop/traces/rank_trace.hpp"
#include "tools/io/document/csv.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {

struct MeasuredRun {
  /// The name of its file.
  std::string study;
  /// For `diagnose`, it may have nothing but what was measured.
  Scenario scenario;
  /// Of a training log: its steps, and what else their time holds.
  std::vector<StepSpan> steps{};
  std::string caveat{};
  /// Of profiler traces.
  std::vector<RankTrace> ranks{};
  /// The settings of its log or its script that are not simulated, and what software they are for.
  std::vector<Leftover> unmapped{};
  std::string format{};

  [[nodiscard]] const Measurement& measured() const { return scenario.measured; }
};

using ScenarioReader = std::function<Scenario(Node)>;

/// Reads JSON Lines, CSV or the output of nccl-tests, whichever the text is. Every run has an `id`.
std::vector<MeasuredRun> read_runs(const std::shared_ptr<const Source>& source,
                                   const Catalog& catalog, const ScenarioReader& read,
                                   std::vector<Diagnostic>& warnings);

/// Throws `InputError` unless the scenario has a cluster, and a measurement that it could give.
void check_run(const Scenario& scenario);
/// A measured time says little of a job that is guessed, so this names the batch, precision and
/// length that a run leaves to their defaults. It is no error, since released files do so.
void warn_of_defaults(const MeasuredRun& run, const Location& at,
                      std::vector<Diagnostic>& warnings);
/// For the settings of a log that are not simulated.
void warn_of_unmapped(const std::vector<Leftover>& unmapped, std::vector<Diagnostic>& warnings);

/// Each gives one document for each run.
std::vector<Node> csv_documents(const Lines& lines, std::vector<Diagnostic>& warnings);
std::vector<Node> nccl_documents(const Lines& lines, const Catalog& catalog,
                                 std::vector<Diagnostic>& warnings);
bool is_nccl_output(const Lines& lines);

}  // namespace rehearse
