#include "tools/analysis/advise/branch_and_bound.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/analysis/advise/plan_tree.hpp"
#include "tools/io/scenario/hardware_keys.hpp"

namespace rehearse {
namespace {

/// A wave ends when its weights add up to this. Waves grow with the search, since a large one
/// keeps more threads busy, but visits what a small one would have ruled out.
constexpr int kSmallestWave = 16;
constexpr int kLargestWave = 256;

/// Small, since a heap moves it often.
struct Entry {
  Score score;
  std::unique_ptr<Branch> branch;
};

struct ComesLater {
  bool operator()(const Entry& a, const Entry& b) const {
    if (a.score.lacks_price != b.score.lacks_price) return a.score.lacks_price;
    if (a.score.value != b.score.value) return a.score.value > b.score.value;
    return a.branch->order > b.branch->order;
  }
};

class Search {
 public:
  Search(const SearchTree& tree, Ranking& ranking, SiblingSimulators& siblings)
      : tree_(tree), ranking_(ranking), plans_(tree, ranking, siblings) {}

  SearchEnd run(const Host& host) && {
    for (std::uint32_t index = 0; index < ranking_.roots().size(); ++index) {
      if (std::unique_ptr<Branch> trunk = plans_.trunk(index)) push(std::move(trunk));
    }
    if (tree_.exhaustive) plans_.check_exhaustible();
    for (bool dives = false; first_queue() != nullptr; dives = !dives) {
      if (must_stop()) return cut_short();
      const bool wants_plan = tree_.deadline || ranking_.leader() == nullptr;
      Wave wave = next_wave(dives && wants_plan);
      const SearchCounts before = counts_;
      visit(wave, host);
      const RankedPlan* best = tree_.shows_best ? ranking_.leader() : nullptr;
      if (host.on_progress)
        host.on_progress({counts_.candidates - before.candidates,
                          counts_.simulated - before.simulated,
                          best != nullptr ? BestSoFar{&best->job, best->step_time} : BestSoFar{}});
    }
    return {counts_};
  }

 private:
  /// A heap, with the best promise first.
  using Queue = std::vector<Entry>;
  using Wave = std::vector<std::unique_ptr<Branch>>;

  [[nodiscard]] bool must_stop() const {
    return has_passed(tree_.deadline) && ranking_.leader() != nullptr;
  }

  void visit(Wave& wave, const Host& host) {
    std::vector<std::optional<Expansion>> grown(wave.size());
    bool is_out_of_time = false;
    try {
      host.for_each(wave.size(), [&](std::size_t i) {
        if (!must_stop()) grown[i] = plans_.visit(*wave[i]);
      });
    } catch (const OutOfTime&) {
      is_out_of_time = true;
    }
    for (std::size_t i = 0; i < wave.size(); ++i) {
      if (grown[i]) {
        absorb(std::move(*grown[i]));
      } else {
        push(std::move(wave[i]));
      }
    }
    if (is_out_of_time && !must_stop()) throw OutOfTime();
  }

  SearchEnd cut_short() {
    SearchEnd end{counts_, std::vector(ranking_.roots().size(),
                                       Seconds{std::numeric_limits<double>::infinity()})};
    end.counts.complete = false;
    for (const Queue& queue : queues_) {
      for (const auto& [score, branch] : queue)
        end.open_bounds[branch->order[0]] =
            std::min(end.open_bounds[branch->order[0]], branch->bound);
    }
    return end;
  }

  void push(std::unique_ptr<Branch> branch) {
    Queue& queue = queues_[static_cast<std::size_t>(branch->level)];
    const Score score = branch->promise.score;
    queue.push_back({score, std::move(branch)});
    std::ranges::push_heap(queue, ComesLater());
  }

  /// The one with the best promise; null once all are empty.
  Queue* first_queue() {
    Queue* first = nullptr;
    for (Queue& queue : queues_) {
      if (!queue.empty() && (first == nullptr || ComesLater()(first->front(), queue.front())))
        first = &queue;
    }
    return first;
  }

  /// A dive takes from the finest level, so that there is soon a plan to show and to beat.
  Wave next_wave(bool dives) {
    constexpr int kDive = 8;
    const Count most = dives ? kDive : std::clamp<Count>(spent_ / 32, kSmallestWave, kLargestWave);
    Wave wave;
    for (Count weight = 0; weight < most;) {
      Queue* queue = first_queue();
      if (queue == nullptr) break;
      if (dives)
        queue = &*std::find_if(queues_.rbegin(), queues_.rend(),
                               [](const Queue& its) { return !its.empty(); });
      std::ranges::pop_heap(*queue, ComesLater());
      std::unique_ptr<Branch>& branch = queue->back().branch;
      if (plans_.is_wanted(*branch)) {
        const int its_weight = traits_of(branch->level).weight;
        weight += its_weight;
        spent_ += its_weight;
        wave.push_back(std::move(branch));
      }
      queue->pop_back();
    }
    return wave;
  }

  void absorb(Expansion expansion) {
    counts_ += expansion.counts;
    for (auto& branch : expansion.branches) push(std::move(branch));
    if (expansion.simulated)
      ranking_.enter(std::move(*expansion.simulated), expansion.step_time, expansion.order,
                     tree_.takes);
  }

  const SearchTree& tree_;
  Ranking& ranking_;
  PlanTree plans_;
  std::array<Queue, kLevels> queues_;
  SearchCounts counts_;
  Count spent_ = 0;
};

}  // namespace

const Simulator& SiblingSimulators::of(const std::shared_ptr<const Workload>& workload,
                                       const std::shared_ptr<const Cluster>& cluster) {
  std::string devices;
  for (const Pool& pool : cluster->pools) {
    const Accelerator& device = accelerator_of(pool);
    devices += device.provenance.built_in ? device.name : write_accelerator(device).dump();
    devices +=
        pool.machine.device_share == 1 ? " " : fmt::format(" {} ", pool.machine.device_share);
  }
  const std::lock_guard lock(lock_);
  auto& sibling = simulators_[{workload.get(), devices}];
  if (!sibling) sibling = std::make_unique<Simulator>(workload, cluster, coefficients_);
  return *sibling;
}

SearchEnd branch_and_bound(const SearchTree& tree, Ranking& ranking, SiblingSimulators& siblings,
                           const Host& host) {
  return Search(tree, ranking, siblings).run(host);
}

}  // namespace rehearse
