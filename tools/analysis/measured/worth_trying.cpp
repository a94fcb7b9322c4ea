#include "tools/analysis/measured/worth_trying.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tools/analysis/measured/similarity.hpp"

namespace rehearse {

std::vector<std::size_t> worth_trying(const std::vector<Result>& plans,
                                      std::vector<std::size_t> taken, std::size_t count) {
  // In standard deviations of the difference of two plans' errors.
  constexpr double kOptimism = 0.5;
  const std::vector<SimulatedJob> jobs(plans.begin(), plans.end());
  const auto optimistic_time = [&](std::size_t place) {
    const SimulatedJob& its = jobs[place];
    double least = 1;
    for (const std::size_t other : taken)
      least =
          std::min(least, plan_covariance(its, its) + plan_covariance(jobs[other], jobs[other]) -
                              2 * plan_covariance(its, jobs[other]));
    return std::pair(!plans[place].memory.fits(), std::log(plans[place].step_time.count()) -
                                                      kOptimism * std::sqrt(std::max(0.0, least)));
  };
  std::vector<std::size_t> left(plans.size());
  std::iota(left.begin(), left.end(), 0);
  while (taken.size() < std::min(count, plans.size())) {
    std::erase_if(left, [&](std::size_t place) { return std::ranges::count(taken, place) > 0; });
    taken.push_back(std::ranges::min(left, {}, optimistic_time));
  }
  return taken;
}

}  // namespace rehearse
