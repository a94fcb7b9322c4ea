#include "tools/api/commands.hpp"

#include "tools/analysis/predict/prediction.hpp"
#include "tools/io/inputs.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/io/what_if/change.hpp"

namespace rehearse {

std::shared_ptr<const Source> Call::source(const InputFile& file) const {
  return file.text ? file.text : read_source(files(), file.path);
}

Scenario Call::scenario(Node document, const std::vector<Setting>& settings) const {
  return with_settings(std::move(document), settings, catalog());
}

Scenario Call::scenario(const ScenarioInput& input) const {
  if (!input.is_given()) {
    fail({}, "no scenario is given",
         "name a file, which `rehearse init job.yaml` starts, or try `rehearse advise --model "
         "llama-3-8b`");
  }
  if (input.loaded)
    return input.settings.empty() ? *input.loaded
                                  : with_settings(*input.loaded, input.settings, catalog());
  return scenario(input.file.is_given() ? document_in(source(input.file)) : Node{}, input.settings);
}

Scenario Call::scenario(const ScenarioInput& input, LeftOut left_out) const {
  Scenario read = scenario(input);
  if (left_out != LeftOut::by_scenario) read.describes_strategy = left_out == LeftOut::defaults;
  return read;
}

void Call::trace(Result& result, Detail from) const {
  if (detail < from) return;
  host.stop_if_cancelled();
  result.trace = std::make_shared<const StepTrace>(trace_of(result.job, coefficients()));
}

Node flag_value(const std::string& flag, const std::string& text) {
  Node value{Node::Kind::scalar,
             text,
             {std::make_shared<const Source>(Source{flag, text}), 0, text.size()}};
  value.key = flag;
  return value;
}

QuestionArguments arguments_of(const ScenarioInput& input, Objective objective,
                               const Request& whole) {
  QuestionArguments arguments;
  if (input.loaded || input.file.is_given())
    arguments.emplace_back("", input.file.path.empty() ? "FILE" : input.file.path);
  for (const Setting& its : input.settings)
    arguments.emplace_back(
        its.origin, its.origin == "--set" ? its.text : its.text.substr(its.text.find('=') + 1));
  if (objective != Objective::value) arguments.emplace_back("--objective", name_of(objective));
  for (const std::string& path : whole.catalogs) arguments.emplace_back("--catalog", path);
  if (!whole.profile.empty()) arguments.emplace_back("--profile", whole.profile);
  for (const std::string& path : whole.measured) arguments.emplace_back("--measured", path);
  return arguments;
}

}  // namespace rehearse
