#include "models/training/lowering/lowering.hpp"

#include <algorithm>

#include "models/training/lowering/script_writer.hpp"

namespace rehearse {
namespace {

using sim::kNone;
using sim::TaskId;

/// The tasks of each group of devices, in the order in which all its members come to them.
using Meetings = std::vector<std::vector<TaskId>>;

/// Plays one actor's scripts into the graph.
class Performer {
 public:
  Performer(sim::TaskGraph& graph, Meetings& meetings)
      : graph_(graph), meetings_(meetings), main_(graph.add_stream()) {
    for (auto& lanes : lanes_.values) lanes = {graph.add_stream(), graph.add_stream()};
  }

  [[nodiscard]] Program::Track empty_track() const { return {main_, {}, lanes_}; }

  /// Those that it shares with no other device.
  [[nodiscard]] std::size_t own_tasks() const { return own_tasks_; }

  /// Returns the last task of the device's own stream.
  TaskId play(const Script& script) {
    const std::vector<Segment>& segments = script.segments;
    TaskId fetched = start(segments.front().fetches);
    if (script.receive) await(meet(*script.receive));
    for (std::size_t index = 0; index < segments.size(); ++index) {
      const bool has_next = index + 1 < segments.size();
      await(fetched);
      if (has_next && !script.blocking) fetched = start(segments[index + 1].fetches);
      work_through(segments[index]);
      const TaskId result = start(segments[index].results);
      if (script.blocking) await(result);
      if (has_next && script.blocking) fetched = start(segments[index + 1].fetches);
    }
    if (script.send) start(std::span(&*script.send, 1));
    if (script.drains) drain();
    return graph_.last(main_);
  }

  /// Waits for every transfer but the sends to other stages, which their receivers wait for.
  void drain() {
    for (const Role role : all_of<Role>()) {
      if (role == Role::next_stage || role == Role::previous_stage) continue;
      for (const sim::StreamId lane : lanes_[role]) await(graph_.last(lane));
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

  TaskId meet(const Move& move) {
    std::vector<TaskId>& tasks = meetings_[move.group];
    const std::size_t turn = turns_[move.role][move.seat]++;
    if (turn == tasks.size()) tasks.push_back(graph_.add_task(move.choice.task));
    return tasks[turn];
  }

  /// Starts moves in the background, one after another. Returns the last.
  TaskId start(std::span<const Move> moves) {
    TaskId previous = kNone;
    for (const Move& move : moves) {
      const TaskId task = meet(move);
      branch(task);
      graph_.add_dependency(previous, task);
      graph_.enqueue(lanes_[move.role][lane_of(move.transfer.operation)], task);
      previous = task;
    }
    return previous;
  }

  TaskId add_work(Seconds time, Cause cause) {
    ++own_tasks_;
    return graph_.add_task(
        {.delay = sim::to_ticks(time), .label = static_cast<std::uint8_t>(cause)});
  }

  void work_through(const Segment& segment) {
    Seconds busy;
    for (const Step& step : segment.steps) busy += step.work;
    TaskId host = kNone;
    if (segment.launches > busy) {
      host = add_work(segment.launches, Cause::host);
      branch(host);
    }
    if (segment.steps.empty()) run(add_work({}, Cause::compute));
    for (const Step& step : segment.steps) {
      if (step.move && step.work == Seconds{}) {
        run(meet(*step.move));
        continue;
      }
      const TaskId beside = step.move ? start(std::span(&*step.move, 1)) : kNone;
      if (step.interference > Seconds{}) {
        run(add_work(step.interference, static_cast<Cause>(step.move->choice.task.label)));
      }
      run(add_work(step.work, step.cause));
      await(beside);
    }
    await(host);
  }

  sim::TaskGraph& graph_;
  Meetings& meetings_;
  sim::StreamId main_;
  Table<Role, std::array<sim::StreamId, 2>> lanes_;
  Table<Role, std::array<std::size_t, 2>> turns_;
  std::vector<TaskId> awaited_;
  std::size_t own_tasks_ = 0;
};

}  // namespace

Program lower(const Plan& plan, const Layout& layout, Count micro_batches) {
  PipelineShape shape = plan.shape;
  shape.micro_batches = micro_batches;
  const double passes = (shape.defers_weight_gradients() ? 3.0 : 2.0) * layout.actors.size() *
                        shape.chunks * micro_batches;
  if (passes > sim::TaskGraph::kMaxTasks) sim::TaskGraph::throw_too_many_tasks();

  Program program{layout.cluster.empty_graph(), {}};
  Meetings meetings(layout.cluster.group_count());
  const TaskId end_of_step = program.graph.add_task({});
  double played = 0;
  double own_tasks = 0;
  for (const Actor& actor : layout.actors) {
    const ScriptWriter writer(plan, layout.cluster, actor);
    std::vector<Table<Phase, std::array<std::optional<Script>, 2>>> scripts(shape.chunks);
    Performer performer(program.graph, meetings);
    Program::Track track = performer.empty_track();
    for (const Pass& pass : passes_of_stage(shape, actor.stage)) {
      const bool special = writer.is_special(pass, micro_batches);
      std::optional<Script>& script = scripts[pass.chunk][pass.phase][special ? 1 : 0];
      if (!script) script = writer.pass(pass.phase, pass.chunk, special);
      track.pass_ends.push_back({pass, performer.play(*script)});
      // A fair sample tells the size of the whole, long before the memory is spent.
      const double sample = own_tasks + performer.own_tasks();
      if (++played > 0.002 * passes && sample > 20'000 &&
          sample * passes / played > sim::TaskGraph::kMaxTasks)
        sim::TaskGraph::throw_too_many_tasks();
    }
    performer.drain();
    performer.play(writer.closing());
    performer.run(end_of_step);
    own_tasks += performer.own_tasks();
    program.tracks.push_back(std::move(track));
  }
  return program;
}

}  // namespace rehearse
