#include "tests/support/harness.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include <fmt/format.h>

#include "tools/cli/cli.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse::testing {

const Catalog& catalog() {
  static const Catalog kCatalog = built_in_catalog(std::make_shared<LocalFiles>());
  return kCatalog;
}

const Coefficients& shipped() {
  static const Coefficients kShipped = built_in_coefficients();
  return kShipped;
}

const Coefficients& ideal() {
  static const Coefficients kIdeal = [] {
    Coefficients coefficients = shipped();
    const auto set_all = [&](std::initializer_list<std::string_view> prefixes, double value) {
      for (const auto& entry : shipped().values()) {
        for (const std::string_view prefix : prefixes) {
          if (entry.first.starts_with(prefix)) coefficients.set(entry.first, value);
        }
      }
    };
    set_all({"link.efficiency", "collective.efficiency", "protocol.", "collective.switch_latency"},
            1);
    set_all({"link.latency", "collective.launch", "collective.serial_pacing",
             "collective.tree_latency", "collective.ring_step", "collective.crowding",
             "device.scatter", "server.call_rate", "host.launch", "host.step", "host.pass",
             "host.collective", "host.sharded_tensor", "host.negotiation", "kernel.floor",
             "overlap.interference", "optimizer.traffic", "gradient.traffic", "collective.skew"},
            0);
    set_all({"host.jitter", "host.sharded_unit", "host.allocator", "collective.loaded_step",
             "collective.shared_fabric", "routing.scatter"},
            0);
    set_all({"server.sum_rate", "host.update_rate"}, 1e9);
    return coefficients;
  }();
  return kIdeal;
}

Scenario scenario(const std::string& yaml, const Settings& settings) {
  Node document = parse_document(std::make_shared<const Source>(Source{"test.yaml", yaml}));
  for (const std::string& setting : settings) apply_setting(document, setting);
  return read_scenario(std::move(document), catalog());
}

Result simulate(const std::string& yaml, const Settings& settings,
                const Coefficients& coefficients) {
  return predict_training(scenario(yaml, settings), coefficients);
}

double step(const std::string& yaml, const Settings& settings, const Coefficients& coefficients) {
  return simulate(yaml, settings, coefficients).step_time.count();
}

double collective_time(const std::string& yaml, const Settings& settings,
                       const Coefficients& coefficients) {
  return predict_collective(scenario(yaml, settings), coefficients).time.count();
}

Advice advise(const std::string& yaml, const Settings& settings, const SearchOptions& options,
              unsigned threads) {
  const Host host = local_host(threads);
  return rehearse::advise(scenario(yaml, settings), options, {catalog(), shipped(), host});
}

double gib(const Result& result, MemoryPart part) { return result.memory.parts[part] / kGiB; }

double state_gib(const Result& result) {
  return gib(result, MemoryPart::weights) + gib(result, MemoryPart::gradients) +
         gib(result, MemoryPart::optimizer);
}

std::string file(const std::string& path) {
  return read_source(LocalFiles(), std::filesystem::path(REHEARSE_ROOT) / path)->text;
}

std::string example(const std::string& name) { return file("configs/examples/" + name + ".yaml"); }

std::optional<std::filesystem::path> shared(const std::string& path) {
  const auto full = std::filesystem::path(REHEARSE_ROOT).parent_path() / "shared" / path;
  if (std::filesystem::exists(full)) return full;
  std::cout << "skipped: ../shared/" << path << " is not there\n";
  return std::nullopt;
}

Outcome run(const std::vector<std::string>& arguments) {
  std::ostringstream out;
  std::ostringstream err;
  const Status status = run_cli(arguments, {out, err});
  return {static_cast<int>(status), out.str(), err.str()};
}

Outcome run_in_shell(const std::string& script, const std::string& folder) {
  const Scratch scratch;
  const std::string command = fmt::format(
      "cd '{}' && PATH='{}':$PATH bash '{}' >'{}' 2>'{}' </dev/null", folder, REHEARSE_BUILD,
      scratch.write("script", script), scratch.path("out"), scratch.path("err"));
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          file(scratch.path("out")), file(scratch.path("err"))};
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "rehearse-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("no scratch folder");
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << text;
  return path(name);
}

Outcome command_on(const std::string& command, const std::string& yaml, const Settings& more) {
  const Scratch scratch;
  Settings words{command, scratch.write("job.yaml", yaml)};
  words.insert(words.end(), more.begin(), more.end());
  return run(words);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace rehearse::testing
