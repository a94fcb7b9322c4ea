#pragma once

#include <string>

#include "tools/analysis/response.hpp"
#include "tools/report/page.hpp"

namespace rehearse {

/// As `--json` prints it; null after an error, and for an answer that has no such form.
Json response_json(const Response& response);

/// Timelines need `Detail::text`. `output` is the file that the caller wrote the answer to.
std::string response_text(const Response& response, TextStyle style,
                          const std::string& output = {});

/// "Searching: 1,200 plans; best so far 1.2 s a step on 64 x H100, DP 64".
std::string progress_sentence(const Progress& progress);

/// Each with its `file`, `line`, `column`, `cause` and `fix`, and its `text` as it is printed.
Json diagnostics_json(const std::vector<Diagnostic>& diagnostics, std::string_view severity);

/// Every error, with its source line and its fix.
std::string errors_text(const Response& response);

}  // namespace rehearse
