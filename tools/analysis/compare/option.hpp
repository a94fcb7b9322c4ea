#pragma once

#include "tools/analysis/advise/shortlist.hpp"
#include "tools/analysis/compare/sides.hpp"

namespace rehearse {

/// One side of a comparison, at its best.
struct Option {
  Side side;
  Scenario scenario;
  /// It may not fit. Absent where the side cannot run at all.
  std::optional<Result> result;
  std::optional<Diagnostic> obstacle;

  [[nodiscard]] const std::string& name() const { return side.name; }
  [[nodiscard]] bool works() const { return result && result->memory.fits(); }
};

/// With `searches`, the strategy keys that are left open are searched; else they get their
/// defaults. Throws `InputError` only for a side that cannot be read.
Option option_of(Side side, bool searches, const Means& means);

/// What unlike work is compared by.
enum class WorkUnit : std::uint8_t { sample, token };
constexpr auto names_of(WorkUnit /*tag*/) { return spelled("sample", "token"); }

/// Tokens only where every option has them, and their samples differ in length.
WorkUnit common_unit(const std::vector<const Option*>& options);

/// The work of one step, and the time of one unit.
double work_of(const Result& result, WorkUnit unit);
inline Seconds unit_time(const Result& result, WorkUnit unit) {
  return result.step_time / work_of(result, unit);
}

/// Whether both train the same model on the same batches.
bool is_same_work(const Workload& a, const Workload& b);

}  // namespace rehearse
