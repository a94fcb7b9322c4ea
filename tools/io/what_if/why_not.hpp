#pragma once

#include "tools/io/scenario/scenario.hpp"

namespace rehearse {

/// What `--why-not` asks about.
struct Question {
  std::string option;
  Scenario scenario;
  /// Where the option is a number of devices.
  std::optional<Count> devices;
};

/// docs/advise.md lists the forms of `option`.
Question read_question(const std::string& option, const Scenario& scenario, const Catalog& catalog);

}  // namespace rehearse
