#include "tools/io/document/quantities.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <optional>

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

struct Written {
  double number;
  std::string unit;
};

/// Gives the size of a unit, or nothing when it is unknown.
using UnitReader = std::optional<double> (*)(std::string_view);

struct Dimension {
  std::string_view what;
  std::string_view examples;
  UnitReader unit;
  /// A number without a unit is in base units, from this size on.
  double least_bare;
};

constexpr double kNeverBare = std::numeric_limits<double>::infinity();

/// Drops `_`, and a comma or space that stands before exactly three digits.
std::string without_grouping(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i + 1);
    const bool after_digit = i > 0 && is_digit(text[i - 1]) && plain != "0";
    const bool groups = (text[i] == ',' || text[i] == ' ') &&
                        std::ranges::find_if_not(rest, is_digit) - rest.begin() == 3;
    if (!after_digit || (text[i] != '_' && !groups)) plain += text[i];
  }
  return plain;
}

std::optional<Written> split_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  const std::string plain = without_grouping(text);
  Written written{};
  const auto [end, error] =
      fast_float::from_chars(plain.data(), plain.data() + plain.size(), written.number);
  if (error != std::errc{} || !std::isfinite(written.number)) return std::nullopt;
  written.unit = end;
  std::erase(written.unit, ' ');
  return written;
}

std::optional<double> look_up(std::string_view unit,
                              const std::map<std::string_view, double>& sizes) {
  const auto found = sizes.find(unit);
  return found == sizes.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> count_unit(std::string_view unit) {
  static const std::map<std::string_view, double> kSizes{
      {"k", 1e3}, {"thousand", 1e3}, {"m", 1e6},  {"million", 1e6},  {"b", 1e9},
      {"g", 1e9}, {"billion", 1e9},  {"t", 1e12}, {"trillion", 1e12}};
  return look_up(normalised(unit), kSizes);
}

/// Removes a prefix such as `G` or `Gi` from the unit.
double take_prefix(std::string_view& unit) {
  const std::size_t power =
      unit.empty() ? std::string_view::npos
                   : std::string_view("KMGTPE").find(static_cast<char>(std::toupper(unit[0])));
  if (power == std::string_view::npos) return 1;
  const bool binary = unit.size() > 1 && (unit[1] == 'i' || unit[1] == 'I');
  unit.remove_prefix(binary ? 2 : 1);
  return std::pow(binary ? 1024.0 : 1000.0, static_cast<double>(power + 1));
}

bool take_per_second(std::string_view& unit) {
  for (const std::string_view ending : {"/sec", "/s", "/S", "ps"}) {
    if (!unit.ends_with(ending)) continue;
    unit.remove_suffix(ending.size());
    return true;
  }
  return false;
}

std::optional<double> size_unit(std::string_view unit) {
  const double prefix = take_prefix(unit);
  const std::string rest = normalised(unit);
  if (rest == "b" || rest == "byte" || rest == "bytes") return prefix;
  return std::nullopt;
}

std::optional<double> bandwidth_unit(std::string_view unit) {
  // People mean bits by `gbps`, but either by `gb/s` and `GBPS`.
  if (unit.size() == 4 && unit.ends_with("b/s") && unit[0] != 'k' && std::islower(unit[0]) != 0)
    return std::nullopt;
  if (!take_per_second(unit)) return std::nullopt;
  std::string_view base = unit;
  const double prefix = take_prefix(base);
  if (base == "b" || normalised(base) == "bit" || normalised(base) == "bits") return prefix / 8;
  return size_unit(unit);
}

std::optional<double> flops_unit(std::string_view unit) {
  if (const auto count = count_unit(unit)) return count;
  const double prefix = take_prefix(unit);
  const std::string rest = normalised(unit);
  return rest == "flop" || rest == "flops" ? std::optional(prefix) : std::nullopt;
}

std::optional<double> flop_rate_unit(std::string_view unit) {
  if (unit.find('/') != std::string_view::npos && !take_per_second(unit)) return std::nullopt;
  return flops_unit(unit);
}

std::optional<double> duration_unit(std::string_view unit) {
  static const std::map<std::string_view, double> kSizes{
      {"ns", 1e-9},  {"us", 1e-6},     {"µs", 1e-6},       {"μs", 1e-6},      {"ms", 1e-3},
      {"s", 1},      {"sec", 1},       {"second", 1},      {"min", 60},       {"minute", 60},
      {"h", 3600},   {"hr", 3600},     {"hour", 3600},     {"d", 86400},      {"day", 86400},
      {"w", 604800}, {"week", 604800}, {"month", 2629800}, {"year", 31557600}};
  std::string name = normalised(unit);
  if (name.size() > 2 && name.back() == 's' && !kSizes.contains(name)) name.pop_back();
  return look_up(name, kSizes);
}

std::optional<double> money_unit(std::string_view unit) {
  std::string name = normalised(unit);
  for (const std::string_view currency : {"usd", "dollars", "$"}) {
    if (name.ends_with(currency)) name.resize(name.size() - currency.size());
  }
  return name.empty() ? 1 : count_unit(name);
}

constexpr Dimension kNumber{"a number", "`0.5`, `200` or `1.4T`", count_unit, 0};
constexpr Dimension kCount{"a whole number", "`8`, `4096` or `7B`", count_unit, 0};
constexpr Dimension kSize{"a size", "`110 kB` or `80 GiB`", size_unit, 0};
constexpr Dimension kMemory{"a size", "`80 GiB` or `512 GB`", size_unit, 1e6};
constexpr Dimension kBandwidth{"a bandwidth", "`200 Gbit/s` (bits) or `25 GB/s` (bytes)",
                               bandwidth_unit, kNeverBare};
constexpr Dimension kFlops{"a number of operations", "`8.2 GFLOP` or `8.2e9`", flops_unit, 0};
constexpr Dimension kFlopRate{"a rate", "`989 TFLOP/s`", flop_rate_unit, 1e6};
constexpr Dimension kDuration{"a duration", "`5 us`, `8 ms`, `10 min`, `12 h` or `3 days`",
                              duration_unit, kNeverBare};
constexpr Dimension kMoney{"an amount of US dollars", "`20000` or `$20k`", money_unit, 0};

std::string subject(const Node& node) {
  return node.key.empty() ? "the value" : "`" + node.key + "`";
}

std::string found_in(const Node& node) {
  if (node.is_scalar()) return "`" + node.text.substr(0, 60) + "`";
  return node.is_list() ? "a list" : node.is_map() ? "a map" : "empty";
}

[[noreturn]] void refuse(const Node& node, std::string_view wanted, std::string help) {
  throw InputError(Diagnostic{
      node.at, fmt::format("{} must be {}, not {}", subject(node), wanted, found_in(node)),
      std::move(help)});
}

double read_in(const Node& node, const Dimension& dimension, double least, double most) {
  const auto help = [&] { return fmt::format("write it like {}", dimension.examples); };
  std::string_view text = node.text;
  if (&dimension == &kMoney && text.starts_with('$')) text.remove_prefix(1);
  const std::optional<Written> written = node.is_scalar() ? split_number(text) : std::nullopt;
  if (!written) refuse(node, dimension.what, help());
  if (written->unit.empty() && written->number > 0 && written->number < dimension.least_bare) {
    fail(node.at, fmt::format("{} is {} with no unit", subject(node), found_in(node)), help());
  }
  const std::optional<double> unit = written->unit.empty() ? 1 : dimension.unit(written->unit);
  if (!unit && written->unit.starts_with(','))
    refuse(node, dimension.what, "write a decimal with a point, not a comma");
  if (!unit && &dimension == &kBandwidth && written->unit.ends_with("b/s"))
    fail(node.at, fmt::format("{} may be bits or bytes", found_in(node)), help());
  if (!unit) refuse(node, dimension.what, help());
  const double value = written->number * *unit;
  if (value >= least && value <= most) return value;
  if (value <= 0) refuse(node, least > 0 ? "more than zero" : "zero or more", help());
  const bool plain = dimension.unit == count_unit;
  if (!plain) refuse(node, "of a size that hardware can have", help());
  refuse(node,
         value < least ? "at least " + number_text(least, 9) : "at most " + number_text(most, 9),
         "check the value, and what it counts");
}

std::string write_in(double value, UnitReader size_of,
                     std::initializer_list<std::string_view> units) {
  for (const std::string_view unit : units) {
    const std::string number = fmt::format("{:.9g}", value / *size_of(unit));
    const double read = leading_number(number);
    if (read >= 1 && read * *size_of(unit) == value) {
      return fmt::format("{} {}", number, unit);
    }
  }
  return fmt::format("{} {}", value, *std::rbegin(units));
}

}  // namespace

Format format_of(Measure measure, double least) {
  constexpr std::array kDimensions{&kNumber, &kCount,    &kSize,     &kMemory, &kBandwidth,
                                   &kFlops,  &kFlopRate, &kDuration, &kMoney};
  const Dimension& dimension = *kDimensions[static_cast<std::size_t>(measure)];
  return {measure == Measure::count            ? Format::Kind::whole_number
          : dimension.least_bare == kNeverBare ? Format::Kind::quantity
                                               : Format::Kind::number,
          fmt::format("{}, like {}", dimension.what, dimension.examples),
          std::max(least, dimension.least_bare)};
}

Format flag_format() {
  return {.kind = Format::Kind::flag,
          .names = {"true", "false"},
          .synonyms = {"yes", "no", "on", "off"}};
}

std::string read_text(const Node& node) {
  if (!node.is_scalar()) refuse(node, "a word", "write it as `key: value`");
  return node.text;
}

bool read_flag(const Node& node) {
  const std::string word = normalised(node.text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  refuse(node, "true or false", "write `true` or `false`");
}

double read_number(const Node& node, double least, double most) {
  return read_in(node, kNumber, least, most);
}

bool may_be_thousands(std::string_view text, char mark) {
  const std::size_t at = text.find_first_not_of("0123456789");
  return at >= 1 && at <= 3 && text.front() != '0' && text[at] == mark && text.size() == at + 4 &&
         text.find_first_not_of("0123456789", at + 1) == std::string::npos;
}

const Node& without_point_thousands(const Node& node) {
  const std::string_view text =
      std::string_view(node.text).substr(node.text.starts_with('$') ? 1 : 0);
  if (may_be_thousands(text, '.')) {
    fail(node.at,
         fmt::format("{} may be thousands or a decimal for {}", found_in(node), subject(node)),
         "write the number without a separator");
  }
  return node;
}

Count read_count(const Node& node, Count least, Count most) {
  const double value = read_in(without_point_thousands(node), kCount, static_cast<double>(least),
                               static_cast<double>(most));
  if (std::abs(value - std::round(value)) > 1e-15 * value) {
    refuse(node, kCount.what, fmt::format("write it like {}", kCount.examples));
  }
  return std::llround(value);
}

Count read_version(const Node& node) {
  const Count version = read_count(node, 1, 1'000'000);
  if (version <= kFormatVersion) return version;
  fail(node.at,
       fmt::format("this file has format version {}, and this rehearse reads {}", version,
                   kFormatVersion),
       "use a newer rehearse");
}

Count read_length(const Node& node) {
  const std::optional<Written> written = split_number(node.text);
  if (written && normalised(written->unit) == "k") {
    fail(node.at, fmt::format("{} is ambiguous for {}", found_in(node), subject(node)),
         fmt::format("write {:.0f} or {:.0f}", written->number * 1024, written->number * 1000));
  }
  return read_count(node, 1, 100'000'000);
}

Bytes read_size(const Node& node) { return Bytes{read_in(node, kSize, 0, 1e18)}; }
Bytes read_memory(const Node& node) { return Bytes{read_in(node, kMemory, 1, 1e21)}; }
Flops read_flops(const Node& node) { return Flops{read_in(node, kFlops, 0, 1e24)}; }
Seconds read_duration(const Node& node) { return Seconds{read_in(node, kDuration, 1e-12, 1e12)}; }
Seconds read_duration_or_zero(const Node& node) {
  return Seconds{read_in(node, kDuration, 0, 1e12)};
}
Dollars read_money(const Node& node) { return Dollars{read_in(node, kMoney, 0, 1e15)}; }
DollarsPerSecond read_hourly_price(const Node& node) { return per(read_money(node), kHour); }

BytesPerSecond read_bandwidth(const Node& node) {
  return BytesPerSecond{read_in(node, kBandwidth, 1, 1e24)};
}

FlopsPerSecond read_flop_rate(const Node& node) {
  return FlopsPerSecond{read_in(node, kFlopRate, 1, 1e27)};
}

std::string write_size(Bytes bytes) {
  const bool binary = std::fmod(bytes.count(), 1e6) != 0;
  return binary ? write_in(bytes.count(), size_unit, {"GiB", "MiB", "kB", "B"})
                : write_in(bytes.count(), size_unit, {"GB", "MB", "B"});
}

std::string write_bandwidth(BytesPerSecond rate, bool in_bits) {
  return write_in(rate.count(), bandwidth_unit, {in_bits ? "Gbit/s" : "GB/s", "MB/s", "B/s"});
}

std::string write_flop_rate(FlopsPerSecond rate) {
  return write_in(rate.count(), flop_rate_unit, {"TFLOP/s", "GFLOP/s", "FLOP/s"});
}

std::string write_duration(Seconds time) {
  return write_in(time.count(), duration_unit, {"days", "h", "ms", "us", "s"});
}

double write_hourly_price(DollarsPerSecond price) {
  return leading_number(fmt::format("{:.12g}", (price * kHour).count()));
}

}  // namespace rehearse
