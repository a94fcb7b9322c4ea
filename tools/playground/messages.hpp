#pragma once

#include <string>

#include "tools/analysis/response.hpp"

namespace rehearse {

/// Answers the page, for the server and for WebAssembly alike. A message is a command line with the
/// text of every file that it names; page/engine/protocol.ts has the form. Safe from several
/// threads.
class Messages {
 public:
  using Send = std::function<void(const std::string& line)>;

  Messages();

  /// Sends lines of progress while it works, and returns the reply. The host's files are not used.
  [[nodiscard]] std::string answer(const std::string& message, Host host, const Send& send) const;

 private:
  std::shared_ptr<const Environment> environment_;
};

/// A reply that holds one error.
std::string refusal_line(const Diagnostic& error);

}  // namespace rehearse
