#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>

#include "models/workload/model.hpp"
#include "tools/io/document/document.hpp"

namespace rehearse {

/// The keys of a `config.json`. A null value counts as absent, and unknown keys are no error.
class ConfigFile {
 public:
  using Keys = std::initializer_list<std::string_view>;

  /// With `errors`, a bad value is noted there and a harmless one stands in, so that all are found.
  explicit ConfigFile(const Node& map, std::vector<Diagnostic>* errors = nullptr)
      : map_(map), errors_(errors) {}

  [[nodiscard]] const Node& node() const { return map_; }
  /// The first of some synonyms that is present.
  [[nodiscard]] const Node* find(Keys keys) const;
  [[nodiscard]] Count count(Keys keys) const;
  [[nodiscard]] Count count(Keys keys, Count fallback) const;
  [[nodiscard]] double number(Keys keys, double fallback) const;
  [[nodiscard]] bool flag(std::string_view key, bool fallback) const;
  /// An absent map has no keys.
  [[nodiscard]] ConfigFile section(std::string_view key) const;

 private:
  template <class Value, class Read>
  Value noting_errors(Value stand_in, Read read) const {
    try {
      return read();
    } catch (const InputError& error) {
      if (errors_ == nullptr) throw;
      const Diagnostic& found = error.diagnostics().front();
      if (std::ranges::count(*errors_, found.message, &Diagnostic::message) == 0)
        errors_->push_back(found);
      return stand_in;
    }
  }

  const Node& map_;
  std::vector<Diagnostic>* errors_;
};

struct Family {
  std::string_view model_type;
  void (*read)(const ConfigFile&, Transformer&);
};

std::span<const Family> hugging_face_families();

}  // namespace rehearse
