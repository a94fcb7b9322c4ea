#pragma once

#include <string>
#include <string_view>

#include "models/names.hpp"
#include "sim/units.hpp"

namespace rehearse {

/// Rounded to `digits` significant digits, with thousands separated: 12,300 or 0.0457.
std::string number_text(double value, int digits = 3);
/// Every digit: 8,030,261,248.
std::string exact_text(Count value);
/// 950, 66,000, 1.24M, 8.03B, 1.4T.
std::string count_text(double value);
/// In the unit that suits it, from microseconds to years.
std::string time_text(Seconds time, int digits = 3);
std::string money_text(Dollars amount, int digits = 3);
/// Device and host memory, in binary units.
std::string memory_text(Bytes bytes);
/// Traffic, in decimal units.
std::string size_text(Bytes bytes);
std::string rate_text(BytesPerSecond rate);
std::string flops_text(Flops amount);
std::string percent_text(double fraction);
std::string capitalised(std::string_view text);
/// Names come from users' files, and must not steer the terminal.
std::string harmless(std::string_view text);
/// For HTML and SVG, where names from users' files must stay text.
std::string escaped(std::string_view text);
/// "1 node", "2 nodes".
std::string plural(Count count, std::string_view noun);

/// The number that a text starts with, or zero. Unlike `strtod`, it ignores the caller's locale.
double leading_number(std::string_view text);

}  // namespace rehearse
