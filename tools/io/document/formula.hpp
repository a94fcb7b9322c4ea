#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tools/io/document/document.hpp"

namespace rehearse {

/// Evaluates the formulas of a data file, which docs/models.md describes. Every value is a number:
/// a flag is 0 or 1, a text has a number of its own, and so has `null`.
class Formulas {
 public:
  static constexpr double kNull = -1e14;

  /// A name in a formula, with what is asked of it.
  struct Term {
    enum class Form : std::uint8_t { value, item, has_index, starts_with, ends_with };
    Form form;
    std::string name;
    std::string part{};
  };
  /// Its value for one index `i`.
  using Lookup = std::function<double(const Term& term, std::size_t index)>;

  Formulas();
  Formulas(const Formulas&) = delete;
  Formulas& operator=(const Formulas&) = delete;
  ~Formulas();

  /// The formula's value for each `i` below `count`. `lookup` may evaluate others.
  std::vector<double> evaluate(const Node& formula, std::size_t count, const Lookup& lookup);

  double number_of(const std::string& text);
  [[nodiscard]] std::string text_of(double value) const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::vector<std::string> texts_;
};

}  // namespace rehearse
