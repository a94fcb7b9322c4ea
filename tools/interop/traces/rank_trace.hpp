#pragma once

#include "tools/interop/traces/trace_events.hpp"
#include "tools/io/text/diagnostic.hpp"

namespace rehearse {

/// What a device does at an instant. The last three are idle time, by what its host does.
enum class Activity : std::uint8_t { work, communication, loader, allocator, host };
constexpr auto names_of(Activity /*tag*/) {
  return spelled("work", "communication", "loader", "allocator", "host");
}
using Activities = Table<Activity, Seconds>;

inline Seconds idle_in(const Activities& its) {
  return its[Activity::loader] + its[Activity::allocator] + its[Activity::host];
}

/// One rank's trace, summed up per step. docs/diagnose.md defines the figures.
struct RankTrace {
  std::string file;
  Count rank = 0;
  std::optional<Count> world_size;
  /// Empty for a job on CPUs.
  std::string gpu;
  bool has_stacks = false;
  /// It marks no steps, so that all of it counts as one.
  bool lacks_steps = false;

  Count steps = 0;
  Seconds step_time;
  /// The longest step, if it takes over twice the median one, and that one.
  std::optional<std::pair<Seconds, Seconds>> odd_step;
  Seconds busy;
  Seconds idle;
  Seconds exposed_communication;
  Table<KernelClass, Seconds> classes;
  double kernels = 0;

  /// Over whole steps, so that they add up to `step_time`.
  Activities activities;
  /// The annotation of the job's own during which the host leaves the device idle longest.
  std::string idle_annotation;
  Seconds idle_in_annotation;

  struct Span {
    KernelClass kind;
    Interval time;
  };
  /// One step, from its start, with what is too short to see joined.
  std::vector<Span> timeline;
  Intervals timeline_of_loader;
};

/// The traces of one job, by rank. Throws `InputError` for files of different jobs.
std::vector<RankTrace> read_traces(const std::vector<std::filesystem::path>& paths,
                                   const Host& host, std::vector<Diagnostic>& warnings);

/// That of the median rank.
Seconds step_time_of(const std::vector<RankTrace>& ranks);

}  // namespace rehearse
