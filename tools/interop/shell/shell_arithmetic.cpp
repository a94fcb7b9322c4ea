#include "tools/interop/shell/shell_arithmetic.hpp"

#include <charconv>
#include <cmath>

namespace rehearse {
namespace {

/// In doubles, which are exact in the range that is allowed, and carry a failure along as NaN.
class Arithmetic {
 public:
  Arithmetic(std::string_view text, const std::function<std::string(const std::string&)>& value_of)
      : value_of_(value_of) {
    for (const char letter : text) {
      if (std::string_view(" \t${}").find(letter) == std::string_view::npos) text_ += letter;
    }
  }

  double whole() {
    const double value = sum();
    return next_ == text_.size() ? value : NAN;
  }

 private:
  bool take(char sign) {
    const bool there = next_ < text_.size() && text_[next_] == sign;
    next_ += there ? 1 : 0;
    return there;
  }

  double sum() {
    for (double value = product();;) {
      if (take('+')) {
        value += product();
      } else if (take('-')) {
        value -= product();
      } else {
        return value;
      }
    }
  }

  double product() {
    for (double value = term();;) {
      if (take('*')) {
        value *= term();
      } else if (take('/')) {
        value = std::trunc(value / term());
      } else if (take('%')) {
        value = std::fmod(value, term());
      } else {
        return value;
      }
    }
  }

  double term() {
    if (take('(')) {
      const double value = sum();
      return take(')') ? value : NAN;
    }
    std::string word;
    while (next_ < text_.size() &&
           (std::isalnum(static_cast<unsigned char>(text_[next_])) != 0 || text_[next_] == '_'))
      word += text_[next_++];
    if (!word.empty() && std::isdigit(static_cast<unsigned char>(word.front())) == 0)
      word = value_of_(word);
    Count value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc() && *end == '\0' ? static_cast<double>(value) : NAN;
  }

  std::string text_;
  std::size_t next_ = 0;
  const std::function<std::string(const std::string&)>& value_of_;
};

}  // namespace

std::optional<Count> shell_arithmetic(
    std::string_view text, const std::function<std::string(const std::string&)>& value_of) {
  constexpr std::size_t kLongest = 500;
  const double value = text.size() <= kLongest ? Arithmetic(text, value_of).whole() : NAN;
  return std::abs(value) < 1e15 ? std::optional<Count>(std::llround(value)) : std::nullopt;
}

}  // namespace rehearse
