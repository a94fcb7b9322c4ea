#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "tools/analysis/advise/advice.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/io/built_in.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse::testing {

using Settings = std::vector<std::string>;

const Catalog& catalog();
const Coefficients& shipped();
/// Links at line rate with no latency, and no overhead on the host or between kernels.
const Coefficients& ideal();

Scenario scenario(const std::string& yaml, const Settings& settings = {});
Result simulate(const std::string& yaml, const Settings& settings = {},
                const Coefficients& coefficients = shipped());
double step(const std::string& yaml, const Settings& settings = {},
            const Coefficients& coefficients = shipped());
double collective_time(const std::string& yaml, const Settings& settings = {},
                       const Coefficients& coefficients = ideal());
Advice advise(const std::string& yaml, const Settings& settings = {},
              const SearchOptions& options = {Objective::value, 5}, unsigned threads = 2);
double gib(const Result& result, MemoryPart part);
/// Weights, gradients and optimizer state.
double state_gib(const Result& result);

/// The text of a file of the repository.
std::string file(const std::string& path);
std::string example(const std::string& name);
/// A path in the folder of shared material beside the repository. Without it, says that the test
/// is skipped. Such a case belongs to `doctest::test_suite("shared")`.
std::optional<std::filesystem::path> shared(const std::string& path);

struct Outcome {
  int status;
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
};
Outcome run(const std::vector<std::string>& arguments);

/// Runs a command on a scenario that is written to a file for it.
Outcome command_on(const std::string& command, const std::string& yaml, const Settings& more = {});
/// Runs bash in a folder, with the built program first on the path.
Outcome run_in_shell(const std::string& script, const std::string& folder = ".");

/// A folder that is removed with all that was written to it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name = "") const { return folder_ / name; }
  /// Returns the path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const;

 private:
  std::filesystem::path folder_;
};

bool contains(std::string_view text, std::string_view part);

}  // namespace rehearse::testing
