#include "models/training/lowering/lowering.hpp"

#include <algorithm>

#include "models/training/lowering/pass_program_writer.hpp"

namespace rehearse {
namespace {

using sim::kNone;
using sim::TaskId;

/// The tasks of each group of devices, in the order in which all its members come to them.
using SharedTasks = std::vector<std::array<std::vector<TaskId>, kTags>>;

/// Adds one rank class's pass programs to the graph.
class GraphBuilder {
 public:
  GraphBuilder(sim::TaskGraph& graph, SharedTasks& shared_tasks)
      : graph_(graph), shared_tasks_(shared_tasks), main_(graph.add_stream()) {
    for (auto& comm_streams : comm_streams_.values)
      comm_streams = {graph.add_stream(), graph.add_stream()};
  }

  [[nodiscard]] StepGraph::Track empty_track() const { return {main_, {}, comm_streams_}; }

  /// Those that it shares with no other device.
  [[nodiscard]] std::size_t own_tasks() const { return own_tasks_; }

  /// Returns the last task of the device's own stream.
  TaskId append(const PassProgram& program) {
    const std::vector<Segment>& segments = program.segments;
    TaskId fetched = start(segments.front().fetches);
    if (program.receive) await(arrival(shared_task(*program.receive), program.flight));
    for (std::size_t index = 0; index < segments.size(); ++index) {
      const bool has_next = index + 1 < segments.size();
      await(fetched);
      if (has_next && !program.blocking) fetched = start(segments[index + 1].fetches);
      work_through(segments[index]);
      const TaskId result = start(segments[index].results);
      if (program.blocking) await(result);
      if (has_next && program.blocking) fetched = start(segments[index + 1].fetches);
    }
    if (program.send) start(std::span(&*program.send, 1));
    if (program.drains) drain();
    return graph_.last(main_);
  }

  /// Waits for every transfer but the sends to other stages, which their receivers wait for.
  void drain() {
    for (const ProcessGroupKind group_kind : all_of<ProcessGroupKind>()) {
      if (group_kind == ProcessGroupKind::next_stage ||
          group_kind == ProcessGroupKind::previous_stage)
        continue;
      for (const sim::StreamId stream : comm_streams_[group_kind]) await(graph_.last(stream));
    }
  }

  /// Makes a task of the device's own stream wait for all that the device is waiting for.
  void run(TaskId task) {
    for (const TaskId other : awaited_) graph_.add_dependency(other, task);
    awaited_.clear();
    graph_.enqueue(main_, task);
  }

 private:
  void await(TaskId task) {
    if (task != kNone) awaited_.push_back(task);
  }

  /// Starts `task` at the point that the device has now reached, without holding the device up.
  void branch(TaskId task) {
    graph_.add_dependency(graph_.last(main_), task);
    for (const TaskId other : awaited_) graph_.add_dependency(other, task);
  }

  TaskId shared_task(const CommCall& call) {
    std::vector<TaskId>& tasks = shared_tasks_[call.group][call.tag];
    const std::size_t turn = turns_[call.group_kind][call.seat][call.tag]++;
    if (turn == tasks.size()) tasks.push_back(graph_.add_task(call.choice.task));
    return tasks[turn];
  }

  TaskId arrival(TaskId sent, sim::Ticks flight) {
    if (flight == 0) return sent;
    const TaskId arrived = graph_.add_task({.delay = flight, .label = graph_.tasks()[sent].label});
    graph_.add_dependency(sent, arrived);
    return arrived;
  }

  /// Starts transfers in the background, one after another. Returns the last.
  TaskId start(std::span<const CommCall> calls) {
    TaskId previous = kNone;
    for (const CommCall& call : calls) {
      const TaskId task = shared_task(call);
      branch(task);
      graph_.add_dependency(previous, task);
      graph_.enqueue(comm_streams_[call.group_kind][comm_stream_of(call.transfer.operation)], task);
      previous = task;
    }
    return previous;
  }

  TaskId add_work(Seconds time, TimeCategory category) {
    ++own_tasks_;
    return graph_.add_task(
        {.delay = sim::to_ticks(time), .label = static_cast<std::uint8_t>(category)});
  }

  void work_through(const Segment& segment) {
    Seconds busy;
    for (const Step& step : segment.steps) busy += step.work + step.lag;
    TaskId host = kNone;
    if (segment.launches > busy) {
      host = add_work(segment.launches, TimeCategory::host);
      branch(host);
    }
    if (segment.steps.empty()) run(add_work({}, TimeCategory::compute));
    for (const Step& step : segment.steps) {
      if (step.call && step.work == Seconds{}) {
        run(shared_task(*step.call));
        continue;
      }
      const TaskId beside = step.call ? start(std::span(&*step.call, 1)) : kNone;
      if (step.interference > Seconds{}) {
        run(add_work(step.interference, static_cast<TimeCategory>(step.call->choice.task.label)));
      }
      run(add_work(step.work, step.category));
      if (step.lag > Seconds{}) run(add_work(step.lag, TimeCategory::bubble));
      await(beside);
    }
    await(host);
  }

  sim::TaskGraph& graph_;
  SharedTasks& shared_tasks_;
  sim::StreamId main_;
  Table<ProcessGroupKind, std::array<sim::StreamId, 2>> comm_streams_;
  Table<ProcessGroupKind, std::array<std::array<std::size_t, kTags>, 2>> turns_;
  std::vector<TaskId> awaited_;
  std::size_t own_tasks_ = 0;
};

}  // namespace

StepGraph lower(const Plan& plan, const Layout& layout, Count micro_batches) {
  PipelineShape shape = plan.shape;
  shape.micro_batches = micro_batches;
  const double passes = (shape.defers_weight_gradients() ? 3.0 : 2.0) * layout.ranks.size() *
                        shape.chunks * micro_batches;
  if (passes > sim::TaskGraph::kMaxTasks) sim::TaskGraph::throw_too_many_tasks();

  StepGraph step{layout.cluster.empty_graph(), {}};
  SharedTasks shared_tasks(layout.cluster.group_count());
  const TaskId end_of_step = step.graph.add_task({});
  double appended = 0;
  double own_tasks = 0;
  for (const RankClass& rank : layout.ranks) {
    if (!plan.job.strategy.batch_shares.empty())
      shape.micro_batches = micro_batch_count(plan.job, rank.pool);
    const PassProgramWriter writer(plan, layout, rank);
    std::vector<Table<Phase, std::array<std::optional<PassProgram>, 2>>> programs(shape.chunks);
    GraphBuilder builder(step.graph, shared_tasks);
    StepGraph::Track track = builder.empty_track();
    for (const Pass& pass : shape.passes(rank.stage)) {
      if (plan.forward_only && pass.phase != Phase::forward) continue;
      const bool special = !plan.forward_only && writer.is_special(pass, shape.micro_batches);
      std::optional<PassProgram>& program = programs[pass.chunk][pass.phase][special ? 1 : 0];
      if (!program) program = writer.pass(pass.phase, pass.chunk, special);
      track.pass_ends.push_back({pass, builder.append(*program)});
      // A fair sample tells the size of the whole, long before the memory is spent.
      const double sample = own_tasks + builder.own_tasks();
      if (++appended > 0.002 * passes && sample > 20'000 &&
          sample * passes / appended > sim::TaskGraph::kMaxTasks)
        sim::TaskGraph::throw_too_many_tasks();
    }
    builder.drain();
    if (!plan.forward_only) builder.append(writer.closing());
    builder.run(end_of_step);
    own_tasks += builder.own_tasks();
    step.tracks.push_back(std::move(track));
  }
  return step;
}

}  // namespace rehearse
