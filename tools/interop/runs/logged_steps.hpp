#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/names.hpp"
#include "sim/units.hpp"

namespace rehearse {

/// What else the time of some steps holds, so that they are left out.
enum class Disturbance : std::uint8_t {
  none,
  warm_up,
  evaluation,
  checkpoint,
  profiler,
  skipped_update,
  other_batch,
  pause
};
constexpr auto names_of(Disturbance /*tag*/) {
  return spelled("none", "warm-up", "evaluation", "checkpoint", "profiler", "skipped update",
                 "another batch size", "pause");
}

/// The steps between two lines of a log.
struct StepSpan {
  Count first = 1;
  Count last = 1;
  /// The mean of its steps.
  Seconds step_time{};
  Disturbance disturbance = Disturbance::none;
};

/// The timed steps of a log, collected line by line.
class LoggedSteps {
 public:
  /// A line that gives the mean time of the steps since the last one.
  void add(Count step, Seconds step_time);
  /// The next line's time will hold this too.
  void disturb_next(Disturbance cause) { next_ = cause; }
  /// For the line that has the step in it.
  void disturb(Count step, Disturbance cause);
  /// The process has started again, and warms up anew.
  void restart() { started_at_.reset(); }

  [[nodiscard]] const std::vector<StepSpan>& spans() const { return spans_; }
  [[nodiscard]] std::vector<StepSpan>& spans() { return spans_; }
  /// The median over the undisturbed lines; absent without any.
  [[nodiscard]] std::optional<Seconds> steady_time() const;

 private:
  std::vector<StepSpan> spans_;
  std::optional<Count> started_at_;
  Disturbance next_ = Disturbance::none;
};

/// Neighbours that are disturbed alike become one, with their mean time.
std::vector<StepSpan> joined(const std::vector<StepSpan>& spans);

}  // namespace rehearse
