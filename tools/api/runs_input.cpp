#include "tools/api/runs_input.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "tools/api/run_files.hpp"
#include "tools/interop/import.hpp"
#include "tools/interop/logged_run.hpp"
#include "tools/io/inputs.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using SharedSource = std::shared_ptr<const Source>;

bool is_script(const SharedSource& source) {
  const std::string extension = std::filesystem::path(source->name).extension().string();
  return extension == ".sh" || extension == ".sbatch" || extension == ".slurm" ||
         extension == ".toml";
}

/// The launch script among the files, which may tell the job, and what it sets that is not
/// simulated.
std::optional<Imported> take_script(const RunsInput& input, std::vector<SharedSource>& sources,
                                    const Call& call) {
  const auto found = std::ranges::find_if(sources, is_script);
  if (found == sources.end()) return std::nullopt;
  Imported script = import_job(*found, input.settings, call.catalog());
  sources.erase(found);
  return script;
}

Node document_of(const Json& scenario, const std::string& origin) {
  return parse_json(
      std::make_shared<const Source>(Source{"the scenario from " + origin, scenario.dump()}));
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

/// Takes the scenario out of the files: that of their logs or traces, or one that is a run itself.
std::optional<Node> take_scenario(SharedSource found, std::vector<SharedSource>& sources) {
  if (!std::ranges::all_of(sources, is_scenario) && std::ranges::none_of(sources, is_log)) {
    if (found)
      fail({found}, "a scenario goes with a training log or a trace, and none is given",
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
  if (!log.out_of_memory) refuse_untimed(log, source);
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
  Scenario scenario = call.scenario(document_of(job.scenario, source->name), {});
  scenario.measured.id = study;
  MeasuredRun run{study, std::move(scenario), {}, log.caveat, {}, job.unmapped, job.format};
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

MeasuredRun run_of_unknown_job(const std::string& name, Seconds step_time) {
  MeasuredRun run{std::filesystem::path(name).stem().string(), {}};
  run.scenario.measured.id = run.study;
  run.scenario.measured.time = step_time;
  return run;
}

/// The times of a log stand even where it does not tell the job.
MeasuredRun run_or_times_in_log(TrainingLog& log, const SharedSource& source, const Node* beside,
                                const RunsInput& input, const Call& call) {
  const std::optional<Seconds> time = log.per_token ? std::nullopt : log.steps.steady_time();
  if (input.needs_job || beside != nullptr || !input.settings.empty() || !time)
    return run_in_log(log, source, beside, input, call);
  MeasuredRun run = run_of_unknown_job(source->name, *time);
  run.steps = joined(log.steps.spans());
  run.caveat = log.caveat;
  run.unmapped = log.job.unmapped;
  run.format = log.job.format;
  try {
    return run_in_log(log, source, beside, input, call);
  } catch (const InputError& error) {
    const Diagnostic& cause = error.diagnostics().front();
    call.warnings.push_back({{}, "nothing is predicted, since " + cause.message, cause.help});
    return run;
  }
}

/// With traces, the scenario need have no `measured`.
MeasuredRun run_in_scenario(const Node& document, const std::vector<RankTrace>& ranks,
                            const RunsInput& input, const Call& call) {
  const std::string& name = document.at.source->name;
  std::vector<Setting> settings = input.settings;
  if (!ranks.empty() && document.find("measured") == nullptr)
    settings.insert(settings.begin(),
                    {fmt::format("measured.step_time={}", step_time_of(ranks).count())});
  MeasuredRun run{std::filesystem::path(name).stem().string(), call.scenario(document, settings)};
  if (run.scenario.document->find("measured") == nullptr)
    run.scenario.refuse(
        {"", "this scenario has nothing `measured`",
         "add `measured: {step_time: SECONDS}`, or give the job's log or traces too"});
  if (!run.measured().failure.empty())
    run.scenario.refuse(
        {"measured.failure", "this run failed, so it measures nothing",
         "give a run that has finished, or `fits: false` for one that ran out of memory"});
  check_run(run.scenario);
  if (run.measured().id.empty()) run.scenario.measured.id = run.study;
  warn_of_defaults(run, run.scenario.document->locate("workload"), call.warnings);
  return run;
}

void add_traces(MeasuredRun& run, std::vector<RankTrace> ranks, const Call& call) {
  const RankTrace& first = ranks.front();
  if (const auto& cluster = run.scenario.cluster;
      cluster && first.world_size.value_or(device_count(*cluster)) != device_count(*cluster))
    run.scenario.refuse(
        {"cluster",
         fmt::format("{} is of a job with {}, and this cluster has {}", first.file,
                     plural(*first.world_size, "rank"), plural(device_count(*cluster), "device")),
         "give the scenario of the job that was traced"});
  // All ranks wait for the one that idles most. The profiler adds to idle time, and not to work.
  Seconds busy = first.step_time;
  for (const RankTrace& its : ranks) busy = std::min(busy, its.step_time - idle_in(its.activities));
  Measurement& measured = run.scenario.measured;
  const Seconds traced = step_time_of(ranks);
  measured.time = measured.time.value_or(traced);
  // Then the traced steps are micro-batches, or miss what is slow: only their shares carry over.
  if (*measured.time > 1.5 * traced) {
    call.warnings.push_back(
        {{},
         fmt::format("the traced steps take {}, so they do not explain a step of {}",
                     time_text(traced), time_text(*measured.time)),
         "call `profiler.step()` once for each optimizer step, and trace steps that are slow"});
    busy *= *measured.time / traced;
  }
  if (busy > Seconds{} && *measured.time > busy) measured.idle = *measured.time - busy;
  run.ranks = std::move(ranks);
}

std::vector<MeasuredRun> runs_in_texts(std::vector<SharedSource> sources, const Node* scenario,
                                       const RunsInput& input, const Call& call) {
  const ScenarioReader read = [&](Node document) {
    return call.scenario(std::move(document), input.settings);
  };
  const SharedSource state = take_trainer_state(sources);
  std::vector<MeasuredRun> runs;
  const bool is_alone = sources.size() == 1;
  for (const SharedSource& source : sources) {
    if (is_log(source)) {
      TrainingLog log = read_training_log(source, state, call.catalog());
      std::optional<MeasuredRun> run = is_alone
                                           ? run_or_times_in_log(log, source, scenario, input, call)
                                           : run_among_logs(log, source, scenario, input, call);
      if (run) runs.push_back(std::move(*run));
    } else if (is_yaml(*source)) {
      runs.push_back(run_in_scenario(document_in(source), {}, input, call));
    } else if (!is_alone && is_empty_output(source, call.catalog())) {
      warn_of_skipped(source, "it has no measurement in a form that is read", call);
    } else {
      std::ranges::move(read_runs(source, call.catalog(), read, call.warnings),
                        std::back_inserter(runs));
    }
  }
  return runs;
}

}  // namespace

SharedRuns runs_of(const RunsInput& input, const Call& call) {
  auto [sources, traces] = files_of(input, call.files());
  SharedSource given = input.scenario.is_given() ? call.source(input.scenario) : nullptr;
  if (given && is_script(given)) sources.push_back(std::exchange(given, nullptr));
  const std::optional<Imported> script = take_script(input, sources, call);
  // Scenarios by themselves are each a run.
  const bool are_runs =
      !given && traces.empty() && sources.size() > 1 && std::ranges::all_of(sources, is_scenario);
  std::optional<Node> beside = are_runs ? std::nullopt : take_scenario(given, sources);
  if (script && !beside) beside = document_of(script->scenario, "the script");
  std::vector<RankTrace> ranks = read_traces(traces, call.host, call.warnings);
  auto runs = std::make_shared<std::vector<MeasuredRun>>(
      runs_in_texts(sources, beside ? &*beside : nullptr, input, call));
  if (sources.empty() && beside) runs->push_back(run_in_scenario(*beside, ranks, input, call));
  if (!ranks.empty()) {
    if (runs->empty() && !input.settings.empty())
      fail({}, "`--set` and `--step-time` change a scenario, and none is given",
           "add `--scenario FILE`, or drop them: a trace has its own step time");
    if (runs->empty() && !input.needs_job)
      runs->push_back(run_of_unknown_job(ranks.front().file, step_time_of(ranks)));
    if (runs->size() != 1)
      fail({}, ranks.front().file + " is a trace, which does not say what job it is of",
           "give it beside that job's scenario or log, and no other run");
    add_traces(runs->front(), std::move(ranks), call);
  }
  if (runs->empty())
    fail({}, "none of these files has a measured run",
         "give one by itself to see what it lacks; docs/calibration.md shows the forms");
  if (script) std::ranges::copy(script->unmapped, std::back_inserter(runs->front().unmapped));
  return runs;
}

RunList list_of_runs(const std::vector<MeasuredRun>& runs) {
  RunList list;
  for (const MeasuredRun& run : runs) list.push_back(&run);
  return list;
}

}  // namespace rehearse
