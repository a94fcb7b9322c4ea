#include "tools/cli/commands.hpp"
#include "tools/io/document/settings.hpp"

namespace rehearse {

Scenario scenario_from(Node document, const Arguments& arguments, const Catalog& catalog) {
  for (const auto& [flag, setting] : arguments.shortcuts) apply_setting(document, setting, flag);
  for (const std::string& setting : arguments.settings) apply_setting(document, setting);
  return read_scenario(std::move(document), catalog);
}

Scenario scenario_for(const Arguments& arguments, const Catalog& catalog) {
  if (arguments.subject.empty()) {
    if (arguments.shortcuts.empty() && arguments.settings.empty()) {
      fail({}, "no scenario is given",
           "name a file, which `rehearse init job.yaml` starts, or try `rehearse advise --model "
           "llama-3-8b`");
    }
    return scenario_from(Node{}, arguments, catalog);
  }
  return scenario_from(document_in(arguments.subject), arguments, catalog);
}

}  // namespace rehearse
