#pragma once

#include <compare>

namespace rehearse {

/// A double that mixes only with its own kind. Values are in base units: seconds, bytes, dollars.
template <class Tag>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(double count) : count_(count) {}

  [[nodiscard]] constexpr double count() const { return count_; }

  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  constexpr Quantity& operator*=(double factor) { return *this = *this * factor; }

  friend constexpr Quantity operator+(Quantity a, Quantity b) {
    return Quantity{a.count_ + b.count_};
  }
  friend constexpr Quantity operator-(Quantity a, Quantity b) {
    return Quantity{a.count_ - b.count_};
  }
  friend constexpr Quantity operator*(Quantity a, double b) { return Quantity{a.count_ * b}; }
  friend constexpr Quantity operator*(double a, Quantity b) { return b * a; }
  friend constexpr Quantity operator/(Quantity a, double b) { return Quantity{a.count_ / b}; }
  friend constexpr double operator/(Quantity a, Quantity b) { return a.count_ / b.count_; }
  friend constexpr auto operator<=>(const Quantity&, const Quantity&) = default;

 private:
  double count_ = 0;
};

template <class Tag>
struct PerSecond;

using Seconds = Quantity<struct SecondsTag>;
using Bytes = Quantity<struct BytesTag>;
using Flops = Quantity<struct FlopsTag>;
using Dollars = Quantity<struct DollarsTag>;
using BytesPerSecond = Quantity<PerSecond<BytesTag>>;
using FlopsPerSecond = Quantity<PerSecond<FlopsTag>>;
using DollarsPerSecond = Quantity<PerSecond<DollarsTag>>;

template <class Tag>
constexpr Seconds operator/(Quantity<Tag> amount, Quantity<PerSecond<Tag>> rate) {
  return Seconds{amount.count() / rate.count()};
}

template <class Tag>
constexpr Quantity<Tag> operator*(Quantity<PerSecond<Tag>> rate, Seconds time) {
  return Quantity<Tag>{rate.count() * time.count()};
}

template <class Tag>
constexpr Quantity<PerSecond<Tag>> per(Quantity<Tag> amount, Seconds time) {
  return Quantity<PerSecond<Tag>>{amount.count() / time.count()};
}

inline constexpr Bytes kMiB{1024.0 * 1024.0};
inline constexpr Bytes kGiB = 1024.0 * kMiB;
inline constexpr Seconds kMicrosecond{1e-6};
inline constexpr Seconds kHour{3600};
inline constexpr Seconds kDay = 24 * kHour;
inline constexpr BytesPerSecond kGigabytePerSecond{1e9};
inline constexpr BytesPerSecond kGigabitPerSecond{1e9 / 8};

}  // namespace rehearse
