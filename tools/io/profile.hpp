#pragma once

#include <string>
#include <vector>

#include "models/coefficients.hpp"
#include "tools/io/document/document.hpp"

namespace rehearse {

/// An entry of `configs/coefficients.yaml`.
struct CoefficientSpec {
  std::string name;
  std::string meaning;
  double prior = 0;
  double least = 0;
  double most = 0;
  /// How far, as a standard deviation of its logarithm, the shipped fit may move it from the prior,
  /// and a calibration from the shipped value. Zero holds it fixed.
  double spread = 0;
  double site_spread = 0;
};

std::vector<CoefficientSpec> read_coefficient_specs(const Node& document);

/// Values that replace those of the coefficients: the shipped fit, or a user's calibration.
struct Profile {
  /// The generations of hardware that it holds for; all, if there is none.
  std::vector<std::string> architectures;
  Coefficients::Values values;
  /// The fingerprint of the shipped coefficients that a calibration started from.
  std::string fit{};
  /// That is not the fit of this release.
  bool outdated = false;
  /// The training runs of a calibration, each as JSON. Predictions follow them.
  std::vector<std::string> runs{};
};

std::string fingerprint_of(const Coefficients& coefficients);

/// It leaves `runs` to the caller, who has a catalog. A profile for another fit than `current_fit`
/// may have names and values that no longer hold. It still opens: those names are passed over, and
/// those values moved into range.
Profile read_profile(const Node& document, const std::vector<CoefficientSpec>& specs,
                     std::string_view current_fit = {});
std::string write_profile(const Profile& profile, std::string_view comment);
Coefficients with_profile(Coefficients coefficients, const Profile& profile);

}  // namespace rehearse
