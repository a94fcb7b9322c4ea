#include <algorithm>
#include <cmath>
#include <set>

#include <boost/algorithm/string/trim.hpp>
#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include "tools/io/scenario/short_keys.hpp"
#include "tools/io/what_if/variants.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMostValues = 256;

/// A value such as `25 Gbit/s`, in its two parts.
struct Amount {
  double number = 0;
  std::string unit;
};

std::optional<Amount> amount_in(std::string_view text) {
  Amount amount;
  const auto [end, error] =
      fast_float::from_chars(text.data(), text.data() + text.size(), amount.number);
  if (error != std::errc() || !std::isfinite(amount.number)) return std::nullopt;
  amount.unit = text.substr(end - text.data());
  return amount;
}

/// At the commas that no bracket holds.
std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  for (const char letter : text) {
    depth += static_cast<int>(letter == '[' || letter == '{') -
             static_cast<int>(letter == ']' || letter == '}');
    if (letter == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  for (std::string& value : values) boost::trim(value);
  return values;
}

/// Nothing where the text is no range, such as a path.
std::optional<std::vector<std::string>> range_values(const std::string& text, const Location& at) {
  const std::size_t dots = text.find("..");
  const auto from = amount_in(std::string_view(text).substr(0, dots));
  if (dots == std::string::npos || !from) return std::nullopt;
  const std::size_t colon = std::min(text.find(':', dots), text.size());
  const auto to = amount_in(boost::trim_copy(text.substr(dots + 2, colon - dots - 2)));
  const std::string step_text = boost::trim_copy(text.substr(std::min(colon + 1, text.size())));
  const bool few = to && to->number - from->number <= 16 && to->number - from->number >= 1;
  const bool multiplies = step_text.starts_with('x') || (step_text.empty() && !few);
  const auto step = step_text.empty() ? Amount{multiplies ? 2.0 : 1.0, {}}
                                      : amount_in(step_text.substr(multiplies ? 1 : 0));
  const auto next = [&](double value) {
    return multiplies ? value * step->number : value + step->number;
  };
  if (!to || !step || to->number <= from->number || next(from->number) <= from->number ||
      (!boost::trim_copy(from->unit).empty() &&
       boost::trim_copy(from->unit) != boost::trim_copy(to->unit))) {
    fail(at, fmt::format("`{}` is not a rising range", text),
         "write it like `1..8`, `10..50:10` or `25..400 Gbit/s:x2`");
  }
  std::vector<std::string> values;
  for (double value = from->number; value < to->number * (1 - 1e-9) && values.size() <= kMostValues;
       value = next(value))
    values.push_back(fmt::format("{:.12g}{}", value, to->unit));
  values.push_back(fmt::format("{:.12g}{}", to->number, to->unit));
  return values;
}

}  // namespace

Variation read_variation(const std::string& text) {
  const Location at{std::make_shared<const Source>(Source{"--vary", text}), 0, text.size()};
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    fail(at, fmt::format("`{}` is not KEY=A,B,C", text), "write it like `cluster.nodes=1,2,4`");
  Variation variation{full_key(text.substr(0, equals)), {}, {}, {}};
  for (const std::string& value : split_values(std::string_view(text).substr(equals + 1))) {
    if (value.empty()) fail(at, "a value of `--vary` is empty", "remove the stray comma");
    if (value.size() == 3 && value.front() == '0' &&
        value.find_first_not_of("0123456789") == std::string::npos)
      fail(at, fmt::format("`{}` looks like the thousands of the value before it", value),
           "write numbers without commas");
    std::ranges::move(range_values(value, at).value_or(std::vector{value}),
                      std::back_inserter(variation.values));
  }
  if (std::set(variation.values.begin(), variation.values.end()).size() != variation.values.size())
    fail(at, "a value of `--vary` is given twice", "remove one of the two");

  variation.unit = amount_in(variation.values.front()).value_or(Amount{}).unit;
  for (const std::string& value : variation.values) {
    const auto amount = amount_in(value);
    if (amount && amount->unit == variation.unit) variation.numbers.push_back(amount->number);
  }
  if (variation.numbers.size() != variation.values.size()) variation.numbers.clear();
  variation.unit = boost::trim_copy(variation.unit);
  return variation;
}

}  // namespace rehearse
