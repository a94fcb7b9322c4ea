#pragma once

#include <string>
#include <vector>

#include "tools/api/request.hpp"

namespace rehearse {

/// The flags of all commands; each reads those that it has.
struct Arguments {
  /// Empty where only `help` was asked for.
  std::string command;
  std::string help;

  std::string subject;
  std::vector<std::string> settings;
  /// From flags that stand for a scenario key.
  std::vector<Setting> shortcuts;
  std::vector<std::string> catalogs;
  std::string profile;
  std::vector<std::string> measured;
  std::string time_limit;
  unsigned threads = 0;
  /// From a caller that has read the scenario already.
  Loaded loaded{};

  AdviseRequest advise{};
  bool no_fold = false;
  bool nearest = false;
  std::vector<std::string> files;
  std::vector<std::string> variations;
  bool as_given = false;
  bool searches = false;
  bool no_flips = false;
  std::vector<std::string> workloads;
  std::string owned;
  std::string budget;
  /// What an import adds to.
  std::string base;
  std::string workload;
  Target target = Target::vertex;
  TrialOptions trial{};
  bool checks_calibration = false;

  int port = 0;
  bool no_open = false;

  bool json = false;
  bool verbose = false;
  std::string batch;
  std::string html;
  std::string trace;
  std::string output;
  std::string plot;

  /// The shortcuts, then `--set`.
  [[nodiscard]] std::vector<Setting> all_settings() const {
    std::vector<Setting> all = shortcuts;
    for (const std::string& setting : settings) all.push_back({setting});
    return all;
  }
  [[nodiscard]] ScenarioInput scenario() const {
    return {{subject}, all_settings(), loaded.scenario};
  }
  [[nodiscard]] LeftOut left_out() const {
    return as_given ? LeftOut::defaults : searches ? LeftOut::chosen : LeftOut::by_scenario;
  }
  [[nodiscard]] RunsInput runs() const { return {files, all_settings(), {subject}}; }
};

}  // namespace rehearse
