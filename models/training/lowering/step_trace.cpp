#include "models/training/lowering/step_trace.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {
namespace {

StepTrace::Stream stream_of(const StepRun& run, std::string name, sim::StreamId id,
                            std::span<const StepGraph::PassEnd> passes) {
  StepTrace::Stream stream{std::move(name), {}};
  for (const sim::TaskId task : run.step.graph.stream(id)) {
    const sim::TaskTimes& times = run.timeline.tasks[task];
    if (times.finish > times.start) {
      stream.spans.push_back({static_cast<TimeCategory>(run.step.graph.tasks()[task].label),
                              sim::to_seconds(times.start), sim::to_seconds(times.finish),
                              passes.empty() ? std::nullopt : std::optional(passes.front().pass)});
    }
    while (!passes.empty() && passes.front().task == task) passes = passes.subspan(1);
  }
  return stream;
}

StepTrace::Device device_of(const StepRun& run, const RankClass& rank,
                            const StepGraph::Track& track) {
  StepTrace::Device device{
      rank.device, rank.stage, {stream_of(run, "compute", track.main, track.pass_ends)}};
  for (const ProcessGroupKind group_kind : all_of<ProcessGroupKind>()) {
    for (const std::size_t stream_index : {0, 1}) {
      StepTrace::Stream stream =
          stream_of(run, std::string(name_of(group_kind)) + (stream_index == 1 ? " (in)" : ""),
                    track.comm_streams[group_kind][stream_index], {});
      if (!stream.spans.empty()) device.streams.push_back(std::move(stream));
    }
  }
  return device;
}

void note_load(StepTrace::LoadChanges& changes, sim::Ticks now, double load) {
  if (std::abs(load - (changes.empty() ? 0 : changes.back().second)) > 1e-6)
    changes.emplace_back(sim::to_seconds(now), load);
}

void watch_links(const StepRun& run, StepTrace& trace) {
  constexpr std::size_t kMostLinksFollowed = 2048;
  std::vector<double> before(trace.links.size());
  sim::Ticks since = 0;
  sim::run(run.step.graph, [&](sim::Ticks now, std::span<const double> loads) {
    const auto overlap = [&](sim::Ticks from, sim::Ticks to) {
      return sim::to_seconds(std::max<sim::Ticks>(0, std::min(now, to) - std::max(since, from)));
    };
    const Seconds held =
        overlap(0, now) +
        overlap(run.cycle_start, run.cycle_start + run.cycle_length) * run.skipped_cycles;
    Table<LinkKind, double> busiest;
    for (std::size_t id = 0; id < loads.size(); ++id) {
      trace.links[id].mean += before[id] * (held / (trace.length + trace.left_out));
      double& most = busiest[trace.links[id].link.kind];
      most = std::max(most, before[id] = loads[id]);
      if (loads.size() <= kMostLinksFollowed) note_load(trace.links[id].changes, now, loads[id]);
    }
    since = now;
    for (const LinkKind kind : all_of<LinkKind>()) note_load(trace.loads[kind], now, busiest[kind]);
  });
}

}  // namespace

StepTrace trace_step(const Plan& plan, const Layout& layout, Seconds input_time) {
  constexpr Count kMostPassesShown = 20'000;
  const bool is_long =
      std::ssize(layout.ranks) * plan.shape.chunks * plan.shape.micro_batches > kMostPassesShown;
  const StepRun run = run_step(plan, layout, is_long);
  const Seconds end = sim::to_seconds(run.timeline.end);
  const Seconds starved = std::max(Seconds{}, input_time - run.time());

  StepTrace trace;
  trace.length = end + starved;
  trace.left_out = run.time() - end;
  for (const RankClass& rank : layout.ranks) {
    trace.devices.push_back(device_of(run, rank, run.step.tracks[rank.index]));
    if (starved > Seconds{})
      trace.devices.back().streams.front().spans.push_back(
          {TimeCategory::input, end, trace.length});
  }
  for (const Link& link : layout.cluster.links()) trace.links.push_back({link});
  trace.places = layout.cluster.places();
  watch_links(run, trace);
  return trace;
}

}  // namespace rehearse
