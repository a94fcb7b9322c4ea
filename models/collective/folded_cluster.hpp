#pragma once

#include <functional>
#include <vector>

#include "models/collective/link_loads.hpp"
#include "models/collective/transfer_timing.hpp"

namespace rehearse {

/// The devices, groups and links of a plan, with those that behave alike kept once. It turns a
/// transfer into a task that draws on the folded links.
class FoldedCluster {
 public:
  using GroupId = std::int32_t;
  /// Gives devices that run different programs different colours.
  using ProgramOf = std::function<sim::Colour(Count device)>;

  struct Choice {
    Algorithm algorithm;
    sim::Task task;
    /// The time that the task takes when nothing else uses its links.
    Seconds idle_time;
    /// The same with all groups of that kind running at once, which no folding changes.
    Seconds shared_time;
    /// What a byte then takes on the busiest of this group's own links.
    Seconds shared_per_byte{};
  };

  FoldedCluster(const Network& network, Period period,
                const std::vector<ProcessGroups>& process_groups, const ProgramOf& program_of,
                const TransferOptions& options, const Coefficients& coefficients, bool fold);

  /// One device of each class.
  [[nodiscard]] const std::vector<Count>& devices() const { return devices_; }
  [[nodiscard]] std::size_t group_count() const { return groups_.size(); }
  /// `sim::kNone` if the device is in no group of this kind. `seat` is 1 for a receiver.
  [[nodiscard]] GroupId group_of(std::size_t member, std::size_t kind, int seat = 0) const {
    return seats_[(member * kind_count_ + kind) * 2 + seat];
  }

  /// A graph with the links and no tasks, to which the tasks from `choose` belong.
  [[nodiscard]] const sim::TaskGraph& empty_graph() const { return graph_; }
  /// One link of the class behind each resource of the graph.
  [[nodiscard]] const std::vector<Link>& links() const { return links_; }

  /// With `keeps_places`: every link of one period, with its class.
  [[nodiscard]] const std::vector<std::pair<Link, sim::ResourceId>>& places() const {
    return places_;
  }

  /// The link that a task would wait for longest, and its bytes for each byte of work.
  [[nodiscard]] std::pair<Link, double> busiest_link(sim::DemandId demand) const;

  /// Picks the fastest algorithm and protocol on an idle network.
  [[nodiscard]] Choice choose(GroupId group, const Transfer& transfer) const;
  /// No choice is faster than this. Unless the calls are `alike`, each may choose for itself.
  [[nodiscard]] Seconds least_time(GroupId group, const Transfer& transfer, bool alike) const;

 private:
  struct GroupClass {
    std::size_t first_method;
    std::vector<PassTiming> costs;
    std::vector<Seconds> shared_per_byte{};
  };

  void find_worst_costs(const LinkLoads& found, const sim::Folding& folding);
  void fold_groups(const LinkLoads& found, const sim::Folding& folding);

  std::size_t kind_count_;
  std::vector<Count> devices_;
  std::vector<GroupId> seats_;
  std::vector<GroupClass> groups_;
  std::vector<Method> methods_;
  /// For each method, with all groups of its kind running at once.
  std::vector<PassTiming> worst_costs_;
  std::vector<Link> links_;
  std::vector<std::pair<Link, sim::ResourceId>> places_;
  sim::TaskGraph graph_;
  TransferTiming timing_;
};

}  // namespace rehearse
