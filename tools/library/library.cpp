#include <rehearse/rehearse.hpp>

#include "tools/api/run.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/decoding.hpp"
#include "tools/library/input.hpp"
#include "tools/report/response_report.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

void throw_errors(const Response& response) {
  if (response.status == Status::internal_error) throw std::logic_error(errors_text(response));
  if (response.errors.empty()) return;
  const Diagnostic& first = response.errors.front();
  Error error(errors_text(response));
  error.file = first.at.source ? first.at.source->name : "";
  error.line = line_of(first.at);
  error.cause = first.message;
  error.fix = fix_of(first);
  throw error;
}

namespace {

Response run_or_throw(const Request& request, unsigned threads = 1) {
  Response response = run(request, local_host(threads));
  throw_errors(response);
  return response;
}

Input input_of(InputFile file, const ReadOptions& options) {
  LoadRequest load{{std::move(file)}};
  for (const std::string& setting : options.settings) load.scenario.settings.push_back({setting});
  Loaded loaded =
      std::get<Loaded>(run_or_throw({load,
                                     Detail::json,
                                     {options.catalogs.begin(), options.catalogs.end()},
                                     options.profile,
                                     nullptr,
                                     {options.measured.begin(), options.measured.end()}})
                           .answer);
  if (!loaded.scenario || !loaded.scenario->workload) {
    const Location at =
        loaded.scenario ? loaded.scenario->document->locate("collective") : Location{};
    throw_errors(
        {Status::bad_input,
         {},
         {{at, "the library needs a `workload`", "time a collective with `commands::simulate`"}}});
  }
  return Input::Parts::wrap(std::move(loaded));
}

Prediction prediction_of(const Result& result, const Json& document) {
  const Prediction::Duration step(result.step_time.count());
  Prediction prediction{hardware_phrase(*result.job.cluster),
                        strategy_phrase(result.job),
                        result.memory.fits(),
                        step,
                        step / result.range.below,
                        step * result.range.above,
                        result.memory.device.needed / kGiB,
                        {},
                        {},
                        json_text(document, true)};
  if (const auto time = result.total_time()) prediction.total_time.emplace(time->count());
  if (const auto cost = result.cost()) prediction.cost_dollars = cost->count();
  return prediction;
}

}  // namespace

Input read_file(const std::filesystem::path& path, const ReadOptions& options) {
  return input_of({path}, options);
}

Input read_string(std::string_view yaml, const ReadOptions& options) {
  return input_of(
      {{}, std::make_shared<const Source>(Source{"<string>", decode_text(std::string(yaml))})},
      options);
}

Prediction simulate(const Input& input) {
  const Loaded& loaded = Input::Parts::of(input);
  const Response response = run_or_throw(
      {.command = SimulateRequest{{.loaded = loaded.scenario}}, .environment = loaded.environment});
  return prediction_of(std::get<Simulation>(response.answer).result, response_json(response));
}

Recommendation advise(const Input& input, const AdviceOptions& options) {
  const Loaded& loaded = Input::Parts::of(input);
  const Objective objective = options.objective == AdviceOptions::Objective::cost ? Objective::cost
                              : options.objective == AdviceOptions::Objective::time
                                  ? Objective::time
                                  : Objective::value;
  const Response response =
      run_or_throw({.command = AdviseRequest{{.loaded = loaded.scenario}, objective, options.top},
                    .environment = loaded.environment},
                   options.threads);
  Recommendation recommendation{{}, json_text(response_json(response), true)};
  for (const Result& plan : std::get<AdviceOnScenario>(response.answer).advice.plans)
    recommendation.plans.push_back(prediction_of(plan, result_json(plan)));
  if (!recommendation.plans.empty()) recommendation.recommended = recommendation.plans.front();
  return recommendation;
}

}  // namespace rehearse
