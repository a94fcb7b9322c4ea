#include "tools/arguments/batch_simulator.hpp"

#include "tools/api/run.hpp"
#include "tools/arguments/requests.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {

BatchSimulator::BatchSimulator(const Arguments& arguments, const Host& host)
    : host_(host), request_(request_of(arguments, Detail::json)) {
  const Response loaded = run({LoadRequest{}, Detail::json, arguments.catalogs, arguments.profile,
                               nullptr, arguments.measured},
                              host);
  if (!loaded.errors.empty()) throw InputError(loaded.errors);
  request_.environment = std::get<Loaded>(loaded.answer).environment;
}

ScenarioInput BatchSimulator::shared(const std::string& path) const {
  if (path.empty()) return {};
  ScenarioInput input{{path, read_source(*host_.files, path)}};
  const Response alone =
      run({.command = LoadRequest{input}, .environment = request_.environment}, host_);
  if (alone.errors.empty()) input.loaded = std::get<Loaded>(alone.answer).scenario;
  return input;
}

SimulateRequest BatchSimulator::request_for(ScenarioInput scenario) const {
  SimulateRequest request = std::get<SimulateRequest>(request_.command);
  const std::vector<Setting>& first = request.scenario.settings;
  scenario.settings.insert(scenario.settings.begin(), first.begin(), first.end());
  request.scenario = std::move(scenario);
  return request;
}

Response BatchSimulator::simulate(ScenarioInput scenario) const {
  return run({.command = request_for(std::move(scenario)), .environment = request_.environment},
             host_);
}

Response BatchSimulator::read(ScenarioInput scenario) const {
  return run({.command = LoadRequest{request_for(std::move(scenario)).scenario},
              .environment = request_.environment},
             host_);
}

}  // namespace rehearse
