#pragma once

#include <map>
#include <string>
#include <string_view>

namespace rehearse {

/// The named constants of the time and memory models. `configs/coefficients.yaml` gives each its
/// meaning, unit and range.
class Coefficients {
 public:
  using Values = std::map<std::string, double, std::less<>>;

  void set(const std::string& name, double value) { values_[name] = value; }

  /// An unknown name is a bug and throws `std::logic_error`.
  [[nodiscard]] double operator()(std::string_view name) const;
  /// `name.variant` where there is one, else `name`: a generation or a framework that nothing is
  /// known about gets the general value.
  [[nodiscard]] double operator()(std::string_view name, std::string_view variant) const;

  [[nodiscard]] const Values& values() const { return values_; }

 private:
  Values values_;
};

}  // namespace rehearse
