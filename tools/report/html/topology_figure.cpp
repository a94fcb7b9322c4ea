#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/html/figures.hpp"
#include "tools/report/html/svg.hpp"

namespace rehearse {
namespace {

constexpr Count kMostDomains = 4;
constexpr Count kMostDevicesDrawn = 8;
constexpr std::string_view kFrame = "#f3f3f3";
constexpr std::string_view kSwitch = "#d5d5d5";
/// Viridis from light to dark, which reads in grey too.
constexpr std::array<std::string_view, 5> kLoadColours{"#dce319", "#5ec962", "#21918c", "#3b528b",
                                                       "#440154"};

class TopologyDrawing {
 public:
  TopologyDrawing(const Job& job, const StepTrace& trace)
      : job_(job),
        cluster_(*job.cluster),
        trace_(trace),
        size_(cluster_.torus ? product_of(cluster_.torus->shape) : 0),
        count_(cluster_.torus ? cluster_.torus->slices : node_count(cluster_)) {}

  std::string figure(const std::string& of) && {
    const bool has_servers = cluster_.servers && !cluster_.servers->colocated;
    const bool has_network = count_ > 1 || has_servers;
    const double top = (has_servers ? 64 : 0) + (has_network ? 96 : 0);
    if (has_servers) draw_servers();
    if (has_network) draw_network(top - 96);
    const std::vector<Count> shown = domains_shown();
    const double pitch = Svg::kWidth / shown.size();
    for (std::size_t index = 0; index < shown.size(); ++index)
      draw_domain(shown[index], {pitch * (index + 0.5), top}, has_network);
    std::vector<std::pair<std::string, std::string_view>> legend{{"unused", "#bbb"}};
    for (std::size_t band = 0; band < kLoadColours.size(); ++band)
      legend.emplace_back(fmt::format("{} to {}%", 20 * band, 20 * band + 20), kLoadColours[band]);
    const double height = svg_.legend(top + 168, legend);
    return svg_.figure(
        "The cluster, with links coloured by load" + of, height,
        fmt::format(
            "{}{}. Each line shows the busiest link of its kind there, over the whole step.",
            hardware_phrase(cluster_),
            count_ > kMostDomains
                ? fmt::format("; {} of {} are drawn", shown.size(), exact_text(count_))
                : ""));
  }

 private:
  [[nodiscard]] Count first_device(Count domain) const {
    if (domain >= count_) return device_count(cluster_);
    return cluster_.torus ? domain * size_ : first_device_of(cluster_, domain);
  }

  /// Those with faults first, and then ones that are evenly spread.
  [[nodiscard]] std::vector<Count> domains_shown() const {
    std::set<Count> shown;
    for (const Fault& fault : cluster_.faults) {
      if (!cluster_.torus && std::ssize(shown) < kMostDomains - 1) shown.insert(fault.node);
    }
    for (Count index = 0; index < kMostDomains && std::ssize(shown) < kMostDomains; ++index)
      shown.insert(index * (count_ - 1) / (kMostDomains - 1));
    return {shown.begin(), shown.end()};
  }

  /// The busiest among some devices. Those that were folded away are like the last ones before
  /// them.
  [[nodiscard]] const StepTrace::LinkLoad* busiest(LinkKind kind, Count begin, Count end) const {
    const auto rank = [&](const StepTrace::LinkLoad& its) {
      return std::pair{
          std::min(its.link.first_device + its.link.devices - 1, begin) / (end - begin), its.mean};
    };
    const StepTrace::LinkLoad* found = nullptr;
    for (const StepTrace::LinkLoad& its : trace_.links) {
      if (its.link.kind == kind && its.link.first_device < end &&
          (found == nullptr || rank(its) > rank(*found)))
        found = &its;
    }
    return found;
  }

  /// Returns the load in words.
  std::string draw_link(const std::vector<Spot>& through, const StepTrace::LinkLoad* load,
                        double width) {
    if (load == nullptr || load->mean == 0) {
      svg_.line(through, "#bbb", width, "unused");
      return "unused";
    }
    std::string words = fmt::format("{} {}", name_of(load->link.kind), percent_text(load->mean));
    svg_.line(through,
              kLoadColours[std::min<std::size_t>(load->mean * kLoadColours.size(),
                                                 kLoadColours.size() - 1)],
              width, fmt::format("{} of {}", words, rate_text(load->link.capacity)));
    return words;
  }

  void draw_switch(Spot middle, double width, const std::string& name) {
    svg_.box({middle.x - width / 2, middle.y - 11}, {width, 22}, kSwitch);
    svg_.text(middle, name, "middle");
  }

  void draw_servers() {
    const Count all = device_count(cluster_);
    const double middle = Svg::kWidth / 2;
    svg_.text({middle + 10, 43},
              draw_link({{middle, 22}, {middle, 66}}, busiest(LinkKind::server_nic, 0, all), 6));
    draw_switch({middle, 12}, 240,
                plural(cluster_.servers->nodes,
                       job_.strategy.sync == Sync::reduction_server ? "reducer" : "server"));
  }

  void draw_network(double top) {
    const double middle = Svg::kWidth / 2;
    const bool has_tiers = cluster_.fabric || cluster_.network;
    if (has_tiers) {
      const auto* load =
          busiest(cluster_.network ? LinkKind::cable : LinkKind::uplink, 0, device_count(cluster_));
      svg_.text({middle + 10, top + 32},
                draw_link({{middle, top + 20}, {middle, top + 44}}, load, 6));
      draw_switch({middle, top + 12}, 240,
                  cluster_.network ? "the drawn network" : "spine switches");
    }
    network_edge_ = top + (has_tiers ? 62 : 22);
    draw_switch({middle, network_edge_ - 10}, Svg::kWidth - 80,
                has_tiers ? "first switches" : "a network that does not block");
  }

  void draw_domain(Count domain, Spot top, bool has_network) {
    const Count begin = first_device(domain);
    const Count end = first_device(domain + 1);
    if (has_network) {
      const std::string load =
          draw_link({{top.x, network_edge_}, top}, busiest(LinkKind::nic, begin, end), 6);
      svg_.text({top.x + 10, top.y - 16}, load);
    }
    svg_.box({top.x - 88, top.y}, {176, 156}, kFrame);
    const auto* inside =
        busiest(cluster_.torus ? LinkKind::torus : LinkKind::interconnect, begin, end);
    const std::string load =
        cluster_.torus ? draw_torus(top, inside) : draw_node(top, begin, end, inside);
    svg_.text({top.x, top.y + 124}, end - begin > 1 ? load : "", "middle");
    svg_.text({top.x, top.y + 142},
              fmt::format("{} {}: {}", cluster_.torus ? "slice" : "node", domain,
                          cluster_.torus ? fmt::format("{}", fmt::join(cluster_.torus->shape, "x"))
                                         : plural(end - begin, "device")),
              "middle");
  }

  std::string draw_node(Spot top, Count begin, Count end, const StepTrace::LinkLoad* inside) {
    const Pool& pool = cluster_.pools[slot_of(cluster_, begin).pool];
    const Count drawn = std::min(end - begin, kMostDevicesDrawn);
    std::string load;
    for (Count index = 0; index < drawn; ++index) {
      const Spot spot{top.x + 20 * (index - (drawn - 1) / 2.0), top.y + 94};
      if (drawn > 1) load = draw_link({{spot.x, top.y + 36}, spot}, inside, 4);
      const double speed = compute_factor(cluster_, begin + index);
      svg_.box({spot.x - 8, spot.y - 6}, {16, 20}, speed < 1 ? "#cc6677" : "#555",
               fmt::format("device {}: {} at {} of its speed", begin + index,
                           accelerator_of(pool).name, percent_text(speed)));
    }
    if (drawn > 1)
      draw_switch({top.x, top.y + 26}, 160, std::string(name_of(pool.machine.interconnect.kind)));
    return load;
  }

  /// A corner of the mesh.
  std::string draw_torus(Spot top, const StepTrace::LinkLoad* inside) {
    const Count columns = std::min<Count>(cluster_.torus->shape.front(), 4);
    const Count rows = std::min<Count>(size_ / cluster_.torus->shape.front(), 4);
    const auto spot = [&](Count column, Count row) {
      return Spot{top.x + 36 * (column - (columns - 1) / 2.0), top.y + 16 + 28.0 * row};
    };
    std::string load;
    for (Count row = 0; row < rows; ++row)
      load = draw_link({spot(0, row), spot(columns - 1, row)}, inside, 4);
    for (Count column = 0; column < columns; ++column) {
      draw_link({spot(column, 0), spot(column, rows - 1)}, inside, 4);
      for (Count row = 0; row < rows; ++row)
        svg_.dot(spot(column, row), 7, "#555", accelerator_of(cluster_).name);
    }
    return load;
  }

  const Job& job_;
  const Cluster& cluster_;
  const StepTrace& trace_;
  /// The chips of a slice, and the number of slices or nodes.
  Count size_;
  Count count_;
  double network_edge_ = 0;
  Svg svg_;
};

}  // namespace

std::string topology_figure(const Job& job, const StepTrace& trace, const std::string& of) {
  return device_count(*job.cluster) == 1 && !job.cluster->servers
             ? ""
             : TopologyDrawing(job, trace).figure(of);
}

}  // namespace rehearse
