#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/names.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {

struct TextStyle {
  bool colour = false;
  /// The same content for a web page: a line of JSON for each paragraph, item and table.
  bool blocks = false;
  /// All that was found, where a report has a short form.
  bool verbose = false;
};

/// What a part of a report is about. A web page lays these out in its own order.
enum class Section : std::uint8_t {
  details,
  question,
  headline,
  verdict,
  table,
  notes,
  warnings,
  changes,
  flips,
  assumptions,
  shell
};
constexpr auto names_of(Section /*tag*/) {
  return spelled("details", "question", "headline", "verdict", "table", "notes", "warnings",
                 "changes", "flips", "assumptions", "shell");
}

/// Text for a terminal of 80 columns.
class Page {
 public:
  using Row = std::vector<std::string>;
  static constexpr std::size_t kWidth = 80;

  /// `margin` is the room for labels.
  explicit Page(TextStyle style, std::size_t margin = 9) : style_(style), margin_(margin) {}

  /// All that follows is of this section.
  void begin(Section section) { section_ = section; }
  [[nodiscard]] bool is_for_web() const { return style_.blocks; }
  /// For a web page alone.
  void block(std::string_view kind, Json fields);

  void blank_line();
  void heading(std::string_view text);
  /// Wrapped at spaces.
  void paragraph(std::string_view text);
  /// Wrapped beside a label in the margin, which may be empty.
  void item(std::string_view label, std::string_view text);
  /// Words of a shell command, which stays one when it is wrapped.
  void command(std::string_view label, const std::vector<std::string>& words);
  [[nodiscard]] static bool has_room_for(const std::vector<Row>& rows);
  /// The first row is the heading. `alignment` has an `l` or an `r` for each column, or a `~` for
  /// one on the left that is cut short where the page is too narrow.
  void table(const std::vector<Row>& rows, std::string_view alignment);

  /// Lines that are a picture in characters, which a web page has a better one of.
  void drawing(const std::vector<std::string>& lines);

  [[nodiscard]] std::string text() && { return std::move(text_); }

 private:
  void wrap(std::string_view text, std::size_t indent);
  void add_bold(std::string_view text);

  TextStyle style_;
  std::size_t margin_;
  Section section_ = Section::details;
  std::string text_;
};

/// Quoted only if it needs to be.
std::string shell_word(const std::string& text);
/// As one word for a shell.
std::string single_quoted(const std::string& text);

/// `#` for each whole share of `width` that the fraction fills.
std::string bar(double fraction, std::size_t width);

}  // namespace rehearse
