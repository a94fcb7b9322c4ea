#pragma once

#include "tools/interop/launch/imported.hpp"
#include "tools/io/text/setting.hpp"

namespace rehearse {

/// A setting of a configuration, a command or a log that its reader has not mapped.
struct UnreadSetting {
  /// Dotted where it is nested. Hyphens count as underscores, and case does not count.
  std::string name;
  /// `true` for a switch. Empty, `None` and `null` stand for a setting that is not given.
  std::string value;
  /// As the user is shown it.
  std::string text;
  Location at;
};

/// Files it by the lists of `configs/imports/FORMAT.yaml`, which `kinds.yaml` there explains: as
/// ignored only if they say that it is harmless, and else as unmapped, with its kind if it is
/// major. A reader that knows better adds to `job.unmapped` itself.
void report_unread(Imported& job, std::string_view format, const UnreadSetting& setting);

/// Throws `InputError` for the unmapped settings that have a kind, unless the user gives that
/// kind's key, in the scenario `beside` the file (which may be null) or in `settings`.
void refuse_major_settings(const Imported& job, const Node* beside,
                           const std::vector<Setting>& settings);

}  // namespace rehearse
