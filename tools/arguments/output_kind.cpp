#include "tools/arguments/output_kind.hpp"

#include <sstream>

#include "tools/io/document/document_writer.hpp"
#include "tools/io/text/checksum.hpp"

namespace rehearse {
namespace {

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The comments before the first line of code, as one line, since a phrase may be wrapped.
std::string leading_comment(const std::string& head) {
  std::istringstream lines(head);
  std::string comment;
  for (std::string line; std::getline(lines, line) && (line.empty() || line.front() == '#');) {
    if (!line.empty()) comment += line.substr(1);
  }
  return comment;
}

/// JSON has no comments. Ours is told by its keys, and by a layout that is ours to the byte.
bool is_own_json(const std::string& head, std::string_view key, std::string_view other_key) {
  if (!mentions(head, key) || !mentions(head, other_key)) return false;
  // Printing recurses, and no file of ours is nested deeply.
  bool is_shallow = true;
  const auto check_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    is_shallow = is_shallow && depth < 32;
    return is_shallow;
  };
  const Json document = Json::parse(head, check_depth, false);
  return is_shallow && document.is_structured() && json_text(document, true) == head;
}

}  // namespace

bool is_own_output(const std::string& head, OutputKind kind) {
  const bool has_plot = mentions(head, ">Predicted against measured time</text>");
  switch (kind) {
    case OutputKind::page:
      return head.starts_with("<!doctype html>") &&
             (has_plot || mentions(head, R"(<script type="application/json" id="report">)"));
    case OutputKind::plot:
      return head.starts_with("<svg ") && has_plot;
    case OutputKind::drawing:
      return head.starts_with("<svg ") && mentions(head, "<desc>Drawn by rehearse.</desc>");
    case OutputKind::trace:
      return head.starts_with(R"({"schema_version":)") && mentions(head, R"("seconds_left_out":)");
    case OutputKind::profile:
      return head.starts_with("# Written by `rehearse calibrate`") ||
             head.starts_with("# Written by `rehearse fit`");
    case OutputKind::scenario:
      return head.starts_with("# Imported from ") &&
             mentions(leading_comment(head), "`rehearse explain`");
    case OutputKind::exported:
      return (mentions(leading_comment(head), ", from rehearse. ") &&
              mentions(leading_comment(head), " Predicted: ") && !was_edited(head)) ||
             is_own_json(head, "{\n  \"train_batch_size\":", "\"communication_data_type\":");
    case OutputKind::spec:
      return head.ends_with("# Corrected by `rehearse check`.\n") ||
             is_own_json(head, "\"machineSpec\":", "\"replicaCount\":") ||
             is_own_json(head, "\"machine_spec\":", "\"replica_count\":");
  }
  return false;
}

}  // namespace rehearse
