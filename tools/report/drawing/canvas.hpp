#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/report/drawing/cluster_tree.hpp"

namespace rehearse {

struct Box {
  double x;
  double y;
  double width;
  double height;

  [[nodiscard]] double middle() const { return x + width / 2; }
};

/// SVG in layers, with links below parts and labels on top. Each element has a colour for a white
/// page, and a class by which the playground recolours it.
class Canvas {
 public:
  enum class Fill : std::uint8_t { frame, node, network_switch, device, slow_device };
  enum class Text : std::uint8_t { name, quiet, heading, frame };

  explicit Canvas(bool has_loads) : has_loads_(has_loads) {}

  /// With `count` above one, it is the top of a stack.
  void box(Box box, Fill fill, Count count = 1, std::string_view attributes = {});
  /// Cut short to fit `room`.
  void text(double x, double y, std::string_view text, Text style, double room);
  /// Returns the link's number, by which the playground finds its load. It may lie `on_top` of
  /// parts.
  std::size_t link(const std::string& path, const DrawnLink& link, double width,
                   bool on_top = false);
  /// The link's rate and its load, on a plate.
  void label(double x, double y, std::size_t link, bool has_plate = true);
  /// Who sends to whom, which only the playground shows.
  void flow(const std::string& path);
  void legend(double x, double y);

  [[nodiscard]] std::string svg(double width, double height) const;
  [[nodiscard]] const std::vector<DrawnLink>& links() const { return links_; }

 private:
  bool has_loads_;
  std::vector<DrawnLink> links_;
  std::string frames_;
  std::string wires_;
  std::string parts_;
  std::string labels_;
};

}  // namespace rehearse
