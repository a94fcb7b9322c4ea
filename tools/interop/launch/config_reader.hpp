#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>

#include "tools/interop/launch/imported.hpp"

namespace rehearse {

/// Reads a configuration by dotted keys, and keeps track of those that were read.
class ConfigReader {
 protected:
  explicit ConfigReader(const Node& config) : config_(config) {}

  /// Null where it is absent or empty. This one alone leaves the key unread.
  [[nodiscard]] const Node* at(std::string_view dotted) const;
  /// Null also for `auto`, which the Hugging Face trainer fills in.
  const Node* find(const std::string& dotted);
  std::optional<Count> count(const std::string& dotted);
  bool is_on(const std::string& dotted);
  void mark_read(const std::string& dotted) { used_.insert(dotted); }

  /// The unread keys become leftovers of the job, of which those that `is_idle` are ignored.
  using IsIdle = std::function<bool(const std::string& dotted, const Node& value)>;
  Imported finish(std::string format, const IsIdle& is_idle) &&;
  static bool has_any_part(std::string_view dotted, std::span<const std::string_view> parts);

  const Node& config_;
  Json workload_ = Json::object();
  Json strategy_ = Json::object();
  Imported job_;

 private:
  void list_rest(const Node& map, const std::string& prefix, const IsIdle& is_idle);

  std::set<std::string> used_;
};

}  // namespace rehearse
