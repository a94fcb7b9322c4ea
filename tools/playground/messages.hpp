#pragma once

#include <string>

#include "tools/analysis/response.hpp"

namespace rehearse {

/// Answers the page, for the server and for WebAssembly alike. A message is a command line with the
/// text of every file that it names; page/engine/protocol.ts has the form. Safe from several
/// threads.
/// It sends lines of progress while it works, and returns the reply. The host's files are not used.
std::string answer_message(const std::string& message, Host host,
                           const std::function<void(const std::string& line)>& send);

/// A reply that holds one error.
std::string refusal_line(const Diagnostic& error);

}  // namespace rehearse
