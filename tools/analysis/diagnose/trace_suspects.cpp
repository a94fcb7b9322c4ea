#include "tools/analysis/diagnose/trace_suspects.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/analysis/diagnose/what_to_try.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

Seconds waiting_of(const RankTrace& rank) { return rank.activities[Activity::communication]; }

/// The last to reach a collective waits least in it. Null where no rank stands apart.
const RankTrace* late_rank(const std::vector<RankTrace>& ranks, Seconds step_time) {
  if (ranks.size() < 2) return nullptr;
  std::vector<Seconds> waits(ranks.size());
  std::ranges::transform(ranks, waits.begin(), waiting_of);
  std::ranges::sort(waits);
  constexpr double kLeastLag = 0.05;
  if (waits[waits.size() / 2] - waits.front() < kLeastLag * step_time) return nullptr;
  return &*std::ranges::min_element(ranks, {}, waiting_of);
}

class TraceSuspects {
 public:
  explicit TraceSuspects(Diagnosis& diagnosis)
      : diagnosis_(diagnosis),
        run_(diagnosis.run),
        ranks_(run_.ranks),
        late_(late_rank(ranks_, diagnosis.step_time)),
        one_(late_ == &ranks_.front() ? ranks_.back() : ranks_.front()),
        device_(one_.gpu.empty() ? "process" : "GPU") {
    const double count = ranks_.size() - (late_ != nullptr ? 1 : 0);
    for (const RankTrace& rank : ranks_) {
      if (&rank == late_) continue;
      for (const Activity its : all_of<Activity>()) usual_[its] += rank.activities[its] / count;
    }
    diagnosis.activities = usual_;
    if (diagnosis.predicted) expected_ = parts_of(*diagnosis.predicted);
  }

  void add_all() {
    add_straggler();
    add(Cause::input, usual_[Activity::loader],
        fmt::format("The {} idles for {} of a step while its host waits for a batch.", device_,
                    time_text(usual_[Activity::loader])));
    add(Cause::memory, usual_[Activity::allocator],
        fmt::format("The GPU idles for {} of a step while the driver allocates or frees memory, "
                    "which a steady job does not ask of it.",
                    time_text(usual_[Activity::allocator])));
    add_host();
    add_network();
    add_kernels();
  }

 private:
  void add(Cause cause, Seconds time, const std::string& evidence) {
    if (time >= kLeastSuspected * diagnosis_.step_time)
      diagnosis_.suspects.push_back(
          {cause, time, evidence + settings_behind(cause, run_), what_to_try(cause, run_)});
  }

  [[nodiscard]] std::string beside_expected(StepPart part) const {
    return expected_ ? fmt::format(", where {} is predicted", time_text((*expected_)[part])) : "";
  }

  void add_straggler() {
    if (late_ == nullptr) return;
    const Seconds lag = usual_[Activity::communication] - waiting_of(*late_);
    const auto excess = [&](Activity its) { return late_->activities[its] - usual_[its]; };
    const Activity why = std::ranges::max(
        std::array{Activity::work, Activity::loader, Activity::allocator, Activity::host}, {},
        excess);
    constexpr Table<Activity, const char*> kDoes{
        {"computes", "", "waits for its loader", "waits for its allocator", "waits for its host"}};
    Suspect late{
        Cause::straggler, lag,
        fmt::format("Rank {} waits {} in collectives and the others {}, so they wait for it.",
                    late_->rank, time_text(waiting_of(*late_)),
                    time_text(usual_[Activity::communication])),
        what_to_try(why == Activity::loader      ? Cause::input
                    : why == Activity::allocator ? Cause::memory
                                                 : Cause::straggler,
                    run_),
        late_->rank};
    if (excess(why) > lag / 4)
      late.evidence +=
          fmt::format(" It {} {} longer than they do.", kDoes[why], time_text(excess(why)));
    const bool has_stages = diagnosis_.predicted && diagnosis_.predicted->job.strategy.pipeline > 1;
    if (why == Activity::work && has_stages) {
      late.evidence += " In a pipeline, its stage may just have more to do.";
      late.to_try = "Move layers to other stages: `rehearse advise` balances them.";
    }
    diagnosis_.suspects.push_back(std::move(late));
  }

  void add_host() {
    const Seconds idle = usual_[Activity::host];
    if (const auto odd = one_.odd_step; odd && 2 * idle > diagnosis_.step_time - odd->second &&
                                        idle < 2 * (diagnosis_.step_time - odd->second))
      return diagnosis_.suspects.push_back(
          {Cause::host, idle,
           fmt::format("One step takes {}, and the typical one {}. So this is one pause, spread "
                       "over the traced steps.",
                       time_text(odd->first), time_text(odd->second)),
           "Look for a checkpoint, an evaluation or a compilation in that step. It matters only as "
           "often as it recurs."});
    std::string evidence =
        fmt::format("The {} idles for {} of a step{}, outside any loader that the trace marks.",
                    device_, time_text(idle), beside_expected(StepPart::idle));
    if (!one_.gpu.empty())
      evidence += fmt::format(" Its host launches {} kernels a step, of {} on average.",
                              number_text(one_.kernels),
                              time_text(one_.activities[Activity::work] / one_.kernels, 2));
    if (one_.idle_in_annotation > idle / 4)
      evidence += fmt::format(" {} of it falls in `{}`.", time_text(one_.idle_in_annotation),
                              one_.idle_annotation);
    evidence += one_.has_stacks
                    ? " Recording stacks slows a host much, so trace again without `with_stack`."
                    : " The profiler itself adds to this.";
    add(Cause::host, idle, evidence);
  }

  void add_network() {
    // What even the last rank waits is no waiting for others.
    const Seconds least = waiting_of(*std::ranges::min_element(ranks_, {}, waiting_of));
    const Count missing = one_.world_size.value_or(0) - std::ssize(ranks_);
    std::string evidence =
        fmt::format("{} {} of a step in collectives that no work hides{}.",
                    ranks_.size() > 1 ? "Every traced rank spends at least" : "The rank spends",
                    time_text(least), beside_expected(StepPart::communication));
    if (missing > 0)
      evidence += fmt::format(" That may also be waiting for a late rank: {} not traced.",
                              plural(missing, "rank") + (missing > 1 ? " were" : " was"));
    add(Cause::network, least - (expected_ ? (*expected_)[StepPart::communication] : Seconds{}),
        evidence);
  }

  void add_kernels() {
    const Seconds work = usual_[Activity::work];
    const auto& classes = one_.classes;
    const Seconds minor = classes[KernelClass::other] + classes[KernelClass::copy];
    const std::string split = fmt::format(
        "matmuls and attention take {}, and all else {}{}",
        time_text(classes[KernelClass::matmul] + classes[KernelClass::attention]), time_text(minor),
        minor + classes[KernelClass::matmul] + classes[KernelClass::attention] > 1.05 * work
            ? ", in part at the same time"
            : "");
    if (expected_) {
      // A prediction is not exact enough to blame a few percent on kernels.
      const Seconds predicted = (*expected_)[StepPart::work];
      if (work > 1.1 * predicted)
        add(Cause::kernels, work - predicted,
            fmt::format(
                "The {} computes for {} of a step{}: {}. The prediction may be what is off.",
                device_, time_text(work), beside_expected(StepPart::work), split));
    } else if (minor > classes[KernelClass::matmul] + classes[KernelClass::attention]) {
      add(Cause::kernels, std::min(minor, work),
          fmt::format("Most of the work is in small kernels and copies, which may be fused: {}.",
                      split));
    }
  }

  Diagnosis& diagnosis_;
  const MeasuredRun& run_;
  const std::vector<RankTrace>& ranks_;
  const RankTrace* late_;
  /// One that is not late.
  const RankTrace& one_;
  std::string_view device_;
  Activities usual_;
  std::optional<StepParts> expected_;
};

}  // namespace

void add_trace_suspects(Diagnosis& diagnosis) { TraceSuspects(diagnosis).add_all(); }

}  // namespace rehearse
