#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

namespace rehearse {

class Measurements;

/// The named constants of the time and memory models. `configs/coefficients.yaml` gives each its
/// meaning, unit and range.
class Coefficients {
 public:
  using Values = std::map<std::string, double, std::less<>>;
  using Names = std::set<std::string, std::less<>>;

  void set(const std::string& name, double value) { values_[name] = value; }

  /// An unknown name is a bug and throws `std::logic_error`.
  [[nodiscard]] double operator()(std::string_view name) const;
  /// `name.variant` where there is one, else `name`: a generation or a framework that nothing is
  /// known about gets the general value.
  [[nodiscard]] double operator()(std::string_view name, std::string_view variant) const;

  /// The first of two variants that there is.
  [[nodiscard]] double operator()(std::string_view name, std::string_view variant,
                                  std::string_view fallback) const;

  [[nodiscard]] std::optional<double> find(std::string_view name) const;
  [[nodiscard]] Values values() const { return {values_.begin(), values_.end()}; }

  /// A calibration holds only for the generations of hardware that it has seen.
  void override_for(const std::string& architecture, Coefficients calibrated);
  [[nodiscard]] const Coefficients& for_architecture(const std::string& architecture) const;

  /// Whether these come from a calibration, or stand in where it has not seen the hardware.
  [[nodiscard]] bool is_calibrated() const { return calibrated_; }
  [[nodiscard]] bool passes_calibration_over() const { return !overrides_.empty(); }

  /// Runs that predictions are to follow, on all hardware or on the calibrated generations. Null
  /// removes them.
  void set_measurements(const std::shared_ptr<const Measurements>& runs, bool on_all_hardware);
  [[nodiscard]] const Measurements* measurements() const { return measurements_.get(); }

  /// The calibration started from another release's fit.
  void mark_outdated() { outdated_ = true; }
  [[nodiscard]] bool is_outdated() const { return outdated_; }

  /// Adds to `names` each coefficient that is read from now on. Not for several threads.
  void record_into(Names* names) { read_ = names; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name
  };

  std::unordered_map<std::string, double, Hash, std::equal_to<>> values_;
  std::map<std::string, std::shared_ptr<const Coefficients>> overrides_;
  std::shared_ptr<const Measurements> measurements_;
  bool calibrated_ = false;
  bool outdated_ = false;
  Names* read_ = nullptr;
};

}  // namespace rehearse
