#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tools/io/text/spelling.hpp"

namespace rehearse {

/// A file, one line of a file, or a command-line value.
struct Source {
  std::string name;
  std::string text;
  std::size_t first_line = 1;
  /// Where the paths in it start from.
  std::string folder{};
};

/// A run of bytes in a source.
struct Location {
  std::shared_ptr<const Source> source;
  std::size_t offset = 0;
  std::size_t length = 1;
};

struct Diagnostic {
  Location at;
  /// Stands alone, with the value in it.
  std::string message;
  std::string help{};
  std::string note{};
  /// What the text at `at` was probably meant to be.
  std::string replacement{};
};

/// `file:line:column: error: message`, without the source line or the help.
std::string headline(const Diagnostic& diagnostic, std::string_view severity = "error");
/// The headline, the source line with the value marked, the note and the fix.
std::string render(const Diagnostic& diagnostic, std::string_view severity = "error");

/// From 1; zero for a location in no source.
std::size_t line_of(const Location& at);
std::size_t column_of(const Location& at);

/// Its help in a form that needs no source line beside it.
std::string fix_of(const Diagnostic& diagnostic);

/// Bad input, with every fault that was found in it.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::vector<Diagnostic> diagnostics);
  explicit InputError(Diagnostic diagnostic);

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return *diagnostics_; }

 private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;
};

[[noreturn]] void fail(const Location& at, std::string message, std::string help = {});

/// "`a`, `b` and `c`".
std::string listed(const std::vector<std::string>& names);

/// For a word that is none of the `known` names of a `kind` of thing.
Diagnostic unknown_name(const Location& at, std::string_view word, std::string_view kind,
                        const std::vector<std::string>& known);

}  // namespace rehearse
