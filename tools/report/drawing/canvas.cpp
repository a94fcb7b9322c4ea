#include "tools/report/drawing/canvas.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// Those of the playground's light theme. Their lightness falls with the load.
constexpr std::array kLoadColours{"#f5d27a", "#f5a54a", "#e96f35", "#c23a32", "#7c1640"};
constexpr const char* kUnusedColour = "#b6bdca";
constexpr double kIdleLoad = 0.05;
/// Of a letter, over the size of its font.
constexpr double kLetterWidth = 0.56;
constexpr double kLabelSize = 12;

/// The attributes of a line with this load.
std::string stroke_of(double load, bool has_loads = true) {
  if (!has_loads) return fmt::format(R"(class="link" stroke="{}")", kUnusedColour);
  if (load < kIdleLoad)
    return fmt::format(R"(class="link idle" stroke="{}" stroke-dasharray="3 4")", kUnusedColour);
  const auto band =
      std::min(kLoadColours.size() - 1, static_cast<std::size_t>(load * kLoadColours.size()));
  return fmt::format(R"(class="link load-{}" stroke="{}")", band, kLoadColours[band]);
}

std::string load_text(double load) {
  return load > 0 && load < 0.01 ? "&lt;1%" : fmt::format("{:.0f}%", 100 * load);
}

/// It cuts between the letters of UTF-8.
std::string shortened(std::string_view text, std::size_t letters) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80U && ++count > letters)
      return std::string(text.substr(0, at)) + "...";
  }
  return std::string(text);
}

}  // namespace

void Canvas::box(Box box, Fill fill, Count count, std::string_view attributes) {
  constexpr std::array kStyles{
      R"(rx="12" class="frame" fill="none" stroke="#b6bdca" stroke-dasharray="5 4")",
      R"(rx="9" class="node" fill="#f4f5f8" stroke="#b6bdca")",
      R"(rx="7" class="switch" fill="#eaeefc" stroke="#8fa1e0")",
      R"(rx="2" class="device" fill="#6b7385")",
      R"(rx="2" class="device slow" fill="#6b7385" stroke="#b3261e" stroke-width="3")"};
  for (Count behind = std::min<Count>(count, 3) - 1; behind >= 0; --behind)
    (fill == Fill::frame ? frames_ : parts_) +=
        fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}{}/>)"
                    "\n",
                    box.x + 4.0 * behind, box.y + 4.0 * behind, box.width, box.height,
                    kStyles[static_cast<std::size_t>(fill)], attributes);
}

void Canvas::text(double x, double y, std::string_view text, Text style, double room) {
  constexpr std::array kStyles{R"(font-size="13" font-weight="600")",
                               R"(font-size="12" class="quiet" fill="#596173")",
                               R"(font-size="17" font-weight="700")",
                               R"(font-size="13" font-weight="600" text-anchor="start")"};
  const double size = style == Text::heading ? 19 : kLabelSize;  // Bold letters are wider.
  labels_ +=
      fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)"
                  "\n",
                  x, y, kStyles[static_cast<std::size_t>(style)],
                  escaped(shortened(text, static_cast<std::size_t>(room / size / kLetterWidth))));
}

std::size_t Canvas::link(const std::string& path, const DrawnLink& link, double width,
                         bool on_top) {
  (on_top ? parts_ : wires_) +=
      fmt::format(R"(<path d="{}" fill="none" {} stroke-width="{}" data-link="{}"/>)"
                  "\n",
                  path, stroke_of(link.mean(), has_loads_), width, links_.size());
  links_.push_back(link);
  return links_.size() - 1;
}

void Canvas::label(double x, double y, std::size_t link, bool has_plate) {
  const DrawnLink& its = links_[link];
  const double width = (its.rate.size() + (has_loads_ ? 6.0 : 0)) * kLabelSize * kLetterWidth + 8;
  if (its.rate.empty() && !has_loads_) return;
  if (has_plate)
    labels_ += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="19" rx="9" class="paper" fill="#fff"/>)",
        x - width / 2, y - 14, width);
  labels_ += fmt::format(
      R"(<text x="{:.1f}" y="{:.1f}" font-size="12">{}{}</text>)"
      "\n",
      x, y, escaped(its.rate),
      has_loads_ ? fmt::format(R"({}<tspan font-weight="700" data-load="{}">{}</tspan>)",
                               its.rate.empty() ? "" : ": ", link, load_text(its.mean()))
                 : "");
}

void Canvas::flow(const std::string& path) {
  parts_ += fmt::format(R"(<path d="{}" class="flow" fill="none"/>)", path);
}

void Canvas::legend(double x, double y) {
  constexpr double kPitch = 80;
  labels_ += R"(<g class="load-title">)";
  text(x, y, "The mean load over a step, of the busiest link of its kind", Text::quiet, 6 * kPitch);
  labels_ += "</g>";
  for (int band = 0; band <= std::ssize(kLoadColours); ++band) {
    const double left = x + (band - 3) * kPitch;
    labels_ += fmt::format(
        R"(<path d="M{:.1f} {:.1f}h18" {} stroke-width="5"/><text x="{:.1f}" y="{:.1f}" font-size="12" text-anchor="start">{}</text>)",
        left, y + 16, stroke_of(0.2 * band - 0.1), left + 22, y + 20,
        band == 0 ? "to 5%" : fmt::format("to {}%", 20 * band));
  }
}

std::string Canvas::svg(double width, double height) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" role="img" aria-label="The cluster" )"
      R"(font-family="Helvetica, Arial, sans-serif" text-anchor="middle" fill="#1a1f2b">
<desc>Drawn by rehearse.</desc>
<rect width="100%" height="100%" class="paper" fill="#fff"/>
{2}{3}{4}{5}</svg>
)",
      width, height, frames_, wires_, parts_, labels_);
}

}  // namespace rehearse
