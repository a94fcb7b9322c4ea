#include "tools/io/scenario/value_types.hpp"

#include <cmath>

#include <fmt/format.h>

namespace rehearse {
namespace {

constexpr auto kAsItIs = [](const auto& value) { return Json(value); };

std::function<Format()> measured_in(Measure measure, double least = 0) {
  return [=] { return format_of(measure, least); };
}

}  // namespace

ValueType<std::string> text_type() {
  return plain_type([] { return Format{Format::Kind::text}; }, read_text, kAsItIs);
}

ValueType<bool> flag_type() { return plain_type(flag_format, read_flag, kAsItIs); }

ValueType<Count> count_type(Count least, Count most) {
  return plain_type(measured_in(Measure::count, least), count_in(least, most), kAsItIs);
}

ValueType<double> number_type(double least, double most) {
  return plain_type(measured_in(Measure::number, least), number_in(least, most), kAsItIs);
}

ValueType<double> share_type() {
  const auto read = [](const Node& node) {
    Node number = node;
    const bool in_percent = read_text(node).ends_with('%');
    if (in_percent) number.text.erase(number.text.find_last_not_of(" %") + 1);
    const double share = read_number(number, 0, 1e9) / (in_percent ? 100 : 1);
    if (share >= 1)
      fail(node.at, fmt::format("a share of `{}` leaves no memory to use", node.text),
           "write a share under 100%, like `10%` or `0.1`");
    return share;
  };
  return plain_type(
      [] {
        return either({format_of(Measure::number), text_type().format()});
      },
      read, number_json);
}

ValueType<Count> length_type() {
  return plain_type(measured_in(Measure::count, 1), read_length, kAsItIs);
}

ValueType<Bytes> size_type() {
  return plain_type(measured_in(Measure::size), read_size, write_size);
}

ValueType<Bytes> memory_type() {
  return plain_type(measured_in(Measure::memory), read_memory, write_size);
}

ValueType<BytesPerSecond> bandwidth_type(bool in_bits) {
  return plain_type(measured_in(Measure::bandwidth), read_bandwidth,
                    [=](BytesPerSecond rate) { return write_bandwidth(rate, in_bits); });
}

ValueType<FlopsPerSecond> flop_rate_type() {
  return plain_type(measured_in(Measure::flop_rate), read_flop_rate, write_flop_rate);
}

ValueType<Seconds> duration_type(bool allows_zero) {
  return plain_type(measured_in(Measure::duration),
                    allows_zero ? read_duration_or_zero : read_duration, write_duration);
}

ValueType<Dollars> money_type() {
  return plain_type(measured_in(Measure::money), read_money,
                    [](Dollars its) { return number_json(its.count()); });
}

ValueType<DollarsPerSecond> hourly_price_type() {
  return plain_type(measured_in(Measure::money), read_hourly_price, write_hourly_price);
}

Json number_json(double value) {
  return value == std::floor(value) && value < 1e18 ? Json(std::llround(value)) : Json(value);
}

}  // namespace rehearse
