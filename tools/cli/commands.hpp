#pragma once

#include <optional>

#include "tools/analysis/advise/pareto_set.hpp"
#include "tools/analysis/launch/export.hpp"
#include "tools/cli/cli.hpp"
#include "tools/io/inputs.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {

/// The flags of all commands; each reads those that it has.
struct Arguments {
  std::string subject;
  bool json = false;
  std::vector<std::string> settings;
  /// Flags that stand for a scenario key, as `{flag, KEY=VALUE}`.
  std::vector<std::pair<std::string, std::string>> shortcuts;
  std::vector<std::string> catalogs;
  std::string profile;
  unsigned threads = 0;

  std::size_t top = 5;
  Objective objective = Objective::time;
  bool exhaustive = false;
  std::vector<std::string> why_not;

  std::string batch;
  bool no_fold = false;
  std::string html;
  std::string trace;

  std::vector<std::string> files;
  std::vector<std::string> variations;
  bool as_given = false;
  bool no_flips = false;
  std::string lesson;

  std::string workload;
  Target target = Target::vertex;

  std::vector<std::string> runs;
  std::string output;
  std::string plot;
  bool checks_calibration = false;
};

inline Catalog catalog_for(const Arguments& arguments) { return catalog_with(arguments.catalogs); }
inline Coefficients coefficients_for(const Arguments& arguments) {
  return coefficients_with(arguments.profile);
}
/// With the shortcuts and `--set` applied to it.
Scenario scenario_from(Node document, const Arguments& arguments, const Catalog& catalog);
/// From the file that `subject` names, if any.
Scenario scenario_for(const Arguments& arguments, const Catalog& catalog);

Status run_advise(const Arguments& arguments, const Console& console);
Status run_simulate(const Arguments& arguments, const Console& console);
Status run_batch(const Arguments& arguments, const Console& console);
Status run_compare(const Arguments& arguments, const Console& console);
Status run_explain(const Arguments& arguments, const Console& console);
Status run_learn(const Arguments& arguments, const Console& console);
Status run_check(const Arguments& arguments, const Console& console);
Status run_export(const Arguments& arguments, const Console& console);
Status run_import(const Arguments& arguments, const Console& console);
Status run_init(const Arguments& arguments, const Console& console);
Status run_schema(const Arguments& arguments, const Console& console);
Status run_model(const Arguments& arguments, const Console& console);
Status run_catalog(const Arguments& arguments, const Console& console);
Status run_validate(const Arguments& arguments, const Console& console);
Status run_fit(const Arguments& arguments, const Console& console);
Status run_calibrate(const Arguments& arguments, const Console& console);

}  // namespace rehearse
