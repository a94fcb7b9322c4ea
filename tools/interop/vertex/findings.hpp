#pragma once

#include <algorithm>

#include "tools/interop/vertex/job_spec.hpp"

namespace rehearse {

/// With an error the job cannot run as it is written; with a warning it wastes time or money.
enum class Verdict : std::uint8_t { ok, warning, error };
constexpr auto names_of(Verdict /*tag*/) { return spelled("ok", "warning", "error"); }

struct SpecFinding {
  Verdict severity;
  /// Names the kind of fault, for scripts.
  std::string rule;
  Diagnostic diagnostic;
};

struct Findings {
  std::vector<SpecFinding> list;
  /// What is worth knowing, but no fault.
  std::vector<std::string> notes;

  void error(std::string rule, const Location& at, std::string message, std::string fix) {
    list.push_back({Verdict::error, std::move(rule), {at, std::move(message), std::move(fix)}});
  }
  void warn(std::string rule, const Location& at, std::string message, std::string fix) {
    list.push_back({Verdict::warning, std::move(rule), {at, std::move(message), std::move(fix)}});
  }
  void sort_by_place() {
    std::ranges::stable_sort(list, {},
                             [](const SpecFinding& its) { return its.diagnostic.at.offset; });
  }
  [[nodiscard]] Verdict verdict() const {
    return list.empty() ? Verdict::ok : std::ranges::max(list, {}, &SpecFinding::severity).severity;
  }
};

/// One pool by itself: its machine, its container and its disk.
void check_pool(const PoolSpec& pool, Findings& findings);
/// The pools together.
void check_roles(const JobSpec& job, const Catalog& catalog, Findings& findings);
/// The name, and `scheduling`.
void check_terms(const JobSpec& job, Findings& findings);

}  // namespace rehearse
