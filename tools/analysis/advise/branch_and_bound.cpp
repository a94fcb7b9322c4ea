#include "tools/analysis/advise/branch_and_bound.hpp"

#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

#include "tools/analysis/advise/strategy_space.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
namespace rehearse {
namespace {

/// From the coarsest to the finest. Visiting a branch gives branches of the next level.
enum class Level : std::uint8_t {
  offer,
  parallelism,
  layout,
  plan,
  scheduled_plan,
  bounded_plan,
  timed_plan
};

/// A wave ends when the weights of its branches add up to this.
constexpr int kWave = 128;
constexpr std::array kWeights{8, 2, 1, 1, 2, 8, 16};

/// Reducers are kept only while they save more than this.
constexpr double kReducerTolerance = 1.01;

/// In passes through a layer: about a quarter of an hour of one core.
constexpr double kMostExhaustive = 4e8;

struct Branch {
  Seconds bound;
  Level level;
  PlanOrder order;
  std::unique_ptr<Strategy> strategy;
};

bool comes_later(const Branch& a, const Branch& b) {
  return std::tie(a.bound, a.order) > std::tie(b.bound, b.order);
}

struct Expansion {
  std::vector<Branch> branches;
  std::optional<Job> simulated;
  Seconds step_time;
  PlanOrder order{};
  SearchCounts counts;
};

/// A root, and what is made for it once the search gets that far.
struct RootState {
  const SearchRoot* root;
  std::unique_ptr<Simulator> simulator{};
  std::unique_ptr<StrategySpace> space{};
  Job job{};
};

class Search {
 public:
  Search(const SearchTree& tree, Ranking& ranking, SiblingSimulators& siblings)
      : tree_(tree), ranking_(ranking), siblings_(siblings) {}

  SearchCounts run(const Host& host) && {
    states_.reserve(tree_.roots.size());
    for (const SearchRoot& root : tree_.roots) {
      const auto index = static_cast<std::uint32_t>(states_.size());
      states_.push_back({&root});
      push({root.bound, Level::offer, {index}, nullptr});
    }
    if (tree_.exhaustive) check_exhaustible();
    while (!queue_.empty()) {
      const std::vector<Branch> wave = next_wave();
      std::vector<Expansion> grown(wave.size());
      host.for_each(wave.size(), [&](std::size_t i) { grown[i] = visit(wave[i]); });
      for (Expansion& expansion : grown) absorb(std::move(expansion));
      if (host.on_progress) host.on_progress({counts_.candidates, counts_.simulated});
    }
    return counts_;
  }

 private:
  /// Judges the size of the whole from one parallelism in a hundred or so.
  void check_exhaustible() {
    constexpr Count kStride = 97;

    Count seen = 0;
    double work = 0;
    for (RootState& state : states_) {
      open(state);
      const Count layers = layer_count(state.root->workload->model);
      for (const Job& parallelism : state.space->parallelisms()) {
        if (++seen % kStride != 0) continue;
        work += kStride * layers;
        if (state.space->could_fit(parallelism))
          work += kStride * work_in(*state.space, parallelism, layers);
        if (work <= kMostExhaustive) continue;
        fail({}, "there are too many plans to simulate them all",
             "drop `--exhaustive`, which changes no answer, or narrow the search with `limits` or "
             "`strategy`");
      }
    }
  }

  static double work_in(const StrategySpace& space, const Job& parallelism, Count layers) {
    double work = 0;
    for (const Job& layout : space.layouts(parallelism)) {
      const PipelineShape shape = pipeline_shape(layout);
      // A step is simulated until it repeats itself.
      const double sample = std::min(shape.micro_batches, shape.usual_sample());
      work += space.fitting(layout).size() * (layers + shape.stages * shape.chunks) * sample;
    }
    return work;
  }

  [[nodiscard]] bool is_alive(const Branch& branch) const {
    return tree_.exhaustive ||
           ranking_.could_matter(
               {branch.bound, branch.order, branch.strategy.get(), branch.level >= Level::layout});
  }

  void push(Branch branch) {
    if (!is_alive(branch)) return;
    queue_.push_back(std::move(branch));
    std::ranges::push_heap(queue_, comes_later);
  }

  std::vector<Branch> next_wave() {
    std::vector<Branch> wave;
    for (int weight = 0; weight < kWave && !queue_.empty(); queue_.pop_back()) {
      if (wave.empty()) ranking_.settle(queue_.front().bound);
      std::ranges::pop_heap(queue_, comes_later);
      if (!is_alive(queue_.back())) continue;
      weight += kWeights[static_cast<std::size_t>(queue_.back().level)];
      wave.push_back(std::move(queue_.back()));
    }
    return wave;
  }

  void absorb(Expansion expansion) {
    counts_ += expansion.counts;
    for (Branch& branch : expansion.branches) push(std::move(branch));
    if (expansion.simulated)
      ranking_.enter(std::move(*expansion.simulated), expansion.step_time, expansion.order);
  }

  Expansion visit(const Branch& branch) {
    RootState& state = states_[branch.order[0]];
    if (branch.level == Level::offer) open(state);
    Job job = state.job;
    if (branch.strategy) job.strategy = *branch.strategy;
    const Simulator& simulator = *state.simulator;
    try {
      switch (branch.level) {
        case Level::offer:
          return fan_out(branch, parallelisms_of(state), simulator, &Simulator::parallelism_bound);
        case Level::parallelism:
          return fan_out(branch, state.space->layouts(job), simulator, &Simulator::quick_bound);
        case Level::layout:
          return fan_out(branch, state.space->fitting(job), simulator, &Simulator::quick_bound);
        case Level::plan:
          return fan_out(branch, {job}, simulator, &Simulator::schedule_bound);
        case Level::scheduled_plan:
          return fan_out(branch, {job}, simulator, &Simulator::bound);
        default:
          return simulate(branch, state, std::move(job));
      }
    } catch (const sim::LimitExceeded&) {
      // Centuries a step, or millions of micro-batches that never settle: no one's best plan.
      return {};
    }
  }

  static std::vector<Job> parallelisms_of(const RootState& state) {
    std::vector<Job> parallelisms = state.space->parallelisms();
    std::erase_if(parallelisms,
                  [&](const Job& parallelism) { return !state.space->could_fit(parallelism); });
    return parallelisms;
  }

  void open(RootState& state) const {
    const SearchRoot& root = *state.root;
    state.simulator = std::make_unique<Simulator>(siblings_.of(root.workload, root.offer.cluster),
                                                  root.offer.cluster);
    state.space = std::make_unique<StrategySpace>(*state.simulator, tree_.pinned, root.rules);
    state.job = state.simulator->job(tree_.pinned);
  }

  [[nodiscard]] Expansion fan_out(const Branch& parent, std::vector<Job> jobs,
                                  const Simulator& simulator,
                                  Seconds (Simulator::*bound_of)(const Job&) const) const {
    Expansion expansion;
    const auto depth = static_cast<std::size_t>(parent.level) + 1;
    if (parent.level < Level::plan) expansion.counts.candidates = static_cast<Count>(jobs.size());
    for (std::uint32_t index = 0; index < jobs.size(); ++index) {
      Branch child{parent.bound, static_cast<Level>(depth), parent.order, nullptr};
      if (!tree_.exhaustive)
        child.bound = std::max(child.bound, (simulator.*bound_of)(jobs[index]));
      if (depth < child.order.size()) child.order[depth] = index;
      child.strategy = std::make_unique<Strategy>(std::move(jobs[index].strategy));
      if (is_alive(child)) expansion.branches.push_back(std::move(child));
    }
    return expansion;
  }

  [[nodiscard]] Expansion simulate(const Branch& branch, const RootState& state, Job job) const {
    Expansion expansion;
    expansion.counts.simulated = 1;
    Seconds time = state.simulator->step_time(job);
    if (state.root->offer.sizes_reducers && branch.level == Level::timed_plan) {
      time = trim_reducers(*state.simulator, time, job, expansion.counts);
    } else if (state.root->offer.sizes_reducers) {
      // Fewer reducers are not faster, so that this time bounds the plan's.
      expansion.branches.push_back({std::max(branch.bound, time * (1 - 1e-3)), Level::timed_plan,
                                    branch.order, std::make_unique<Strategy>(job.strategy)});
      return expansion;
    }
    expansion.simulated = std::move(job);
    expansion.step_time = time;
    expansion.order = branch.order;
    return expansion;
  }

  /// Leaves the job with the fewest reducers that are within the tolerance, and returns its time.
  static Seconds trim_reducers(const Simulator& simulator, Seconds best, Job& job,
                               SearchCounts& counts) {
    Seconds time = best;
    for (Count too_few = 0; job.cluster->servers->nodes - too_few > 1; ++counts.simulated) {
      auto cluster = std::make_shared<Cluster>(*job.cluster);
      cluster->servers->nodes = std::midpoint(too_few, cluster->servers->nodes);
      Job fewer = job;
      fewer.cluster = cluster;
      const Seconds its_time = Simulator(simulator, cluster).step_time(fewer);
      if (its_time > best * kReducerTolerance) {
        too_few = cluster->servers->nodes;
      } else {
        job = std::move(fewer);
        time = its_time;
      }
    }
    return time;
  }

  const SearchTree& tree_;
  Ranking& ranking_;
  SiblingSimulators& siblings_;
  std::vector<RootState> states_;
  /// A heap, with the least bound first.
  std::vector<Branch> queue_;
  SearchCounts counts_;
};

}  // namespace

const Simulator& SiblingSimulators::of(const std::shared_ptr<const Workload>& workload,
                                       const std::shared_ptr<const Cluster>& cluster) {
  const Machine& machine = cluster->pools.front().machine;
  const Accelerator& device = *machine.accelerator;
  const std::lock_guard lock(lock_);
  auto& sibling = simulators_[{
      workload.get(), device.provenance.built_in ? device.name : write_accelerator(device).dump(),
      machine.device_share}];
  if (!sibling) sibling = std::make_unique<Simulator>(workload, cluster, coefficients_);
  return *sibling;
}

SearchCounts branch_and_bound(const SearchTree& tree, Ranking& ranking, SiblingSimulators& siblings,
                              const Host& host) {
  return Search(tree, ranking, siblings).run(host);
}

}  // namespace rehearse
