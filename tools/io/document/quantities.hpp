#pragma once

#include <string>

#include "models/names.hpp"
#include "sim/units.hpp"
#include "tools/io/document/document.hpp"
#include "tools/io/document/format.hpp"

namespace rehearse {

enum class Measure : std::uint8_t {
  number,
  count,
  size,
  memory,
  bandwidth,
  flops,
  flop_rate,
  duration,
  money
};
Format format_of(Measure measure, double least = 0);
Format flag_format();

/// Each reader throws `InputError`, naming the node's key, for a value of another form or out of
/// range. Unless a name says otherwise, zero is out of range.

std::string read_text(const Node& node);
bool read_flag(const Node& node);

/// A number such as `0.5`, `1e6`, `1_000` or `1.4T`.
double read_number(const Node& node, double least, double most);
Count read_count(const Node& node, Count least, Count most);

/// `9,800` or `9.800`, for that `mark`.
bool may_be_thousands(std::string_view text, char mark);

/// Refuses `20.000`, for a value that has thousands more often than three decimals.
const Node& without_point_thousands(const Node& node);

/// Readers with their range bound, to hand to `Fields`.
inline auto number_in(double least, double most) {
  return [=](const Node& node) { return read_number(node, least, most); };
}
inline auto count_in(Count least, Count most) {
  return [=](const Node& node) { return read_count(node, least, most); };
}

/// That of scenarios, catalogs and profiles. A later one is refused.
inline constexpr Count kFormatVersion = 1;
Count read_version(const Node& node);

/// A length in tokens, where `8k` would be ambiguous.
Count read_length(const Node& node);

/// A bare number is bytes; zero is allowed.
Bytes read_size(const Node& node);
/// Needs its unit, since a bare `80` is surely not bytes.
Bytes read_memory(const Node& node);
BytesPerSecond read_bandwidth(const Node& node);
/// Zero is allowed.
Flops read_flops(const Node& node);
FlopsPerSecond read_flop_rate(const Node& node);
Seconds read_duration(const Node& node);
Seconds read_duration_or_zero(const Node& node);
/// Zero is allowed.
Dollars read_money(const Node& node);
DollarsPerSecond read_hourly_price(const Node& node);

/// Text that reads back as exactly the same value.
std::string write_size(Bytes bytes);
std::string write_bandwidth(BytesPerSecond rate, bool in_bits);
std::string write_flop_rate(FlopsPerSecond rate);
std::string write_duration(Seconds time);
double write_hourly_price(DollarsPerSecond price);

}  // namespace rehearse
