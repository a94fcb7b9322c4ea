#pragma once

#include "models/training/lowering/step_trace.hpp"
#include "tools/analysis/advise/advice.hpp"
#include "tools/analysis/compare/comparison.hpp"
#include "tools/analysis/diagnose/diagnosis.hpp"
#include "tools/report/page.hpp"

namespace rehearse {

// Each gives the numbers and the words of one picture, or null where there is nothing to draw.
// tools/playground/page/figures/types.ts has their form.

struct Named {
  std::string name;
  const Result* result;
};

/// The few figures of a plan that are read first.
Json summary_of(const Result& result);
/// It tells the plans of one answer apart, and stays the same when the question changes.
std::string plan_name(const Result& plan);
/// From the text of a `Page` for the web.
Json blocks_in(const std::string& lines);
inline constexpr TextStyle kAsBlocks{.blocks = true};

Json time_figure(const std::vector<Named>& results);
Json memory_figure(const std::vector<Named>& results);
Json phases_figure(const Result& result);
Json frontier_figure(const Advice& advice);
Json flip_figure(const Flip& flip, const WhatIf& comparison);

struct Curve {
  std::string name;
  std::vector<std::pair<double, const Result*>> points;
};
Json curve_figure(const std::vector<Curve>& curves, const std::string& axis);

/// The timeline and the cluster. `of` says whose they are, where a page has several results.
Json step_figure(const Result& result, const std::string& of);

Json step_parts_figure(const Diagnosis& diagnosis);
Json traced_step_figure(const Diagnosis& diagnosis);

/// A round unit in which a time reads well.
struct TimeUnit {
  explicit TimeUnit(Seconds longest);

  /// Rounded, to keep a long timeline small.
  [[nodiscard]] double of(Seconds time) const;

  Seconds size;
  std::string name;
};

/// `rows` has the timeline's row for each stage that it shows.
Json cluster_picture(const Result& result, const TimeUnit& unit,
                     const std::map<Count, std::size_t>& rows);

}  // namespace rehearse
