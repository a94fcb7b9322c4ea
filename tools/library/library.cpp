#include <rehearse/rehearse.hpp>

#include "sim/ticks.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/inputs.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/report/advice_report.hpp"

namespace rehearse {

struct Input::Parts {
  Catalog catalog;
  Coefficients coefficients;
  Scenario scenario;

  static Input wrap(Parts parts) { return Input(std::make_shared<const Parts>(std::move(parts))); }
  static const Parts& of(const Input& input) { return *input.parts_; }
};

namespace {

template <class Work>
auto with_public_errors(Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw Error(error.what());
  } catch (const sim::LimitExceeded& limit) {
    throw Error(limit.what());
  }
}

Input input_of(Node document, const ReadOptions& options) {
  Input::Parts parts{catalog_with({options.catalogs.begin(), options.catalogs.end()}),
                     coefficients_with(options.profile),
                     {}};
  for (const std::string& setting : options.settings) apply_setting(document, setting);
  parts.scenario = read_scenario(std::move(document), parts.catalog);
  if (!parts.scenario.workload)
    parts.scenario.refuse(
        {"collective", "the library needs a `workload`", "time a collective with the program"});
  return Input::Parts::wrap(std::move(parts));
}

Prediction prediction_of(const Result& result) {
  const Prediction::Duration step(result.step_time.count());
  Prediction prediction{hardware_phrase(*result.job.cluster),
                        strategy_phrase(result.job),
                        result.memory.fits(),
                        step,
                        step / result.range_factor,
                        step * result.range_factor,
                        result.memory.device.needed / kGiB,
                        {},
                        {},
                        json_text(result_json(result), true)};
  if (const auto time = result.total_time()) prediction.total_time.emplace(time->count());
  if (const auto cost = result.cost()) prediction.cost_dollars = cost->count();
  return prediction;
}

}  // namespace

Input read_file(const std::filesystem::path& path, const ReadOptions& options) {
  return with_public_errors([&] { return input_of(document_in(path), options); });
}

Input read_string(std::string_view yaml, const ReadOptions& options) {
  return with_public_errors([&] {
    return input_of(parse_document(std::make_shared<const Source>(
                        Source{"<string>", decode_text(std::string(yaml))})),
                    options);
  });
}

Prediction simulate(const Input& input) {
  const Input::Parts& parts = Input::Parts::of(input);
  return with_public_errors(
      [&] { return prediction_of(predict_training(parts.scenario, parts.coefficients)); });
}

Recommendation advise(const Input& input, const AdviceOptions& options) {
  if (options.top == 0) throw Error("error: `top` must be at least 1");
  return with_public_errors([&] {
    const Input::Parts& parts = Input::Parts::of(input);
    Workers workers(options.threads);
    const Advice advice = advise(
        parts.scenario,
        {options.objective == AdviceOptions::Objective::cost ? Objective::cost : Objective::time,
         options.top},
        {parts.catalog, parts.coefficients, workers});
    Recommendation recommendation{{}, json_text(advice_json(advice), true)};
    for (const Result& plan : advice.plans) recommendation.plans.push_back(prediction_of(plan));
    return recommendation;
  });
}

}  // namespace rehearse
