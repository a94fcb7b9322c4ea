#include "tools/report/drawing/cluster_svg.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/hardware_phrases.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/drawing/cards.hpp"

namespace rehearse {
namespace {

using Kind = ClusterPart::Kind;

constexpr double kMargin = 20;
constexpr double kGap = 18;
constexpr double kFramePadding = 10;
constexpr double kSwitchHeight = 28;
constexpr double kRowPitch = 104;
constexpr double kLeastWidth = 640;

std::string network_sentence(const Cluster& cluster) {
  const auto& nics = cluster.pools.front().machine.nics;
  if (!cluster.fabric || !nics) return {};
  const Fabric& fabric = *cluster.fabric;
  return fmt::format(
      "{} on {}, {}:1 at the leaves{}, {} routing, {} nodes",
      fabric.kind == FabricKind::rail ? "Rails" : "A fat tree", name_of(nics->transport),
      number_text(fabric.oversubscription),
      fabric.leaves_per_pod
          ? fmt::format(" and {}:1 between pods", number_text(fabric.core_oversubscription))
          : "",
      routing_of(cluster) == FabricRouting::ecmp ? "ECMP" : "adaptive", name_of(fabric.placement));
}

class Painter {
 public:
  Painter(const Cluster& cluster, const Result* result)
      : cluster_(cluster),
        result_(result),
        canvas_(result != nullptr),
        cards_(cluster, result, canvas_) {}

  ClusterSvg paint() && {
    const ClusterPart top = tree_of(cluster_, result_ != nullptr ? result_->trace.get() : nullptr);
    std::vector<std::string> lines{network_sentence(cluster_)};
    if (result_ != nullptr)
      lines.push_back(fmt::format("{} at {}: {} a step", result_->job.workload->model.name,
                                  strategy_cell(result_->job), time_text(result_->step_time)));
    std::erase(lines, "");
    const double width = std::max(kLeastWidth, width_of(top) + 2 * kMargin);
    double y = 32;
    canvas_.text(width / 2, y, hardware_phrase(cluster_), Canvas::Text::heading, width);
    for (const std::string& line : lines)
      canvas_.text(width / 2, y += 19, line, Canvas::Text::quiet, width);
    y += 20 - kRowPitch;
    note_rows(top);
    for (auto& [kind, row] : rows_) row = y += kRowPitch + (framed_.contains(kind) ? 14 : 0);
    y += card_height_;
    bottom_ = y;
    paint(top, (width - width_of(top)) / 2, 0);
    add_flows();
    y += 14 + 2 * kFramePadding * static_cast<double>(framed_.size());
    if (result_ != nullptr) canvas_.legend(width / 2, (y += 44) - 26);
    return {canvas_.svg(width, y + 12), canvas_.links()};
  }

 private:
  static Kind row_of(const ClusterPart& part) { return std::min(part.kind, Kind::node); }

  void note_rows(const ClusterPart& part) {
    rows_[row_of(part)];
    if (!part.frame.empty()) framed_.insert(row_of(part));
    if (part.children.empty()) card_height_ = std::max(card_height_, cards_.size_of(part).height);
    for (const ClusterPart& child : part.children) note_rows(child);
  }

  [[nodiscard]] double width_of(const ClusterPart& part) const {
    if (part.children.empty()) return cards_.size_of(part).width + kGap;
    double width = part.frame.empty() ? 0 : 2 * kFramePadding + kGap / 2;
    for (const ClusterPart& child : part.children) width += width_of(child);
    return width;
  }

  /// `depth` counts the frames around it.
  Box paint(const ClusterPart& part, double left, int depth) {
    const double width = width_of(part);
    const double top = rows_[row_of(part)];
    if (part.children.empty()) {
      const Box box{left + kGap / 2, top, width - kGap, cards_.size_of(part).height};
      cards_.paint(part, box);
      (part.kind == Kind::server ? servers_ : workers_).push_back(box);
      return box;
    }
    const double padding = part.frame.empty() ? 0 : kFramePadding + kGap / 4;
    if (!part.frame.empty()) {
      const double bottom =
          bottom_ + 16 +
          1.6 * kFramePadding * static_cast<double>(std::ssize(framed_) - 1 - depth++);
      canvas_.box({left + kGap / 4, top - 26, width - kGap / 2 - (part.count > 1 ? 4 : 0),
                   bottom - top + 26},
                  Canvas::Fill::frame, std::min<Count>(part.count, 2));
      canvas_.text(left + padding, top - 8, part.frame, Canvas::Text::frame, width / 2);
    }
    const Box bar{left + padding + kGap / 2, top, width - 2 * padding - kGap, kSwitchHeight};
    canvas_.box(bar, Canvas::Fill::network_switch, part.frame.empty() ? part.count : 1);
    canvas_.text(bar.middle(), top + 19, part.name, Canvas::Text::name, bar.width + 10);
    left += padding;
    for (const ClusterPart& child : part.children) {
      join(child, paint(child, left, depth), bar);
      left += width_of(child);
    }
    return bar;
  }

  /// A switch's uplinks fan out over the tier above it, and a node's go straight up.
  void join(const ClusterPart& child, Box below, Box above) {
    const DrawnLink& link = *child.uplink;
    const auto strands = static_cast<double>(link.strands);
    std::string path;
    for (Count strand = 0; strand < link.strands; ++strand) {
      const double place = (strand + 0.5) / strands - 0.5;
      const bool fans = !child.children.empty() && link.strands > 1;
      const double from = below.middle() + (fans ? 0 : place * strands * 6);
      path +=
          fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", from, below.y,
                      fans ? above.middle() + place * above.width : from, above.y + above.height);
    }
    canvas_.label(below.middle(), child.frame.empty() ? below.y - 16 : below.y - 38,
                  canvas_.link(path, link, link.strands == 1 ? 4 : 2));
  }

  void add_flows() {
    if (result_ == nullptr || replica_count(result_->job.strategy) == 1) return;
    const auto arc = [](Box from, Box to) {
      return fmt::format("M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}", from.middle(), from.y,
                         (from.middle() + to.middle()) / 2, from.y - 110, to.middle(), to.y);
    };
    if (uses_servers(result_->job.strategy.sync)) {
      for (const Box& from : workers_) {
        for (const Box& to : servers_.empty() ? workers_ : servers_) canvas_.flow(arc(from, to));
      }
    } else if (workers_.size() > 1 && result_->job.strategy.pipeline == 1) {
      std::string ring;
      for (std::size_t next = 1; next < workers_.size(); ++next)
        ring += arc(workers_[next - 1], workers_[next]);
      canvas_.flow(ring + fmt::format("M{:.1f} {:.1f}v12H{:.1f}v-12", workers_.back().middle(),
                                      bottom_, workers_.front().middle()));
    }
  }

  const Cluster& cluster_;
  const Result* result_;
  Canvas canvas_;
  Cards cards_;
  std::map<Kind, double> rows_;
  std::set<Kind> framed_;
  double card_height_ = 0;
  double bottom_ = 0;
  std::vector<Box> workers_;
  std::vector<Box> servers_;
};

}  // namespace

ClusterSvg cluster_svg(const Cluster& cluster, const Result* result) {
  return Painter(cluster, result).paint();
}

}  // namespace rehearse
