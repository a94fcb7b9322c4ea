// The public interface of rehearse: read a scenario, simulate it, ask for advice, or run any other
// command. Every function is safe to call from several threads. All other headers and symbols are
// internal. Later releases add fields at the ends of these structs, so name the ones that you set,
// and compile again.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)

namespace rehearse {

/// Bad input. `what()` is the text that the program would print: file, line, cause and fix.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// The parts of the first fault. The file is empty and the line zero where it has no place.
  std::string file;
  std::size_t line = 0;
  std::string cause;
  std::string fix;
};

struct ReadOptions {
  /// As `--set`, `--catalog`, `--profile` and `--measured`.
  std::vector<std::string> settings{};
  std::vector<std::filesystem::path> catalogs{};
  std::filesystem::path profile{};
  std::vector<std::filesystem::path> measured{};
};

/// A scenario that has been read and checked, with its catalog and profile. Copies are cheap.
class Input {
 public:
  /// Internal.
  struct Parts;

 private:
  explicit Input(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  std::shared_ptr<const Parts> parts_;
};

struct Prediction {
  using Duration = std::chrono::duration<double>;

  /// In words, as the program prints them.
  std::string hardware;
  std::string strategy;
  bool fits = false;
  Duration step_time{};
  /// Four times in five, the real step time lies between these.
  Duration step_time_low{};
  Duration step_time_high{};
  double memory_needed_gib = 0;
  /// Absent without the length of the run, or without a price.
  std::optional<Duration> total_time;
  std::optional<double> cost_dollars;
  /// Everything, as `simulate --json` prints it.
  std::string json;
};

struct AdviceOptions {
  enum class Objective { time, cost, value };

  Objective objective = Objective::value;
  std::size_t top = 5;
  /// Zero is one for each core.
  unsigned threads = 0;
};

struct Recommendation {
  /// By the objective, the recommended one first. Empty where there is no plan.
  std::vector<Prediction> plans;
  /// Everything, as `advise --json` prints it.
  std::string json;
  /// The first of `plans`.
  std::optional<Prediction> recommended{};
};

/// Each throws `Error` for bad input. Not fitting is an answer, and no error.
Input read_file(const std::filesystem::path& path, const ReadOptions& options = {});
Input read_string(std::string_view yaml, const ReadOptions& options = {});
/// Without a `strategy`, it takes the plan that `advise` recommends; `strategy: {}` gives the
/// defaults.
Prediction simulate(const Input& input);
Recommendation advise(const Input& input, const AdviceOptions& options = {});

/// The program's commands, as docs/commands.md describes them. Each throws `Error` for bad input.
namespace commands {

struct Report {
  /// False where the program's exit status would be 1, as for a job that does not fit.
  bool yes = true;
  /// What the program prints, without and with `--json`.
  std::string text;
  std::string json;
  /// What it prints to standard error, such as why an export is refused.
  std::vector<std::string> warnings;
};

/// As they are typed, such as `{"--vary", "nodes=1,2", "-o", "job.sh"}`.
using Flags = std::vector<std::string>;
/// A scenario's file, or a scenario that has been read, with its own catalog and profile.
using Job = std::variant<std::filesystem::path, Input>;
using Paths = std::vector<std::filesystem::path>;

Report advise(const Job& job, const Flags& flags = {});
Report simulate(const Job& job, const Flags& flags = {});
Report explain(const Job& job, const Flags& flags = {});
Report export_to(const std::string& target, const Job& job, const Flags& flags = {});
Report draw(const Job& job, const Flags& flags = {});
Report trial(const Job& job, const std::filesystem::path& folder, const Flags& flags = {});
Report diagnose(const Paths& files, const Flags& flags = {});
Report compare(const Paths& files, const Flags& flags = {});
Report learn(const std::string& lesson = {}, const Flags& flags = {});
Report check(const std::filesystem::path& spec, const Flags& flags = {});
Report import_job(const std::filesystem::path& file, const Flags& flags = {});
Report model(const std::string& name_or_path, const Flags& flags = {});
Report catalog(const std::string& section = {}, const Flags& flags = {});
Report validate(const Paths& runs = {}, const Flags& flags = {});
Report calibrate(const Paths& runs, const std::filesystem::path& profile, const Flags& flags = {});
Report fit(const Paths& runs, const Flags& flags = {});
Report init();
Report schema(const Flags& flags = {});

}  // namespace commands

}  // namespace rehearse

#pragma GCC visibility pop
