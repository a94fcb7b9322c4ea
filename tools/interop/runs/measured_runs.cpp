#include "tools/interop/runs/measured_runs.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/training/job/job.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {

void check_run(const Scenario& scenario) {
  const Measurement& measured = scenario.measured;
  if (!measured.time && !measured.peak_memory && scenario.document->find("measured") == nullptr) {
    scenario.refuse({"measured", "this run has nothing `measured`",
                     "give its `step_time` in seconds, its `peak_memory` or `fits`"});
  }
  if (!scenario.cluster)
    scenario.refuse({"cluster", "this run has no `cluster`",
                     "add one, or give it with `--set cluster.machine=NAME`"});
  const auto capacity = device_memory(scenario.cluster->pools.front().machine);
  if (capacity && measured.peak_memory > 2 * *capacity) {
    scenario.refuse({"measured.peak_memory",
                     fmt::format("a peak of {} is far more than the {} of one device",
                                 memory_text(*measured.peak_memory), memory_text(*capacity)),
                     "a bare number is GiB on the fullest device; add a unit, as in `20000 MiB` or "
                     "the heading `peak_memory (MiB)`"});
  }
  if (measured.idle && !(measured.idle < measured.time))
    scenario.refuse({"measured.idle", "the idle time has to be less than the `step_time`",
                     "give both in seconds for one step"});
}

namespace {

void check_nccl_network(const Scenario& scenario) {
  if (!scenario.cluster->notes.list.empty() && node_count(*scenario.cluster) > 1) {
    scenario.refuse({"", "nccl-tests does not say what network joins these nodes",
                     "add `--set cluster.machine=NAME`, or `--set 'cluster.machine.nics={count: 8, "
                     "bandwidth: 400 Gbit/s, transport: infiniband}'`"});
  }
}

}  // namespace

void warn_of_defaults(const MeasuredRun& run, const Location& at,
                      std::vector<Diagnostic>& warnings) {
  const Scenario& scenario = run.scenario;
  if (const Node* measured = scenario.document->find("measured");
      measured != nullptr && !run.measured().time && !run.measured().peak_memory &&
      run.measured().fits && run.measured().failure.empty() && measured->find("fits") == nullptr)
    warnings.push_back({measured->key_at,
                        "this run has no time and no memory, so it only shows that the job fits",
                        "give its `step_time`, or `fits: true` if that is all"});
  if (!scenario.workload) return;
  const Node& workload = *scenario.document->find("workload");
  const auto warn = [&](std::string_view key, const std::string& taken) {
    const std::string message =
        fmt::format("no `{}` is given for {}, so it is simulated with {}", key, run.study, taken);
    if (std::ranges::count(warnings, message, &Diagnostic::message) > 0) return;
    warnings.push_back(
        {at, message, fmt::format("give what it ran with, as in `--set {}=…`", key)});
  };
  if (workload.find("global_batch") == nullptr)
    warn("workload.global_batch", exact_text(scenario.workload->global_batch));
  if (!scenario.workload->precision)
    warn("workload.precision",
         std::string(name_of(stack_for(*scenario.workload, *scenario.cluster).precision)));
  // The lengths are under `generation`, and a trainer fills its micro-batches by tokens.
  if (generates(*scenario.workload)) return;
  if (has_tokens(scenario.workload->model) && workload.find("seq_len") == nullptr)
    warn("workload.seq_len", plural(scenario.workload->seq_len, "token"));
  if (!scenario.strategy.micro_batch) warn("strategy.micro_batch", "the default");
}

void warn_of_unmapped(const std::vector<Leftover>& unmapped, std::vector<Diagnostic>& warnings) {
  if (unmapped.empty()) return;
  std::vector<std::string> names;
  names.reserve(unmapped.size());
  for (const Leftover& its : unmapped)
    names.push_back(fmt::format("{} (line {})", its.setting, line_of(its.at)));
  warnings.push_back(
      {{},
       fmt::format("unmapped in {}: these may change speed or memory, and are left out: {}",
                   unmapped.front().at.source->name, fmt::join(names, ", "))});
}

std::vector<MeasuredRun> read_runs(const std::shared_ptr<const Source>& source,
                                   const Catalog& catalog, const ScenarioReader& read,
                                   std::vector<Diagnostic>& warnings) {
  const Lines lines = lines_of(*source);
  const std::string study = std::filesystem::path(source->name).stem().string();
  std::vector<MeasuredRun> runs;
  std::vector<Diagnostic> errors;
  bool has_failed_run = false;
  const auto add = [&](const auto& document, bool from_nccl) {
    if (errors.size() > kMostErrors) return;
    try {
      Scenario scenario = read(document());
      check_run(scenario);
      if (from_nccl) check_nccl_network(scenario);
      std::string& id = scenario.measured.id;
      if (id.empty()) id = fmt::format("{}:{}", study, line_of(scenario.document->at));
      const Location at = scenario.document->locate("workload");
      if (const std::string& failure = scenario.measured.failure; !failure.empty()) {
        has_failed_run = true;
        return warnings.push_back({{}, fmt::format("{} is skipped: {}", id, failure)});
      }
      runs.push_back({study, std::move(scenario)});
      warn_of_defaults(runs.back(), at, warnings);
    } catch (const InputError& error) {
      // A fault in what all the runs share would be told once for each.
      for (const Diagnostic& found : error.diagnostics()) {
        if (errors.empty() || errors.back().message != found.message) errors.push_back(found);
      }
    }
  };
  const auto has_content = [](const auto& line) { return !is_blank_or_comment(line->text); };
  const auto first = std::ranges::find_if(lines, has_content);
  const std::string start = first != lines.end() ? normalised((*first)->text.substr(0, 100)) : "";
  if (start.starts_with('{')) {
    for (const auto& line : lines) {
      if (has_content(line)) add([&] { return parse_document(line); }, false);
    }
  } else if (start == "[" || start.starts_with("[{")) {
    for (const Node& document : parse_document(source).children)
      add([&] { return document; }, false);
  } else if (!lines.empty()) {
    const bool nccl = is_nccl_output(lines);
    for (const Node& document :
         nccl ? nccl_documents(lines, catalog, warnings) : csv_documents(lines, warnings))
      add([&] { return document; }, nccl);
  }
  if (!errors.empty()) throw InputError(std::move(errors));
  if (runs.empty() && !has_failed_run)
    fail({source}, "this file holds no run",
         "docs/calibration.md shows the forms that runs can take");
  return runs;
}

}  // namespace rehearse
