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

/// Its `status`, and its `errors` and `warnings`, each with its `file`, `line`, `column`, `cause`,
/// `fix` and printed `text`.
Json outcome_json(const Response& response);

/// What an export says beside its file: notes, or why it is refused. Empty for other answers.
std::string response_remarks(const Response& response);

/// Every error, with its source line and its fix.
std::string errors_text(const Response& response);

}  // namespace rehearse
