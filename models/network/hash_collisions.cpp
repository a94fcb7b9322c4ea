#include "models/network/hash_collisions.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {

double fullest_over_mean(double flows, Count paths, double bundles) {
  const auto bins = static_cast<double>(paths);
  const double mean = flows / bins;
  if (paths == 1) return 1;
  // From here on loads are as good as normal, and their spread grows with the root of the mean.
  constexpr double kNormal = 64;
  if (mean > kNormal)
    return 1 + (fullest_over_mean(kNormal * bins, paths, bundles) - 1) * std::sqrt(kNormal / mean);
  // The expectation is the sum over k of the chance that some path has more than k flows.
  double fullest = 0;
  double binomial = std::pow(1 - 1 / bins, flows);
  double poisson = std::exp(-mean);
  double binomial_sum = 0;
  double sum = 0;
  double first_moment = 0;
  double second_moment = 0;
  for (int count = 0; count < flows; ++count) {
    const auto k = static_cast<double>(count);
    binomial_sum += binomial;
    sum += poisson;
    first_moment += k * poisson;
    second_moment += k * k * poisson;
    binomial *= (flows - k) / (k + 1) / (bins - 1);
    poisson *= mean / (k + 1);
    double none_fuller = 0;
    if (k >= mean * (1 - 1e-9)) {
      // Levin (1981): independent Poisson loads, given that they add up to the flows.
      const double total = bins * first_moment / sum;
      const double variance = bins * second_moment / sum - total * total / bins;
      const double given =
          std::sqrt(flows / variance) * std::exp(-std::pow(flows - total, 2) / variance / 2);
      // Independent paths are an upper bound, and exact in the tail.
      none_fuller = std::min({1.0, std::pow(sum, bins) * given, std::pow(binomial_sum, bins)});
    }
    const double chance = 1 - std::pow(none_fuller, bundles);
    fullest += std::min(1.0, flows - k) * chance;
    if (chance < 1e-7) break;
  }
  return std::max(fullest, 1.0) / mean;
}

}  // namespace rehearse
