#include <algorithm>
#include <ostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/analysis/calibrate/shipped_fit.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/io/built_in.hpp"
#include "tools/io/text/embedded_files.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/report/calibration_report.hpp"
#include "tools/report/html/pages.hpp"

namespace rehearse {
namespace {

/// A folder stands for its `.jsonl` and `.csv` files, and no path for the runs that are shipped.
std::vector<std::shared_ptr<const Source>> sources_of(const Arguments& arguments) {
  if (arguments.runs.empty()) return embedded_sources("runs/");
  std::vector<std::shared_ptr<const Source>> sources;
  for (const std::string& path : arguments.runs) {
    std::vector<std::filesystem::path> files = files_in(path, {".jsonl", ".csv"});
    if (files.empty()) files.emplace_back(path);
    for (const std::filesystem::path& file : files) sources.push_back(read_source(file));
  }
  return sources;
}

struct LoadedRuns {
  explicit LoadedRuns(const Arguments& arguments) {
    const Catalog catalog = catalog_for(arguments);
    const ScenarioReader read = [&](Node document) {
      return scenario_from(std::move(document), arguments, catalog);
    };
    for (const auto& source : sources_of(arguments))
      std::ranges::move(read_runs(source, catalog, read), std::back_inserter(owned));
    for (const MeasuredRun& run : owned) list.push_back(&run);
  }

  std::vector<MeasuredRun> owned;
  RunList list;
};

void print_accuracy(const AccuracyReport& report, const ErrorsAfterFive& calibrated,
                    std::string_view method, const Arguments& arguments, const Console& console) {
  if (!arguments.plot.empty()) {
    const std::string svg = accuracy_plot(report, method);
    const bool page = arguments.plot.ends_with(".html") || arguments.plot.ends_with(".htm");
    write_whole_file(arguments.plot, page ? html_page("Predictions against measured runs",
                                                      "<div class=\"wide\">" + svg + "</div>")
                                          : svg);
  }
  console.out << (arguments.json ? json_text(accuracy_json(report, calibrated), true)
                                 : accuracy_text(report, calibrated, method, {console.colour}));
}

}  // namespace

Status run_validate(const Arguments& arguments, const Console& console) {
  const LoadedRuns runs(arguments);
  Workers workers(arguments.threads);
  print_accuracy(assess(compare_runs(runs.list, coefficients_for(arguments), workers)), {},
                 arguments.profile.empty() ? "with the shipped coefficients" : "with a profile",
                 arguments, console);
  return Status::answered;
}

Status run_fit(const Arguments& arguments, const Console& console) {
  const LoadedRuns runs(arguments);
  Workers workers(arguments.threads);
  if (console.progress)
    console.err << "Fitting, then fitting again without each family. This can take minutes.\n";
  ShippedFit fit = fit_from_priors(runs.list, arguments.checks_calibration, workers);
  if (!arguments.output.empty()) {
    write_whole_file(
        arguments.output,
        write_profile(
            fit.profile,
            "Written by `rehearse fit`; docs/accuracy.md has the command and the method."));
  }
  print_accuracy(assess(std::move(fit.left_out)), fit.after_five_runs,
                 "each predicted by a fit that leaves its family out", arguments, console);
  return Status::answered;
}

Status run_calibrate(const Arguments& arguments, const Console& console) {
  const LoadedRuns runs(arguments);
  Workers workers(arguments.threads);
  const Coefficients base = built_in_coefficients();
  Calibration calibration = calibrate(runs.list, base, workers);
  calibration.profile.fit = fingerprint_of(base);
  write_whole_file(arguments.output,
                   write_profile(calibration.profile,
                                 "Written by `rehearse calibrate`. Use it with `--profile`."));
  console.out << (arguments.json
                      ? json_text(calibration_json(calibration, base), true)
                      : calibration_text(calibration, base, arguments.output, {console.colour}));
  return Status::answered;
}

}  // namespace rehearse
