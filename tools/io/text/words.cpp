#include "tools/io/text/words.hpp"

#include <cctype>
#include <cmath>
#include <initializer_list>

#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <fast_float/fast_float.h>
#include <fmt/format.h>

namespace rehearse {
namespace {

struct Unit {
  double size;
  /// It is used from this many on.
  double least;
  std::string_view name;
};

/// `units` go from the largest to the smallest.
std::string in_units(double value, int digits, std::initializer_list<Unit> units) {
  const Unit* unit = units.begin();
  while (unit + 1 != units.end() && std::abs(value) < unit->size * unit->least * 0.9995) ++unit;
  return number_text(value / unit->size, digits).append(unit->name);
}

}  // namespace

std::string exact_text(Count value) { return fmt::format("{}", fmt::group_digits(value)); }

std::string number_text(double value, int digits) {
  if (value != 0 && std::abs(value) < 1e-9) return fmt::format("{:.{}g}", value, digits);
  if (value < 0) return "-" + number_text(-value, digits);
  if (value == 0 || !std::isfinite(value) || value >= 1e18)
    return fmt::format("{:.{}g}", value, digits);
  const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(value)));
  const double scale = std::pow(10.0, decimals);
  const double rounded = std::round(value * scale) / scale;
  if (decimals <= 0 || rounded == std::floor(rounded)) return exact_text(std::llround(rounded));
  std::string text = fmt::format("{:.{}f}", rounded, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

std::string count_text(double value) {
  return in_units(value, 3, {{1e12, 1, "T"}, {1e9, 1, "B"}, {1e6, 1, "M"}, {1, 1, ""}});
}

std::string time_text(Seconds time, int digits) {
  return in_units(time.count(), digits,
                  {{365.25 * kDay.count(), 2, " years"},
                   {kDay.count(), 2, " days"},
                   {kHour.count(), 1.5, " h"},
                   {60, 2, " min"},
                   {1, 1, " s"},
                   {1e-3, 1, " ms"},
                   {1e-6, 1, " us"}});
}

double leading_number(std::string_view text) {
  double number = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string money_text(Dollars amount, int digits) {
  const double value = amount.count();
  if (value >= 0.1 && value < 10) return fmt::format("${:.2f}", value);
  // "$29.4" reads like a slip.
  return "$" + in_units(value, value >= 10 && value < 100 ? std::min(digits, 2) : digits,
                        {{1e9, 1, "B"}, {1e6, 1, "M"}, {1, 1, ""}});
}

std::string memory_text(Bytes bytes) {
  return in_units(
      bytes.count(), 3,
      {{1024 * kGiB.count(), 10, " TiB"}, {kGiB.count(), 0.1, " GiB"}, {kMiB.count(), 1, " MiB"}});
}

std::string size_text(Bytes bytes) {
  return in_units(
      bytes.count(), 3,
      {{1e12, 1, " TB"}, {1e9, 1, " GB"}, {1e6, 1, " MB"}, {1e3, 1, " kB"}, {1, 1, " B"}});
}

std::string rate_text(BytesPerSecond rate) { return size_text(rate * Seconds{1}) + "/s"; }

std::string flops_text(Flops amount) {
  if (amount >= Flops{1e21}) return fmt::format("{:.3g} FLOP", amount.count());
  return in_units(amount.count(), 3,
                  {{1e18, 1, " EFLOP"},
                   {1e15, 1, " PFLOP"},
                   {1e12, 1, " TFLOP"},
                   {1e9, 1, " GFLOP"},
                   {1e6, 1, " MFLOP"},
                   {1, 1, " FLOP"}});
}

std::string percent_text(double fraction) {
  return fraction > 0 && fraction < 0.005 ? "<1%" : exact_text(std::llround(100 * fraction)) + "%";
}

std::string capitalised(std::string_view text) {
  std::string result(text);
  if (!result.empty())
    result.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(result.front())));
  return result;
}

std::string harmless(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return plain;
}

std::string escaped(std::string_view text) {
  return boost::property_tree::xml_parser::encode_char_entities(harmless(text));
}

std::string plural(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", exact_text(count), noun, count == 1 ? "" : "s");
}

}  // namespace rehearse
