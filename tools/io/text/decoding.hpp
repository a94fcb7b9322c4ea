#pragma once

#include <istream>
#include <memory>
#include <string>

namespace rehearse {

/// The lines of a stream of UTF-8, UTF-16 or UTF-32, as UTF-8.
class TextDecoder {
 public:
  explicit TextDecoder(std::istream& bytes);
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;
  ~TextDecoder();

  /// Appends the next line with its newline, or `most` bytes of it. False at the end.
  bool append_line(std::string& text, std::size_t most);

 private:
  struct Stream;
  std::unique_ptr<Stream> stream_;
};

/// Undoes what editors and web pages do to text: no-break spaces, and carriage returns alone.
std::string with_plain_spaces(std::string text);

/// All of that for bytes in memory.
std::string decode_text(const std::string& bytes);

}  // namespace rehearse
