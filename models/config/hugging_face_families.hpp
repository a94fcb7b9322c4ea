#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "models/config/document.hpp"
#include "models/workload/model.hpp"

namespace rehearse {

/// The keys of a `config.json`. A null value counts as absent, and unknown keys are no error.
class ConfigFile {
 public:
  using Keys = std::initializer_list<std::string_view>;

  explicit ConfigFile(const Node& map) : map_(map) {}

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
  const Node& map_;
};

struct Family {
  std::string_view model_type;
  void (*read)(const ConfigFile&, Transformer&);
};

std::span<const Family> hugging_face_families();

}  // namespace rehearse
