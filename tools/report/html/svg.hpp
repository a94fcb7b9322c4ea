#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/training/lowering/pass_program.hpp"

namespace rehearse {

struct Spot {
  double x;
  double y;
};

/// A picture of a fixed width. Every text is escaped, and a `tip` shows on hover.
class Svg {
 public:
  static constexpr double kWidth = 760;

  void box(Spot corner, Spot size, std::string_view fill, std::string_view tip = "");
  void line(const std::vector<Spot>& through, std::string_view stroke, double width,
            std::string_view tip = "");
  void dot(Spot at, double radius, std::string_view fill, std::string_view tip);
  /// `anchor` is `start`, `middle` or `end`. Text is centred on its line.
  void text(Spot at, std::string_view words, std::string_view anchor = "start");
  void upright_text(Spot at, std::string_view words);
  /// Swatches with names, from the left and over as many lines as they need. Returns their bottom.
  double legend(double top, const std::vector<std::pair<std::string, std::string_view>>& entries);

  [[nodiscard]] std::string figure(std::string_view heading, double height,
                                   std::string_view caption) const;

 private:
  std::string body_;
};

/// From values to places along one direction.
struct Scale {
  double low;
  double high;
  double from;
  double to;
  bool logarithmic = false;

  /// With some room around the values, from zero unless they span a factor of `log_from` or more.
  static Scale around(const std::vector<double>& values, double from, double to, double log_from);
  [[nodiscard]] double operator()(double value) const;
  /// Round values within it.
  [[nodiscard]] std::vector<double> ticks() const;
};

using TickLabel = std::function<std::string(double)>;
/// Grid lines from `top` to `bottom`, with labels and a title below.
void draw_x_axis(Svg& svg, const Scale& x, double top, double bottom, const TickLabel& label,
                 std::string_view title);
void draw_y_axis(Svg& svg, const Scale& y, double left, double right, const TickLabel& label,
                 std::string_view title);

/// A round unit in which a time reads well, and its name.
std::pair<Seconds, std::string> unit_for(Seconds longest);

/// Paul Tol's scheme, whose colours colour-blind readers can tell apart.
std::string_view colour_at(std::size_t index);
std::string_view colour_of(TimeCategory category);

/// At most `most` characters, with `..` in place of the rest.
std::string shortened(const std::string& text, std::size_t most);

}  // namespace rehearse
