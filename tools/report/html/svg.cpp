#include "tools/report/html/svg.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/report/page.hpp"

namespace rehearse {
namespace {

std::string with_tip(std::string_view element, const std::string& attributes,
                     std::string_view tip) {
  if (tip.empty()) return fmt::format("<{} {}/>\n", element, attributes);
  return fmt::format("<{0} {1}><title>{2}</title></{0}>\n", element, attributes, escaped(tip));
}

}  // namespace

void Svg::box(Spot corner, Spot size, std::string_view fill, std::string_view tip) {
  body_ += with_tip("rect",
                    fmt::format(R"(x="{:.2f}" y="{:.1f}" width="{:.2f}" height="{:.1f}" fill="{}")",
                                corner.x, corner.y, size.x, size.y, fill),
                    tip);
}

void Svg::line(const std::vector<Spot>& through, std::string_view stroke, double width,
               std::string_view tip) {
  std::string points;
  for (const Spot& spot : through) points += fmt::format("{:.1f},{:.1f} ", spot.x, spot.y);
  body_ += with_tip("polyline",
                    fmt::format(R"(points="{}" fill="none" stroke="{}" stroke-width="{}")", points,
                                stroke, width),
                    tip);
}

void Svg::dot(Spot at, double radius, std::string_view fill, std::string_view tip) {
  body_ += with_tip("circle",
                    fmt::format(R"(cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}" stroke="#fff")", at.x,
                                at.y, radius, fill),
                    tip);
}

void Svg::text(Spot at, std::string_view words, std::string_view anchor) {
  body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", at.x, at.y + 4,
                       anchor, escaped(words));
}

void Svg::upright_text(Spot at, std::string_view words) {
  body_ += fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}) rotate(-90)" text-anchor="middle">{}</text>)svg",
      at.x, at.y, escaped(words));
}

double Svg::legend(double top,
                   const std::vector<std::pair<std::string, std::string_view>>& entries) {
  Spot at{0, top};
  for (const auto& [name, colour] : entries) {
    const double width = 30 + 7.0 * name.size();
    if (at.x > 0 && at.x + width > kWidth) at = {0, at.y + 20};
    box({at.x, at.y}, {12, 12}, colour);
    text({at.x + 17, at.y + 6}, name);
    at.x += width;
  }
  return at.y + 18;
}

std::string Svg::figure(std::string_view heading, double height, std::string_view caption) const {
  return fmt::format(
      R"(<figure><h2>{0}</h2><div class="wide"><svg viewBox="0 0 {1} {2:.0f}" role="img" aria-label="{0}">{3}</svg></div><figcaption>{4}</figcaption></figure>)"
      "\n",
      escaped(heading), kWidth, height, body_, escaped(caption));
}

Scale Scale::around(const std::vector<double>& values, double from, double to, double log_from) {
  const auto [least, most] = std::ranges::minmax(values);
  if (least > 0 && most >= log_from * least) return {least / 1.2, most * 1.2, from, to, true};
  return {std::min(0.0, least), most > 0 ? most * 1.08 : 1, from, to};
}

double Scale::operator()(double value) const {
  const double share =
      logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  return from + share * (to - from);
}

std::vector<double> Scale::ticks() const {
  std::vector<double> values;
  if (logarithmic) {
    const bool wide = high / low > 300;
    for (auto power = static_cast<int>(std::floor(std::log10(low))); power <= std::log10(high);
         ++power) {
      for (const double digit : {1, 2, 5}) {
        const double value = digit * std::pow(10.0, power);
        if (value >= low && value <= high && (digit == 1 || !wide)) values.push_back(value);
      }
    }
    return values;
  }
  double step = std::pow(10.0, std::floor(std::log10((high - low) / 7)));
  for (const double factor : {2.0, 2.5, 2.0}) step *= (high - low) / step > 7 ? factor : 1;
  for (auto count = std::llround(std::ceil(low / step)); count * step <= high; ++count)
    values.push_back(count * step);
  return values;
}

void draw_x_axis(Svg& svg, const Scale& x, double top, double bottom, const TickLabel& label,
                 std::string_view title) {
  for (const double value : x.ticks()) {
    svg.line({{x(value), top}, {x(value), bottom + 4}}, "#ddd", 1);
    svg.text({x(value), bottom + 13}, label(value), "middle");
  }
  svg.text({(x.from + x.to) / 2, bottom + 32}, title, "middle");
}

void draw_y_axis(Svg& svg, const Scale& y, double left, double right, const TickLabel& label,
                 std::string_view title) {
  for (const double value : y.ticks()) {
    svg.line({{left - 4, y(value)}, {right, y(value)}}, "#ddd", 1);
    svg.text({left - 8, y(value)}, label(value), "end");
  }
  svg.upright_text({12, (y.from + y.to) / 2}, title);
}

std::pair<Seconds, std::string> unit_for(Seconds longest) {
  if (longest > 4 * kDay) return {kDay, "days"};
  if (longest > 2 * kHour) return {kHour, "hours"};
  if (longest > Seconds{300}) return {Seconds{60}, "minutes"};
  if (longest > Seconds{2}) return {Seconds{1}, "seconds"};
  return {Seconds{1e-3}, "milliseconds"};
}

std::string_view colour_at(std::size_t index) {
  constexpr std::array kColours{"#332288", "#88ccee", "#44aa99", "#cc6677", "#ddcc77", "#117733",
                                "#882255", "#999933", "#aa4499", "#6699cc", "#661100", "#888888"};
  return kColours[index % kColours.size()];
}

std::string_view colour_of(TimeCategory category) {
  constexpr Table<TimeCategory, std::string_view> kColours{
      {"#332288", "#6699cc", "#117733", "#ddcc77", "#cc6677", "#44aa99", "#999933", "#aa4499",
       "#882255", "#cccccc", "#777777", "#661100", "#000000"}};
  return kColours[category];
}

std::string shortened(const std::string& text, std::size_t most) {
  if (text.size() <= most) return text;
  std::size_t end = most - 2;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return text.substr(0, end) + "..";
}

}  // namespace rehearse
