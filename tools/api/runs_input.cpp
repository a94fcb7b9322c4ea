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
    return is_log(its) && !is_state(its) && !is_megatron_log(*its) && !is_torchtitan_log(*its);
  };
  if (std::ranges::count_if(sources, is_state) != 1 ||
      std::ranges::count_if(sources, is_output) != 1)
    return nullptr;
  SharedSource state = *std::ranges::find_if(sources, is_state);
  std::erase(sources, state);
  return state;
}

MeasuredRun run_in_log(const SharedSource& source, const SharedSource& state, const Node* beside,
                       const RunsInput& input, const Call& call) {
  const bool names_cluster = (beside != nullptr && beside->find("cluster") != nullptr) ||
                             std::ranges::any_of(input.settings, [](const Setting& its) {
                               return its.text.starts_with("cluster");
                             });
  const Location file{source, 0, 0};
  TrainingLog log = read_training_log(source, state, call.catalog());
  if (!names_cluster)
    fail(file, "a log does not say what hardware it ran on",
         "add `--set cluster.machine=NAME`, or give the job's scenario beside the log");
  const Imported job = job_in_log(log, source, beside, input.settings, call.catalog());
  if (!job.scenario["workload"].contains("model"))
    fail(file,
         log.job.unknown_model.empty()
             ? "this log does not say what model it trained"
             : fmt::format("the model `{}` is not in the catalog", log.job.unknown_model),
         "give the job's scenario beside the log, as in `rehearse validate train.log job.yaml`");
  for (const std::string& guess : job.assumed)
    call.warnings.push_back({{}, fmt::format("assumed for {}: {}", source->name, guess)});
  const std::string study = std::filesystem::path(source->name).stem().string();
  Scenario scenario = call.scenario(parse_json(std::make_shared<const Source>(Source{
                                        "the scenario from " + source->name, job.scenario.dump()})),
                                    {});
  scenario.measured.id = study;
  return {study, std::move(scenario), joined(log.steps.spans()), log.caveat};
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
  for (const SharedSource& source : sources) {
    if (is_log(source)) {
      runs->push_back(run_in_log(source, state, beside ? &*beside : nullptr, input, call));
    } else {
      std::ranges::move(read_runs(source, call.catalog(), read, call.warnings),
                        std::back_inserter(*runs));
    }
  }
  return runs;
}

}  // namespace rehearse
