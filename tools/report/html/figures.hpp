#pragma once

#include "models/training/lowering/step_trace.hpp"
#include "tools/analysis/advise/advice.hpp"
#include "tools/analysis/compare/comparison.hpp"

namespace rehearse {

/// Each gives one `<figure>` with inline SVG, or nothing where there is nothing to draw.

struct Named {
  std::string name;
  const Result* result;
};

std::string time_figure(const std::vector<Named>& results);
std::string memory_figure(const std::vector<Named>& results);
std::string frontier_figure(const Advice& advice);

struct Curve {
  std::string name;
  std::vector<std::pair<double, const Result*>> points;
};
std::string curve_figure(const std::vector<Curve>& curves, const std::string& axis);

/// `of` says whose they are, where a page has several results.
std::string timeline_figure(const StepTrace& trace, const std::string& of);
std::string topology_figure(const Job& job, const StepTrace& trace, const std::string& of);

}  // namespace rehearse
