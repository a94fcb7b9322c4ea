#include "tools/io/document/formula.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <stdexcept>

#include <fmt/format.h>
#include <muParser.h>

namespace rehearse {
namespace {

/// Texts are numbered downwards from here, where no size lies.
constexpr double kFirstText = -1e15;
constexpr std::size_t kLongestFormula = 1000;

}  // namespace

struct Formulas::Parser : mu::Parser {
  Parser() {
    DefineConst("true", 1);
    DefineConst("false", 0);
    DefineConst("null", kNull);
    DefineInfixOprt("!", [](double value) { return value == 0 ? 1.0 : 0.0; });
    DefineOprt(
        "%",
        [](double a, double b) { return b != 0 ? std::fmod(a, b) : throw std::domain_error(""); },
        mu::prMUL_DIV);
    DefineOprt(
        "or", [](double a, double b) { return a != 0 ? a : b; }, mu::prLOR);
    DefineFun(
        "floor", +[](double value) { return std::floor(value); });
    DefineFun(
        "power_of_two", +[](double value) { return std::exp2(std::floor(std::log2(value))); });
  }

  [[nodiscard]] bool knows(const std::string& word) const {
    return word == "i" || word == "or" || GetConst().contains(word) || GetFunDef().contains(word);
  }
};

Formulas::Formulas() : parser_(std::make_unique<Parser>()) {}
Formulas::~Formulas() = default;

std::vector<double> Formulas::evaluate(const Node& formula, std::size_t count,
                                       const Lookup& lookup) {
  if (!formula.is_scalar() || formula.text.size() > kLongestFormula)
    fail(formula.at,
         fmt::format("`{}` must be a formula of at most {} characters", formula.key,
                     kLongestFormula),
         "docs/models.md shows how to write one");
  // muParser takes numbers alone, so each text and each term becomes a variable.
  static const std::regex kTerm(
      R"('([^']*)'|\bi in ([\w.]+)|\b([A-Za-z_][\w.]*)(?:(\[i\])| (starts|ends) with '([^']*)')?)");
  std::string plain;
  std::vector<std::vector<double>> columns;
  auto rest = formula.text.begin();
  for (std::sregex_iterator match(rest, formula.text.end(), kTerm), end; match != end; ++match) {
    const std::smatch& its = *match;
    if (its[3].matched && parser_->knows(its[3])) continue;
    plain += std::string(rest, its[0].first) + fmt::format("v{}", columns.size());
    rest = its[0].second;
    const Term term{its[2].matched       ? Term::Form::has_index
                    : its[4].matched     ? Term::Form::item
                    : its[5] == "starts" ? Term::Form::starts_with
                    : its[5].matched     ? Term::Form::ends_with
                                         : Term::Form::value,
                    its[2].matched ? its[2] : its[3], its[6]};
    std::vector<double> column;
    for (std::size_t index = 0; index < count; ++index)
      column.push_back(its[1].matched ? number_of(its[1]) : lookup(term, index));
    columns.push_back(std::move(column));
  }
  plain.append(rest, formula.text.end());

  std::vector<double> variables(columns.size() + 1);
  std::vector<double> values;
  try {
    // muParser would take a lone `=` for an assignment, and a comma for a second result.
    static const std::regex kAssignment("(^|[^=!<>])=($|[^=])");
    if (std::regex_search(plain, kAssignment)) throw mu::ParserError();
    parser_->ClearVar();
    parser_->DefineVar("i", &variables.back());
    for (std::size_t term = 0; term < columns.size(); ++term)
      parser_->DefineVar(fmt::format("v{}", term), &variables[term]);
    parser_->SetExpr(plain);
    for (std::size_t index = 0; index < count; ++index) {
      for (std::size_t term = 0; term < columns.size(); ++term)
        variables[term] = columns[term][index];
      variables.back() = static_cast<double>(index);
      values.push_back(parser_->Eval());
      if (parser_->GetNumResults() != 1) throw mu::ParserError();
      if (!std::isfinite(values.back())) throw std::domain_error("");
    }
  } catch (const std::domain_error&) {
    fail(formula.at, fmt::format("`{}` divides by zero in `{}`", formula.key, formula.text),
         "check the fields that it names");
  } catch (const mu::ParserError&) {
    fail(formula.at, fmt::format("`{}` is not a formula", formula.text),
         "check its brackets and operators; docs/models.md lists them");
  }
  return values;
}

double Formulas::number_of(const std::string& text) {
  if (text.empty()) return 0;
  const auto index = std::ranges::find(texts_, text) - texts_.begin();
  if (index == std::ssize(texts_)) texts_.push_back(text);
  return kFirstText - static_cast<double>(index);
}

std::string Formulas::text_of(double value) const {
  const double index = kFirstText - value;
  return index >= 0 && index < static_cast<double>(texts_.size())
             ? texts_[static_cast<std::size_t>(index)]
             : fmt::format("{:.15g}", value);
}

}  // namespace rehearse
