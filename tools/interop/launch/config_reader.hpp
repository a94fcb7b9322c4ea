#pragma once

#include <set>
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

  /// Lists it as unmapped, and as major if a `kind` of `configs/imports/kinds.yaml` is given.
  void leave_out(const std::string& dotted, std::string kind = {});
  /// For a key or a section that other settings make idle.
  void ignore(const std::string& dotted);

  /// The unread keys are filed by the lists of `configs/imports/FORMAT.yaml`.
  Imported finish(std::string format) &&;

  const Node& config_;
  Json workload_ = Json::object();
  Json strategy_ = Json::object();
  Imported job_;

 private:
  void list_rest(const Node& map, const std::string& prefix);

  std::set<std::string> used_;
};

}  // namespace rehearse
