#include "tools/interop/traces/rank_trace.hpp"

#include <map>
#include <regex>
#include <utility>

#include <fmt/format.h>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using TracedWork = TraceEvents::Work;

/// Without `profiler.step()`, a step runs from the end of one update to the end of the next.
Intervals steps_between_updates(const TraceEvents& events) {
  const auto name = std::ranges::find_if(
      events.names, [](const std::string& its) { return its.starts_with("Optimizer.step#"); });
  Intervals updates;
  for (const TraceEvents::Annotation& its : events.annotations) {
    if (std::cmp_equal(its.name, name - events.names.begin())) updates.push_back(its.time);
  }
  updates = union_of(std::move(updates));
  Intervals steps;
  for (std::size_t next = 1; next < updates.size(); ++next)
    steps.push_back({updates[next - 1].end, updates[next].end});
  return steps;
}

class TraceSum {
 public:
  explicit TraceSum(TraceEvents events)
      : events_(std::move(events)),
        on_gpu_(!events_.kernels.empty()),
        work_(on_gpu_ ? events_.kernels : events_.operators) {}

  void sum_into(RankTrace& rank) && {
    rank.world_size = events_.world_size;
    rank.gpu = !on_gpu_ ? "" : events_.gpu.empty() ? "GPU" : events_.gpu;
    rank.has_stacks = events_.has_stacks;
    Intervals& steps = events_.steps;
    if (steps.empty()) steps = steps_between_updates(events_);
    std::ranges::sort(steps, {}, &Interval::start);
    rank.lacks_steps = steps.empty();
    rank.steps = std::max<Count>(1, std::ssize(steps));
    keep_work_of_steps();
    if (work_.empty())
      fail({}, rank.file + ": nothing runs during the steps of this trace",
           "call `profiler.step()` once after each training step");
    events_.loader = union_of(std::move(events_.loader));
    const Intervals computing = union_where(false);
    const Intervals busy = union_where(true);
    const Interval span = on_gpu_ || steps.empty()
                              ? Interval{busy.front().start, busy.back().end}
                              : Interval{steps.front().start, steps.back().end};
    rank.busy = length_of(busy) / rank.steps;
    rank.idle = std::max(Seconds{}, span.length() / rank.steps - rank.busy);
    rank.exposed_communication = rank.busy - length_of(computing) / rank.steps;
    rank.kernels = static_cast<double>(work_.size()) / rank.steps;
    for (const TracedWork& its : work_) rank.classes[its.kind] += its.time.length() / rank.steps;
    // An operator holds its matmuls.
    if (!on_gpu_)
      rank.classes[KernelClass::other] = std::max(
          Seconds{}, length_of(computing) / rank.steps - rank.classes[KernelClass::matmul] -
                         rank.classes[KernelClass::attention]);

    const auto [window, periods] = whole_steps(span, rank.steps);
    rank.step_time = window.length() / periods;
    if (!(rank.step_time > Seconds{}))
      fail({}, rank.file + ": the steps of this trace take no time", "record it again");
    add_activities(computing, busy, window, periods, rank);
    rank.odd_step = odd_step();
    const Count middle = periods / 2;
    const Seconds start = window.start + rank.step_time * middle;
    add_timeline({start, start + rank.step_time}, rank);
  }

 private:
  /// The host runs ahead of a GPU, so that work belongs to the step that launched it.
  void keep_work_of_steps() {
    const Intervals& steps = events_.steps;
    if (steps.empty()) return;
    auto& launches = events_.launches;
    std::ranges::sort(launches, {}, &TraceEvents::Launch::correlation);
    const Interval all{steps.front().start, steps.back().end};
    std::erase_if(work_, [&](const TracedWork& its) {
      Seconds launched = its.time.start;
      if (on_gpu_ && !launches.empty()) {
        const auto found = std::ranges::lower_bound(launches, its.correlation, {},
                                                    &TraceEvents::Launch::correlation);
        if (found == launches.end() || found->correlation != its.correlation) return true;
        launched = found->time;
      }
      if (!all.contains(launched)) return true;
      if (its.kind == KernelClass::matmul) {
        const Count step =
            std::ranges::upper_bound(steps, launched, {}, &Interval::start) - steps.begin();
        Seconds& first = first_matmuls_.try_emplace(step, its.time.start).first->second;
        first = std::min(first, its.time.start);
      }
      return false;
    });
    launches = {};
  }

  [[nodiscard]] Intervals union_where(bool with_communication) const {
    Intervals all;
    all.reserve(work_.size());
    for (const TracedWork& its : work_) {
      if (with_communication || its.kind != KernelClass::communication) all.push_back(its.time);
    }
    // What a loader computes in the job's own process is no training.
    return on_gpu_ || events_.loader.empty() ? union_of(std::move(all))
                                             : outside_loader(union_of(std::move(all)));
  }

  [[nodiscard]] Intervals outside_loader(const Intervals& all) const {
    Intervals outside = without(all, events_.loader);
    return outside.empty() ? all : outside;
  }

  /// From the first matmul of the first step to that of the last, and the steps between them.
  [[nodiscard]] std::pair<Interval, Count> whole_steps(Interval span, Count steps) const {
    if (first_matmuls_.size() > 1) {
      const auto& [first, start] = *first_matmuls_.begin();
      const auto& [last, end] = *first_matmuls_.rbegin();
      return {{start, end}, last - first};
    }
    if (events_.steps.empty()) return {span, 1};
    const Interval host{events_.steps.front().start, events_.steps.back().end};
    return {host.length() > span.length() ? host : span, steps};
  }

  [[nodiscard]] std::optional<std::pair<Seconds, Seconds>> odd_step() const {
    if (first_matmuls_.size() < 3) return std::nullopt;
    std::vector<Seconds> times;
    for (auto its = first_matmuls_.begin(); std::next(its) != first_matmuls_.end(); ++its)
      times.push_back(std::next(its)->second - its->second);
    std::ranges::sort(times);
    const Seconds median = times[(times.size() - 1) / 2];
    return times.back() > 2 * median ? std::optional(std::pair(times.back(), median))
                                     : std::nullopt;
  }

  void add_activities(const Intervals& computing, const Intervals& busy, Interval window,
                      Count periods, RankTrace& rank) {
    Intervals idle = gaps_in(busy, window);
    Activities& times = rank.activities;
    times[Activity::work] = window.length() - length_of(gaps_in(computing, window));
    times[Activity::communication] = window.length() - times[Activity::work] - length_of(idle);
    const auto take = [&](Activity activity, const Intervals& during) {
      const Seconds before = length_of(idle);
      idle = without(idle, during);
      times[activity] = before - length_of(idle);
    };
    take(Activity::loader, events_.loader);
    take(Activity::allocator, union_of(std::move(events_.allocator)));
    times[Activity::host] = length_of(idle);
    for (Seconds& time : times.values) time = std::max(Seconds{}, time / periods);

    std::vector<Intervals> by_name(events_.names.size());
    for (const TraceEvents::Annotation& its : events_.annotations)
      by_name[its.name].push_back(its.time);
    for (std::size_t name = 0; name < by_name.size(); ++name) {
      Seconds time;
      for (const Interval& its : union_of(std::move(by_name[name])))
        time += (its.length() - length_of(gaps_in(idle, its))) / periods;
      if (time <= rank.idle_in_annotation) continue;
      rank.idle_in_annotation = time;
      rank.idle_annotation = events_.names[name];
    }
  }

  void add_timeline(Interval step, RankTrace& rank) const {
    constexpr double kFinest = 1e-3;
    const auto inside = [&](const Interval& its) {
      return Interval{std::max(its.start, step.start) - step.start,
                      std::min(its.end, step.end) - step.start};
    };
    Table<KernelClass, Intervals> by_class;
    for (const TracedWork& its : work_) {
      if (const Interval time = inside(its.time); time.length() > Seconds{})
        by_class[its.kind].push_back(time);
    }
    for (const KernelClass kind : {KernelClass::other, KernelClass::copy, KernelClass::attention,
                                   KernelClass::matmul, KernelClass::communication}) {
      auto& spans = rank.timeline;
      for (const Interval& its : union_of(std::move(by_class[kind]))) {
        // Their lengths are added, so that idle time between them stays idle.
        if (!spans.empty() && spans.back().kind == kind &&
            its.start - spans.back().time.start < kFinest * step.length()) {
          spans.back().time.end += its.length();
        } else {
          spans.push_back({kind, its});
        }
      }
    }
    for (const Interval& its : events_.loader) {
      if (const Interval time = inside(its); time.length() > kFinest * step.length())
        rank.timeline_of_loader.push_back(time);
    }
  }

  TraceEvents events_;
  bool on_gpu_;
  std::deque<TracedWork>& work_;
  /// By the number of the step.
  std::map<Count, Seconds> first_matmuls_;
};

/// For a trace that was recorded before the process group was made.
std::optional<Count> rank_in_name(const std::filesystem::path& path) {
  std::smatch found;
  const std::string name = path.filename().string();
  if (!std::regex_search(name, found, std::regex(R"(rank[-_]?(\d{1,7}))", std::regex::icase)))
    return std::nullopt;
  return std::stoll(found[1]);
}

void report_size(const std::vector<std::filesystem::path>& paths, const Host& host) {
  if (!host.on_progress) return;
  for (const std::filesystem::path& path : paths) {
    std::error_code unknown;
    const auto size = static_cast<double>(std::filesystem::file_size(path, unknown));
    if (!unknown) host.on_progress({.to_read = Bytes{size}});
  }
}

}  // namespace

std::vector<RankTrace> read_traces(const std::vector<std::filesystem::path>& paths,
                                   const Host& host, std::vector<Diagnostic>& warnings) {
  report_size(paths, host);
  std::map<Count, RankTrace> by_rank;
  // One at a time, so that memory does not grow with the ranks.
  for (const std::filesystem::path& path : paths) {
    TraceEvents events = read_trace_events(path, host);
    RankTrace trace;
    trace.file = path.string();
    trace.rank = events.rank ? *events.rank : rank_in_name(path).value_or(0);
    TraceSum(std::move(events)).sum_into(trace);
    if (!by_rank.empty()) {
      const RankTrace& other = by_rank.begin()->second;
      if (other.world_size != trace.world_size || other.gpu.empty() != trace.gpu.empty())
        fail({}, fmt::format("{} and {} are traces of different jobs", other.file, trace.file),
             "give the traces of one job");
    }
    if (const auto earlier = by_rank.find(trace.rank); earlier != by_rank.end())
      warnings.push_back({{},
                          fmt::format("{} is skipped: {} is of rank {} too", earlier->second.file,
                                      trace.file, trace.rank)});
    if (trace.lacks_steps)
      warnings.push_back({{},
                          trace.file + " marks no steps, so all of it is taken as one",
                          "give the profiler a `schedule`, and call `profiler.step()`"});
    by_rank[trace.rank] = std::move(trace);
  }
  std::vector<RankTrace> ranks;
  ranks.reserve(by_rank.size());
  for (auto& [rank, trace] : by_rank) ranks.push_back(std::move(trace));
  return ranks;
}

Seconds step_time_of(const std::vector<RankTrace>& ranks) {
  std::vector<Seconds> times(ranks.size());
  std::ranges::transform(ranks, times.begin(), &RankTrace::step_time);
  std::ranges::sort(times);
  return (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
}

}  // namespace rehearse
