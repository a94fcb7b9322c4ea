#include "tools/io/text/diagnostic.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

namespace rehearse {
namespace {

constexpr std::size_t kContextBytes = 50;
constexpr std::size_t kMostShown = 20;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return shown;
}

/// A line of the source, cut at a location. Long lines keep only what is near it.
struct Excerpt {
  std::size_t line;
  std::size_t column;
  std::string before;
  std::string marked;
  std::string after;
};

Excerpt excerpt_at(const Location& at) {
  const std::string_view text = at.source->text;
  const std::size_t offset = std::min(at.offset, text.size());
  const std::size_t start = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  const std::size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
  const auto whole = [&](std::size_t index) {
    while (index < end && continues_character(text[index])) ++index;
    return std::min(index, end);
  };
  const std::size_t from = whole(offset - std::min(offset - start, kContextBytes));
  const std::size_t stop = whole(offset + std::min(at.length, 2 * kContextBytes));
  const std::size_t to = whole(stop + kContextBytes);
  return {
      at.source->first_line + std::count(text.begin(), text.begin() + start, '\n'),
      width_of(text.substr(start, offset - start)) + 1,
      (from > start ? "..." : "") + printable(text.substr(from, offset - std::min(from, offset))),
      printable(text.substr(offset, stop - offset)),
      printable(text.substr(stop, to - stop)) + (to < end ? "..." : "")};
}

std::string render_all(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (std::size_t i = 0; i < std::min(diagnostics.size(), kMostShown); ++i) {
    text += (i == 0 ? "" : "\n") + render(diagnostics[i]);
  }
  if (diagnostics.size() > kMostShown) {
    text += fmt::format("\nand {} more errors\n", diagnostics.size() - kMostShown);
  }
  return text;
}

}  // namespace

std::size_t line_of(const Location& at) { return at.source ? excerpt_at(at).line : 0; }

std::size_t column_of(const Location& at) { return at.source ? excerpt_at(at).column : 0; }

std::string fix_of(const Diagnostic& diagnostic) {
  return diagnostic.replacement.empty() ? diagnostic.help
                                        : "did you mean `" + diagnostic.replacement + "`?";
}

std::string headline(const Diagnostic& diagnostic, std::string_view severity) {
  const std::string message = printable(diagnostic.message);
  if (!diagnostic.at.source) return fmt::format("{}: {}", severity, message);
  const Excerpt excerpt = excerpt_at(diagnostic.at);
  return fmt::format("{}:{}:{}: {}: {}", diagnostic.at.source->name, excerpt.line, excerpt.column,
                     severity, message);
}

std::string render(const Diagnostic& diagnostic, std::string_view severity) {
  std::string text = headline(diagnostic, severity) + "\n";
  const Excerpt excerpt = diagnostic.at.source ? excerpt_at(diagnostic.at) : Excerpt{};
  const std::string gutter(fmt::formatted_size("{}", excerpt.line) + 1, ' ');
  const auto quote = [&](const std::string& value, char mark, const std::string& label) {
    return fmt::format("{0}|\n{1} | {2}{3}{4}\n{0}| {5}{6}{7}\n", gutter, excerpt.line,
                       excerpt.before, value, excerpt.after,
                       std::string(width_of(excerpt.before), ' '),
                       std::string(std::max<std::size_t>(1, width_of(value)), mark), label);
  };
  const bool corrects = diagnostic.at.source && !diagnostic.replacement.empty();
  if (diagnostic.at.source) {
    text += quote(excerpt.marked, '^',
                  corrects ? " did you mean `" + diagnostic.replacement + "`?" : "");
  }
  if (!diagnostic.note.empty())
    text += fmt::format("{0}|\n{0}= note: {1}\n", gutter, diagnostic.note);
  if (!diagnostic.help.empty()) text += "help: " + printable(diagnostic.help) + "\n";
  if (corrects) {
    const bool quoted = excerpt.marked.starts_with('"');
    text += quote(quoted ? '"' + diagnostic.replacement + '"' : diagnostic.replacement, '~', "");
  }
  return text;
}

InputError::InputError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(render_all(diagnostics)),
      diagnostics_(std::make_shared<const std::vector<Diagnostic>>(std::move(diagnostics))) {}

InputError::InputError(Diagnostic diagnostic)
    : InputError(std::vector<Diagnostic>{std::move(diagnostic)}) {}

void fail(const Location& at, std::string message, std::string help) {
  throw InputError(Diagnostic{at, std::move(message), std::move(help)});
}

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    text += (i == 0 ? "`" : i + 1 == names.size() ? " and `" : ", `") + names[i] + "`";
  }
  return text;
}

Diagnostic unknown_name(const Location& at, std::string_view word, std::string_view kind,
                        const std::vector<std::string>& known) {
  constexpr std::size_t kMostListed = 24;
  Diagnostic diagnostic{at, fmt::format("unknown {} `{}`", kind, word.substr(0, 100))};
  diagnostic.note = known.size() <= kMostListed
                        ? "the known names are " + listed(known)
                        : "the nearest names are " + listed(nearest(word, known, 4));

  diagnostic.replacement = likely_meant(word, known).value_or("");
  diagnostic.help = diagnostic.replacement.empty()
                        ? "use one of the known names"
                        : fmt::format("use the {} with the closest name", kind);
  return diagnostic;
}

}  // namespace rehearse
