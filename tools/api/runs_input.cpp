#include "tools/api/runs_input.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "tools/interop/logged_run.hpp"
#include "tools/io/inputs.hpp"
#include "tools/io/text/embedded_files.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {
namespace {

using SharedSource = std::shared_ptr<const Source>;

/// A folder stands for its runs and logs.
std::vector<SharedSource> sources_of(const RunsInput& input, const Files& files) {
  if (input.paths.empty()) return embedded_sources("runs/");
  std::vector<SharedSource> sources;
  for (const std::string& path : input.paths) {
    std::vector<std::filesystem::path> found = files_in(files, path, {".jsonl", ".csv"});
    if (found.empty()) {
      found = files_in(files, path, {".log", ".out"});
      const std::filesystem::path state = std::filesystem::path(path) / "trainer_state.json";
      if (files.kind_of(state) != Files::Kind::missing) found.push_back(state);
    }
    if (found.empty()) found.emplace_back(path);
    for (const std::filesystem::path& file : found) sources.push_back(read_source(files, file));
  }
  return sources;
}

bool is_yaml(const Source& source) {
  return source.name.ends_with(".yaml") || source.name.ends_with(".yml");
}

/// A scenario's comment or a run's own note may quote a log.
bool is_log(const SharedSource& source) {
  const std::string_view text = source->text;
  const bool has_runs = text.substr(0, text.find('\n')).find("\"measured\"") != std::string::npos;
  return !has_runs && !is_yaml(*source) && is_training_log(*source);
}

bool is_scenario(const SharedSource& source) {
  return is_yaml(*source) || (source->name.ends_with(".json") && !is_log(source) &&
                              source->text.find("\"measured\"") == std::string::npos);
}

/// Takes the scenario out of the files, where they hold a log that it can be for.
std::optional<Node> take_scenario(const RunsInput& input, std::vector<SharedSource>& sources,
                                  const Call& call) {
  SharedSource found = input.scenario.is_given() ? call.source(input.scenario) : nullptr;
  if (std::ranges::none_of(sources, is_log)) {
    if (found)
      fail({found}, "a scenario goes with a training log, and none is given",
           "add the log; for what other runs share, use `--set`");
    return std::nullopt;
  }
  for (const SharedSource& source : sources) {
    if (!is_scenario(source)) continue;
    if (found)
      fail({source}, fmt::format("this is a second scenario, after {}", found->name),
           "give one with what all the logs share, or write the runs as CSV");
    found = source;
  }
  std::erase_if(sources, is_scenario);
  if (!found) return std::nullopt;
  Node scenario = document_in(found);
  for (const Node* map :
       {&std::as_const(scenario), scenario.find("workload"), scenario.find("strategy")}) {
    if (map != nullptr && !map->is_map())
      fail(map->at, "a map of keys is needed here",
           "write a scenario as `workload: {model: llama-3-8b}`");
  }
  return scenario;
}

/// One output and one state are taken to be of the same run.
SharedSource take_trainer_state(std::vector<SharedSource>& sources) {
  const auto is_state = [](const SharedSource& its) { return is_trainer_state(*its); };
  const auto is_output = [&](const SharedSource& its) {
    return is_log(its) && !is_state(its) && !is_megatron_log(*its) && !is_torchtitan_log(*its) &&
           !is_step_log(*its);
  };
  if (std::ranges::count_if(sources, is_state) != 1 ||
      std::ranges::count_if(sources, is_output) != 1)
    return nullptr;
  SharedSource state = *std::ranges::find_if(sources, is_state);
  std::erase(sources, state);
  return state;
}

MeasuredRun run_in_log(TrainingLog& log, const SharedSource& source, const Node* beside,
                       const RunsInput& input, const Call& call) {
  const bool names_machine = gives_machine(beside, input.settings);
  const Location file{source, 0, 0};
  constexpr std::string_view kGiveMachine =
      "add `--set cluster.machine=NAME`, or give the job's scenario beside the log";
  if (!names_machine && !log.accelerator)
    fail(file, "this log does not say what hardware it ran on", std::string(kGiveMachine));
  const Imported job = job_in_log(log, source, beside, input.settings, call.catalog());
  if (!names_machine && job.scenario["cluster"].value("nodes", 1) > 1)
    fail(log.accelerator->at, "this log names its GPU, but not the network that joins its nodes",
         std::string(kGiveMachine));
  if (!job.scenario["workload"].contains("model"))
    fail(file,
         log.job.unknown_model.empty()
             ? "this log does not say what model it trained"
             : fmt::format("the model `{}` is not in the catalog", log.job.unknown_model),
         "give the job's scenario beside the log, as in `rehearse validate train.log job.yaml`");
  if (!job.scenario["workload"].contains("global_batch"))
    fail(file, "this log does not say what its global batch was",
         "give the samples of one optimizer step, as in `--set workload.global_batch=N`");
  for (const std::string& guess : job.assumed)
    call.warnings.push_back({{}, fmt::format("assumed for {}: {}", source->name, guess)});
  warn_of_unmapped(job.unmapped, call.warnings);
  const std::string study = std::filesystem::path(source->name).stem().string();
  Scenario scenario = call.scenario(parse_json(std::make_shared<const Source>(Source{
                                        "the scenario from " + source->name, job.scenario.dump()})),
                                    {});
  scenario.measured.id = study;
  MeasuredRun run{study, std::move(scenario), {}, log.caveat};
  if (run.measured().time) run.steps = joined(log.steps.spans());
  warn_of_defaults(run, file, call.warnings);
  return run;
}

/// What a job leaves that ends before it has measured anything, such as a traceback alone.
bool is_empty_output(const SharedSource& source, const Catalog& catalog) {
  const Lines lines = lines_of(*source);
  if (std::vector<Diagnostic> ignored; is_nccl_output(lines))
    return nccl_documents(lines, catalog, ignored).empty();
  const std::string extension = std::filesystem::path(source->name).extension().string();
  return (extension == ".log" || extension == ".out" || extension == ".err") &&
         source->text.find("step_time") == std::string::npos &&
         source->text.find("measured") == std::string::npos;
}

void warn_of_skipped(const SharedSource& source, const std::string& cause, const Call& call) {
  call.warnings.push_back({{}, fmt::format("{} is skipped: {}", source->name, cause)});
}

/// Among several logs, one that has no steady step is data if it ran out of memory, and is else
/// skipped.
std::optional<MeasuredRun> run_among_logs(TrainingLog& log, const SharedSource& source,
                                          const Node* beside, const RunsInput& input,
                                          const Call& call) {
  if (log.steps.steady_time()) return run_in_log(log, source, beside, input, call);
  // The scenario that all logs share is that of the runs that worked.
  if (log.out_of_memory &&
      !log.job.scenario.contains(Json::json_pointer("/strategy/micro_batch"))) {
    warn_of_skipped(source, "it ran out of memory, and does not say with what batch", call);
    return std::nullopt;
  }
  if (!log.out_of_memory) {
    warn_of_skipped(source, "it has no steady step", call);
    return std::nullopt;
  }
  try {
    return run_in_log(log, source, beside, input, call);
  } catch (const InputError& error) {
    warn_of_skipped(source, "it ran out of memory, and " + error.diagnostics().front().message,
                    call);
    return std::nullopt;
  }
}

}  // namespace

SharedRuns runs_of(const RunsInput& input, const Call& call) {
  const ScenarioReader read = [&](Node document) {
    return call.scenario(std::move(document), input.settings);
  };
  std::vector<SharedSource> sources = sources_of(input, call.files());
  const std::optional<Node> beside = take_scenario(input, sources, call);
  const SharedSource state = take_trainer_state(sources);
  auto runs = std::make_shared<std::vector<MeasuredRun>>();
  const Node* scenario = beside ? &*beside : nullptr;
  const bool is_alone = sources.size() == 1;
  for (const SharedSource& source : sources) {
    if (is_log(source)) {
      TrainingLog log = read_training_log(source, state, call.catalog());
      std::optional<MeasuredRun> run = is_alone
                                           ? run_in_log(log, source, scenario, input, call)
                                           : run_among_logs(log, source, scenario, input, call);
      if (run) runs->push_back(std::move(*run));
    } else if (!is_alone && is_empty_output(source, call.catalog())) {
      warn_of_skipped(source, "it has no measurement in a form that is read", call);
    } else {
      std::ranges::move(read_runs(source, call.catalog(), read, call.warnings),
                        std::back_inserter(*runs));
    }
  }
  if (runs->empty())
    fail({}, "none of these files has a measured run",
         "give one by itself to see what it lacks; docs/calibration.md shows the forms");
  return runs;
}

}  // namespace rehearse
