#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace rehearse {

/// Sizes and counts: devices, layers, samples, widths.
using Count = std::int64_t;

constexpr Count ceil_div(Count amount, Count parts) { return (amount + parts - 1) / parts; }

/// In ascending order.
inline std::vector<Count> divisors_of(Count number) {
  std::vector<Count> divisors;
  for (Count small = 1; small * small <= number; ++small) {
    if (number % small != 0) continue;
    divisors.push_back(small);
    if (small * small != number) divisors.push_back(number / small);
  }
  std::ranges::sort(divisors);
  return divisors;
}

/// An enum that users spell out has a `names_of` overload, which lists its names in value order.
template <class... Text>
constexpr auto spelled(Text... names) {
  return std::array<std::string_view, sizeof...(Text)>{names...};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

template <class Enum>
inline constexpr std::size_t kCountOf = names_of(Enum{}).size();

template <class Enum>
constexpr std::array<Enum, kCountOf<Enum>> all_of() {
  std::array<Enum, kCountOf<Enum>> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

/// One `Value` for each value of an enum.
template <class Enum, class Value>
struct Table {
  std::array<Value, kCountOf<Enum>> values{};

  auto operator<=>(const Table&) const = default;
  constexpr Value& operator[](Enum key) { return values[static_cast<std::size_t>(key)]; }
  constexpr const Value& operator[](Enum key) const {
    return values[static_cast<std::size_t>(key)];
  }
};

}  // namespace rehearse
