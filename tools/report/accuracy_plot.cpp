#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/io/text/words.hpp"
#include "tools/report/accuracy_report.hpp"

namespace rehearse {
namespace {

constexpr double kSide = 520;
constexpr double kLeft = 70;
constexpr double kTop = 50;
/// Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes tell the rest.
constexpr std::array kColours{"#0072b2", "#e69f00", "#009e73", "#d55e00",
                              "#cc79a7", "#56b4e9", "#000000"};
constexpr std::array kShapes{"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3-3h6v6h-6z", "m0-4 4 7h-8z",
                             "m0-4 4 4-4 4-4-4z"};

/// The same whole decades on both axes.
struct Decades {
  double low;
  double high;

  [[nodiscard]] double along(Seconds time) const {
    return kSide * (std::log10(time.count()) - low) / (high - low);
  }
  [[nodiscard]] double x(Seconds time) const { return kLeft + along(time); }
  [[nodiscard]] double y(Seconds time) const { return kTop + kSide - along(time); }
};

std::string axes(const Decades& decades) {
  std::string svg;
  for (int power = static_cast<int>(decades.low); power <= decades.high; ++power) {
    const Seconds time{std::pow(10.0, power)};
    const std::string label = power > 0 ? number_text(time.count()) + " s" : time_text(time);
    svg += fmt::format(
        R"(<path d="M{0:.1f} {2}v{3}M{4} {1:.1f}h{3}" stroke="#e4e4e4"/><text x="{0:.1f}" y="{5}" text-anchor="middle">{6}</text>)"
        R"(<text x="{7}" y="{1:.1f}" dy="4" text-anchor="end">{6}</text>)"
        "\n",
        decades.x(time), decades.y(time), kTop, kSide, kLeft, kTop + kSide + 16, label, kLeft - 6);
  }
  const double band = kSide * std::log10(1.25) / (decades.high - decades.low);
  return svg +
         fmt::format(
             R"svg(<path d="M{0} {1}v-{2:.1f}L{3:.1f} {4}h{2:.1f}v{2:.1f}L{5:.1f} {1}z" fill="#999" opacity=".3"/>
<text x="{6}" y="{7}" text-anchor="middle">measured</text><text transform="translate(14 {8}) rotate(-90)" text-anchor="middle">predicted</text>
)svg",
             kLeft, kTop + kSide, band, kLeft + kSide - band, kTop, kLeft + band, kLeft + kSide / 2,
             kTop + kSide + 36, kTop + kSide / 2);
}

}  // namespace

std::string accuracy_plot(const AccuracyReport& report, std::string_view method) {
  std::map<std::string, std::vector<const Comparison*>> studies;
  std::vector<double> powers;
  for (const Comparison& row : report.comparisons) {
    if (!row.time_error() || (row.is_collective() && report.overall.timed > 0)) continue;
    studies[row.run->study].push_back(&row);
    powers.insert(powers.end(),
                  {std::log10(row.time.count()), std::log10(row.run->measured().time->count())});
  }
  const Decades decades{std::floor(quantile(powers, 0).value_or(0)),
                        std::floor(quantile(powers, 1).value_or(0)) + 1};
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 790 620" font-family="sans-serif" font-size="12">
<rect width="790" height="620" fill="#fff"/><text x="{0}" y="22" font-size="15">Predicted against measured time</text>
<text x="{0}" y="40">The grey band is 25% either way; {1}.</text>
{2})",
      kLeft, escaped(std::string(method)), axes(decades));
  std::size_t index = 0;
  for (const auto& [name, rows] : studies) {
    const char* shape = kShapes[index / kColours.size() % kShapes.size()];
    const double legend = kTop + 8 + 20.0 * index;
    svg += fmt::format(
        R"(<g fill="{}"><path d="M{} {}{}"/><text x="{}" y="{}" fill="#000">{}</text><g opacity=".55">)"
        "\n",
        kColours[index++ % kColours.size()], kLeft + kSide + 24, legend, shape, kLeft + kSide + 36,
        legend + 4, escaped(name));
    for (const Comparison* row : rows) {
      svg += fmt::format(R"(<path d="M{:.1f} {:.1f}{}"><title>{}: {:+.0f}%</title></path>)"
                         "\n",
                         decades.x(*row->run->measured().time), decades.y(row->time), shape,
                         escaped(row->run->measured().id), 100 * *row->time_error());
    }
    svg += "</g></g>\n";
  }
  return svg + "</svg>\n";
}

}  // namespace rehearse
