#include "models/generation/response_lengths.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/tools/roots.hpp>

namespace rehearse {
namespace {

constexpr std::size_t kStridesOfMean = 16;
constexpr double kMostStrides = 256;

double normal_above(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

}  // namespace

ResponseLengths::ResponseLengths(double length)
    : stride(length / kStridesOfMean), at_start(kStridesOfMean, 1), alive(kStridesOfMean, 1) {}

ResponseLengths::ResponseLengths(double mean, double cap, double spread, double endless)
    : ResponseLengths(mean) {
  if (cap <= mean) return;
  endless = std::min(endless, mean / cap / 2);
  const auto score = [&](double length, double centre) {
    return (std::log(length) - centre) / spread;
  };
  // The mean of the responses if they are cut at this length.
  const auto cut_mean = [&](double length, double centre) {
    const double z = score(length, centre);
    const double usual = std::exp(centre + spread * spread / 2) * normal_above(spread - z) +
                         length * normal_above(z);
    return endless * length + (1 - endless) * usual;
  };
  const double centre =
      boost::math::tools::bisect([&](double its) { return cut_mean(cap, its) - mean; },
                                 std::log(mean) - 12, std::log(cap) + 12,
                                 boost::math::tools::eps_tolerance<double>(32))
          .first;
  const double strides = std::min(kMostStrides, std::ceil(cap / stride));
  stride = cap / strides;
  at_start = {1};
  alive = {cut_mean(stride, centre) / stride};
  for (int index = 1; index < strides; ++index) {
    const double start = index * stride;
    at_start.push_back(endless + (1 - endless) * normal_above(score(start, centre)));
    alive.push_back(std::clamp(
        (cut_mean(start + stride, centre) - cut_mean(start, centre)) / stride, 0.0, 1.0));
  }
}

}  // namespace rehearse
