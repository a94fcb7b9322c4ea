#pragma once

#include <memory>
#include <span>

#include "tools/analysis/measured/measurements.hpp"
#include "tools/io/profile.hpp"

namespace rehearse {

/// A coefficient that may move, with a log-normal prior around `centre`.
struct Unknown {
  std::string name;
  double centre;
  double spread;
  double least;
  double most;
  /// It stays at its centre unless runs from this many sources depend on it.
  Count least_sources = 0;
  /// Its prior is Student's t, under which a few lie far out.
  bool has_outliers = false;
};

/// An unknown of this name scales one study's step times, to absorb what is peculiar to it. The
/// others then follow the contrasts within studies more than their levels.
inline std::string offset_key(const std::string& study) { return "offset." + study; }

/// Robust least squares on the logarithms of errors and coefficients, by damped Gauss-Newton steps.
class Fitter {
 public:
  struct Weighted {
    const MeasuredRun* run;
    /// One over the variance of its error.
    double weight;
    /// Runs that share their errors have the same number.
    std::size_t source = 0;
    /// Without it, only the memory of a training run counts.
    bool fits_step_time = true;
  };

  /// Errors well beyond `outlier`, as a logarithm, pull less and less.
  Fitter(std::vector<Weighted> runs, std::vector<Unknown> unknowns, const Coefficients& base,
         double outlier, const Host& host);
  Fitter(const Fitter&) = delete;
  Fitter& operator=(const Fitter&) = delete;
  ~Fitter();

  /// Returns the coefficients that moved.
  [[nodiscard]] Coefficients::Values fit(int rounds) const;
  /// Fits without some runs, which have no say at all. To be quick, every step keeps the slopes of
  /// the priors. Those were chosen with all runs in view, so each is first moved at random: by its
  /// spread if only these runs tell of it, and by less the more the others do.
  [[nodiscard]] Coefficients::Values fit_without(
      const std::function<bool(const MeasuredRun&)>& left_out, int steps,
      const std::string& seed) const;

  /// The same from few runs: times move only as far as that predicts each run better from the
  /// others.
  [[nodiscard]] Coefficients::Values fit_cautiously(
      const std::function<bool(const MeasuredRun&)>& left_out, int steps) const;

  /// Those that too few sources tell of.
  [[nodiscard]] std::vector<std::string> held_at_centre() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rehearse
