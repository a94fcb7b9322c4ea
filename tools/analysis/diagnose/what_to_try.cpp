#include "tools/analysis/diagnose/what_to_try.hpp"

#include <regex>

#include <fmt/format.h>

#include "tools/io/text/embedded_files.hpp"

namespace rehearse {
namespace {

const Node& advice_file() {
  static const Node kFile = parse_document(embedded_sources("diagnose.yaml").at(0));
  return kFile;
}

std::string software_of_run(const MeasuredRun& run) {
  if (const Scenario& job = run.scenario; job.workload && job.cluster) {
    const FrameworkProfile& software = *stack_for(*job.workload, *job.cluster).framework;
    return software.library != Library::none ? std::string(name_of(software.library))
                                             : software.name;
  }
  const std::string format = normalised(run.format);
  if (format.find("megatron") != std::string::npos) return "megatron";
  return format.find("trainer") != std::string::npos ? "transformers" : "pytorch";
}

std::string sentence_for(std::string_view section, Cause cause, const MeasuredRun& run) {
  const Node& by_software = *advice_file().find(name_of(cause))->find(section);
  const std::string software = software_of_run(run);
  const Node* own = by_software.find(software);
  if (own == nullptr && software != "jax" && software != "tensorflow")
    own = by_software.find("pytorch");
  return (own != nullptr ? own : by_software.find("any"))->text;
}

}  // namespace

std::string what_to_try(Cause cause, const MeasuredRun& run) {
  return sentence_for("try", cause, run);
}

std::string how_to_tell(Cause cause, const MeasuredRun& run) {
  return sentence_for("tell", cause, run);
}

std::string settings_behind(Cause cause, const MeasuredRun& run) {
  const Node* pattern = advice_file().find(name_of(cause))->find("settings");
  if (pattern == nullptr) return {};
  constexpr std::size_t kLongestSetting = 200;
  const std::regex suspect(pattern->text, std::regex::icase);
  std::vector<std::string> found;
  for (const Leftover& its : run.unmapped) {
    if (its.setting.size() < kLongestSetting && std::regex_search(its.setting, suspect))
      found.push_back(its.setting);
  }
  return found.empty() ? "" : fmt::format(" The job sets {}.", listed(found));
}

}  // namespace rehearse
