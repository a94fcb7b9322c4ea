#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rehearse {

struct TextStyle {
  bool colour = false;
  /// The same content for a web page: a line of JSON for each paragraph, item and table.
  bool blocks = false;
  /// All that was found, where a report has a short form.
  bool verbose = false;
};

/// Text for a terminal of 80 columns.
class Page {
 public:
  using Row = std::vector<std::string>;
  static constexpr std::size_t kWidth = 80;

  /// `margin` is the room for labels.
  explicit Page(TextStyle style, std::size_t margin = 9) : style_(style), margin_(margin) {}

  void blank_line();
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
  std::string text_;
};

/// Quoted only if it needs to be.
std::string shell_word(const std::string& text);
/// As one word for a shell.
std::string single_quoted(const std::string& text);

/// `#` for each whole share of `width` that the fraction fills.
std::string bar(double fraction, std::size_t width);

}  // namespace rehearse
