#include "tools/io/profile.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/document/fields.hpp"
#include "tools/io/text/checksum.hpp"

namespace rehearse {
namespace {

/// Profiles of version 1 may hold these, which the models no longer read.
constexpr std::array<std::string_view, 11> kRetired{
    "allocator.slack.nanotron",  "host.launch.nanotron",
    "kept.activations.nanotron", "kept.exchanges.nanotron",
    "kept.logits.nanotron",      "kept.selective.pytorch",
    "loss.traffic.nanotron",     "range.width",
    "runtime.memory.nanotron",   "selective.matmuls",
    "selective.matmuls.pytorch"};

Coefficients::Values read_values(const Node& node, const std::vector<CoefficientSpec>& specs,
                                 bool& outdated) {
  Coefficients::Values values;
  Fields fields(node);
  const auto read = [&](std::string_view name, double least, double most) {
    if (const auto value =
            fields.optional(name, outdated ? number_in(0, 1e18) : number_in(least, most)))
      values[std::string(name)] = std::clamp(*value, least, most);
  };
  for (const std::string_view name : kRetired) outdated = fields.find(name) != nullptr || outdated;
  // The range used to be symmetric.
  if (const auto width = fields.optional("range.width", number_in(0, 1e18)))
    values["range.below"] = values["range.above"] = std::clamp(*width, 0.01, 1.0);
  for (const CoefficientSpec& spec : specs) read(spec.name, spec.least, spec.most);
  for (const Node& entry : node.children) {
    if (entry.key.starts_with("evidence.") || entry.key.starts_with("calibrated."))
      read(entry.key, 0, 1e6);
    if (outdated) fields.find(entry.key);
  }
  fields.finish();
  return values;
}

std::string quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::vector<CoefficientSpec> read_coefficient_specs(const Node& document) {
  const auto number = number_in(0, 1e9);
  std::vector<CoefficientSpec> specs;
  for (const Node& entry : document.children) {
    CoefficientSpec& spec = specs.emplace_back();
    spec.name = entry.key;
    std::vector<double> range;
    Fields fields(entry);
    fields.require("meaning", spec.meaning, read_text);
    fields.find("unit");
    fields.require("prior", spec.prior, number);
    fields.require("range", range, list_of(number));
    fields.read("spread", spec.spread, number);
    spec.site_spread = fields.optional("site_spread", number).value_or(spec.spread);
    fields.finish();
    spec.least = range.at(0);
    spec.most = range.at(1);
  }
  return specs;
}

std::string fingerprint_of(const Coefficients& coefficients) {
  std::string entries;
  for (const auto& [name, value] : coefficients.values())
    entries += fmt::format("{}={:.4g},", name, value);
  return checksum_of(entries);
}

Profile read_profile(const Node& document, const std::vector<CoefficientSpec>& specs,
                     std::string_view current_fit) {
  Fields fields(document);
  const Node* version = fields.find("version");
  if (version == nullptr || fields.find("coefficients") == nullptr) {
    fail(document.at, "this is not a calibration profile",
         "make one with `rehearse calibrate RUNS -o PROFILE`");
  }
  read_version(*version);
  Profile profile;
  fields.read("fit", profile.fit, read_text);
  profile.outdated = !profile.fit.empty() && profile.fit != current_fit;
  fields.read("architectures", profile.architectures, list_of(read_text));
  fields.find("runs");
  fields.read("coefficients", profile.values,
              [&](const Node& node) { return read_values(node, specs, profile.outdated); });
  fields.finish();
  return profile;
}

std::string write_profile(const Profile& profile, std::string_view comment) {
  std::string text = fmt::format("# {}\nversion: {}\n", comment, kFormatVersion);
  if (!profile.fit.empty()) text += fmt::format("fit: {}\n", quoted(profile.fit));
  std::vector<std::string> architectures = profile.architectures;
  std::ranges::transform(architectures, architectures.begin(), quoted);
  if (!architectures.empty())
    text += fmt::format("architectures: [{}]\n", fmt::join(architectures, ", "));
  if (!profile.runs.empty())
    text += fmt::format("runs:\n  - {}\n", fmt::join(profile.runs, "\n  - "));
  // In braces, so that a copy that is cut short does not read as whole.
  text += "coefficients: {\n";
  for (const auto& [name, value] : profile.values) {
    const bool plain =
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos;
    text += fmt::format("  {}: {:.4g},\n", plain ? name : quoted(name), value);
  }
  return text + "}\n";
}

Coefficients with_profile(Coefficients coefficients, const Profile& profile) {
  Coefficients changed = coefficients;
  if (profile.outdated) changed.mark_outdated();
  for (const auto& [name, value] : profile.values) changed.set(name, value);
  if (profile.architectures.empty()) return changed;
  for (const std::string& architecture : profile.architectures)
    coefficients.override_for(architecture, changed);
  return coefficients;
}

}  // namespace rehearse
