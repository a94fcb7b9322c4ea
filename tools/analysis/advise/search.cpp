#include "tools/analysis/advise/search.hpp"

#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

#include "tools/analysis/advise/strategy_space.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
namespace rehearse {
namespace {

/// From the coarsest to the finest. Visiting a branch gives branches of the next level.
enum class Level : std::uint8_t { offer, parallelism, layout, plan, bounded_plan };

/// A wave ends when the weights of its branches add up to this.
constexpr int kWave = 128;
constexpr std::array kWeights{8, 2, 1, 2, 8};

/// Reducers are kept only while they save more than this.
constexpr double kReducerTolerance = 1.01;

/// In passes through a layer: about a quarter of an hour of one core.
constexpr double kMostExhaustive = 4e8;

struct Branch {
  Seconds bound;
  Level level;
  /// The offer, then the index among its siblings at each level.
  Candidate::Order order;
  std::unique_ptr<Strategy> strategy;
};

bool comes_later(const Branch& a, const Branch& b) {
  return std::tie(a.bound, a.order) > std::tie(b.bound, b.order);
}

struct Expansion {
  std::vector<Branch> branches;
  std::optional<Candidate> candidate;
  SearchCounts counts;
};

/// An offer, and what is made for it once the search gets that far.
struct OfferState {
  const Offer* offer;
  /// A simulator of the same devices, whose layer costs it shares.
  const Simulator* sibling;
  std::optional<DollarsPerSecond> least_price;
  std::unique_ptr<Simulator> simulator{};
  std::unique_ptr<StrategySpace> space{};
  Job job{};
};

class Search {
 public:
  Search(const Scenario& scenario, const SearchOptions& options, const Coefficients& coefficients)
      : scenario_(scenario),
        options_(options),
        coefficients_(coefficients),
        facts_(facts_of(*scenario.workload)),
        step_flops_(facts_.flops_per_sample * scenario.workload->global_batch),
        steps_(step_count(*scenario.workload).value_or(1)),
        outcome_{ParetoSet(options.objective, options.top, options.frontier), {}} {}

  SearchOutcome run(const std::vector<Offer>& offers, const Host& host) && {
    states_.reserve(offers.size());
    for (const Offer& offer : offers) add_offer(offer);
    if (options_.exhaustive) check_exhaustible();
    while (!queue_.empty()) {
      const std::vector<Branch> wave = next_wave();
      std::vector<Expansion> grown(wave.size());
      host.for_each(wave.size(), [&](std::size_t i) { grown[i] = visit(wave[i]); });
      for (Expansion& expansion : grown) absorb(std::move(expansion));
      if (host.on_progress)
        host.on_progress({outcome_.counts.candidates, outcome_.counts.simulated});
    }
    return std::move(outcome_);
  }

 private:
  void add_offer(const Offer& offer) {
    const Cluster& cluster = *offer.cluster;
    const Machine& machine = cluster.pools.front().machine;
    const Accelerator& device = *machine.accelerator;
    auto& sibling =
        siblings_[{device.provenance.built_in ? device.name : write_accelerator(device).dump(),
                   machine.device_share}];
    if (!sibling)
      sibling = std::make_unique<Simulator>(scenario_.workload, offer.cluster, coefficients_);
    Cluster leanest = cluster;
    if (offer.sizes_reducers) leanest.servers->nodes = 1;
    const auto index = static_cast<std::uint32_t>(states_.size());
    states_.push_back({&offer, sibling.get(), price_of(leanest)});
    // A given cluster may have faults or pools, and is searched in any case.
    const Seconds bound = scenario_.cluster
                              ? Seconds{}
                              : sibling->arithmetic_bound(step_flops_ / device_count(cluster));
    push({bound, Level::offer, {index}, nullptr});
  }

  /// Judges the size of the whole from one parallelism in a hundred or so.
  void check_exhaustible() {
    constexpr Count kStride = 97;
    const Count layers = layer_count(scenario_.workload->model);
    Count seen = 0;
    double work = 0;
    for (OfferState& state : states_) {
      open(state);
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

  [[nodiscard]] PlanSlot slot_of(const OfferState& state, const Strategy* s) const {
    const bool with_servers = state.offer->cluster->servers.has_value();
    if (!scenario_.cluster) return {{static_cast<Count>(state.offer->workers)}, with_servers};
    return {{s->tensor, s->context, s->pipeline, s->expert, static_cast<Count>(s->sharding),
             static_cast<Count>(s->sync), static_cast<Count>(s->embeddings)},
            with_servers};
  }

  [[nodiscard]] bool within_limits(const Candidate& plan) const {
    const auto run =
        options_.counts_overheads ? whole_run_of(plan.job, facts_, plan.step_time) : std::nullopt;
    return scenario_.limits.are_met_by(run ? run->time() : plan.step_time * steps_,
                                       price_of(*plan.job.cluster));
  }

  [[nodiscard]] bool is_alive(const Branch& branch) const {
    if (options_.exhaustive) return true;
    const OfferState& state = states_[branch.order[0]];
    const auto cost =
        state.least_price ? std::optional(*state.least_price * branch.bound) : std::nullopt;
    const bool knows_slot = !scenario_.cluster || branch.level >= Level::layout;
    return outcome_.pareto.could_place(branch.bound, cost) &&
           scenario_.limits.are_met_by(branch.bound * steps_, state.least_price) &&
           (!knows_slot || outcome_.pareto.could_hold(slot_of(state, branch.strategy.get()),
                                                      branch.bound, branch.order));
  }

  void push(Branch branch) {
    if (!is_alive(branch)) return;
    queue_.push_back(std::move(branch));
    std::ranges::push_heap(queue_, comes_later);
  }

  std::vector<Branch> next_wave() {
    std::vector<Branch> wave;
    for (int weight = 0; weight < kWave && !queue_.empty(); queue_.pop_back()) {
      if (wave.empty()) outcome_.pareto.settle(queue_.front().bound);
      std::ranges::pop_heap(queue_, comes_later);
      if (!is_alive(queue_.back())) continue;
      weight += kWeights[static_cast<std::size_t>(queue_.back().level)];
      wave.push_back(std::move(queue_.back()));
    }
    return wave;
  }

  void absorb(Expansion expansion) {
    outcome_.counts += expansion.counts;
    for (Branch& branch : expansion.branches) push(std::move(branch));
    if (expansion.candidate && within_limits(*expansion.candidate)) {
      outcome_.pareto.enter(std::move(*expansion.candidate));
    }
  }

  Expansion visit(const Branch& branch) {
    OfferState& state = states_[branch.order[0]];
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
          return fan_out(branch, {job}, simulator, &Simulator::bound);
        default:
          return simulate(branch, state, std::move(job));
      }
    } catch (const sim::LimitExceeded&) {
      // Centuries a step, or millions of micro-batches that never settle: no one's best plan.
      return {};
    }
  }

  static std::vector<Job> parallelisms_of(const OfferState& state) {
    std::vector<Job> parallelisms = state.space->parallelisms();
    std::erase_if(parallelisms,
                  [&](const Job& parallelism) { return !state.space->could_fit(parallelism); });
    return parallelisms;
  }

  void open(OfferState& state) const {
    state.simulator = std::make_unique<Simulator>(*state.sibling, state.offer->cluster);
    state.space = std::make_unique<StrategySpace>(*state.simulator, scenario_.strategy,
                                                  state.offer->only_reducers);
    state.job = state.simulator->job(scenario_.strategy);
  }

  [[nodiscard]] Expansion fan_out(const Branch& parent, std::vector<Job> jobs,
                                  const Simulator& simulator,
                                  Seconds (Simulator::*bound_of)(const Job&) const) const {
    Expansion expansion;
    const auto depth = static_cast<std::size_t>(parent.level) + 1;
    if (parent.level < Level::plan) expansion.counts.candidates = static_cast<Count>(jobs.size());
    for (std::uint32_t index = 0; index < jobs.size(); ++index) {
      Branch child{parent.bound, static_cast<Level>(depth), parent.order, nullptr};
      if (!options_.exhaustive)
        child.bound = std::max(child.bound, (simulator.*bound_of)(jobs[index]));
      if (depth < child.order.size()) child.order[depth] = index;
      child.strategy = std::make_unique<Strategy>(std::move(jobs[index].strategy));
      if (is_alive(child)) expansion.branches.push_back(std::move(child));
    }
    return expansion;
  }

  [[nodiscard]] Expansion simulate(const Branch& branch, const OfferState& state, Job job) const {
    Expansion expansion;
    expansion.counts.simulated = 1;
    Seconds time = state.simulator->step_time(job);
    if (state.offer->sizes_reducers) {
      // Fewer reducers are not faster, so that this time bounds the plan's.
      const Branch timed{std::max(branch.bound, time * (1 - 1e-3)), branch.level, branch.order,
                         std::make_unique<Strategy>(job.strategy)};
      if (!is_alive(timed)) return expansion;
      time = trim_reducers(*state.simulator, time, job, expansion.counts);
    }
    const auto price = price_of(*job.cluster);
    const PlanSlot slot = slot_of(state, &job.strategy);
    expansion.candidate = {std::move(job), slot, time,
                           price ? std::optional(*price * time) : std::nullopt, branch.order};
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

  const Scenario& scenario_;
  const SearchOptions& options_;
  const Coefficients& coefficients_;
  ModelFacts facts_;
  Flops step_flops_;
  double steps_;
  std::map<std::pair<std::string, double>, std::unique_ptr<Simulator>> siblings_;
  std::vector<OfferState> states_;
  /// A heap, with the least bound first.
  std::vector<Branch> queue_;
  SearchOutcome outcome_;
};

}  // namespace

SearchOutcome search(const Scenario& scenario, const std::vector<Offer>& offers,
                     const SearchOptions& options, const Coefficients& coefficients,
                     const Host& host) {
  return Search(scenario, options, coefficients).run(offers, host);
}

}  // namespace rehearse
