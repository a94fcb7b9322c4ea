#pragma once

#include "models/training/result.hpp"
#include "tools/analysis/predict/context.hpp"
#include "tools/io/what_if/variants.hpp"

namespace rehearse {

/// One variant of a comparison, at its best.
struct Option {
  Variant variant;
  /// It may not fit. Absent where the variant cannot run at all.
  std::optional<Result> result;
  std::optional<Diagnostic> obstacle;

  [[nodiscard]] const std::string& name() const { return variant.name; }
  [[nodiscard]] bool works() const { return result && result->memory.fits(); }
};

/// What becomes of the keys that a variant leaves open.
enum class OpenKeys : std::uint8_t {
  defaults,
  /// The fastest that fits, whatever software it needs: for lessons.
  fastest,
  /// As `advise` recommends, where it has a plan.
  recommended,
  /// The same, on as much of the cluster as helps: for an owner, who need not use all.
  owners
};

Option option_of(Variant variant, OpenKeys open_keys, const Context& context);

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
