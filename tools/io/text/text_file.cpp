#include "tools/io/text/text_file.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

namespace rehearse {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20U;
/// A file without newlines is checked after this much, and so cannot fill the memory.
constexpr std::size_t kPieceBytes = 4096;

struct OpenFile {
  OpenFile(const Files& files, const std::filesystem::path& path, const Location& named_at)
      : name(path == "-" ? "<stdin>" : path.string()), folder(path.parent_path().string()) {
    if (files.kind_of(path) == Files::Kind::folder)
      fail(named_at, fmt::format("`{}` is a folder", name), "name a file in it");
    try {
      stream = files.open(path);
    } catch (const std::system_error& error) {
      fail(named_at, fmt::format("cannot read `{}`: {}", name, error.code().message()),
           "check the path; one in a file starts from that file's folder");
    }
  }

  std::string rest(const Location& named_at) {
    TextDecoder decoder(*stream);
    std::string text;
    for (std::size_t checked = 0; decoder.append_line(text, kPieceBytes); checked = text.size()) {
      if (text.size() > kMaxFileBytes)
        fail(named_at, fmt::format("`{}` is larger than 64 MiB", name),
             "check that it is the right file");
      if (text.find('\0', checked) != std::string::npos)
        fail(named_at, fmt::format("`{}` is a binary file", name),
             "give a text file: YAML or JSON");
    }
    text = with_plain_spaces(std::move(text));
    // Text that is pasted from a page comes inside Markdown's fences.
    const std::size_t first = text.find_first_not_of(" \r\n");
    if (first != std::string::npos && text.compare(first, 3, "```") == 0) {
      text.erase(first, text.find('\n', first) - first);
      if (const std::size_t last = text.rfind("\n```"); last != std::string::npos)
        text.erase(last + 1, 3);
    }
    return text;
  }

  std::string name;
  std::string folder;
  std::unique_ptr<std::istream> stream;
};

}  // namespace

bool is_blank_or_comment(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
  return line.empty() || line.starts_with('#') || line.starts_with("//");
}

std::shared_ptr<const Source> read_source(const Files& files, const std::filesystem::path& path,
                                          const Location& named_at) {
  OpenFile file(files, path, named_at);
  return std::make_shared<const Source>(Source{file.name, file.rest(named_at), 1, file.folder});
}

std::vector<std::filesystem::path> files_in(const Files& files, const std::filesystem::path& folder,
                                            const std::vector<std::string>& extensions) {
  std::vector<std::filesystem::path> found = files.list(folder);
  std::erase_if(found, [&](const std::filesystem::path& path) {
    return path.filename().string().starts_with('.') ||
           std::ranges::count(extensions, normalised(path.extension().string())) == 0;
  });
  std::ranges::sort(found);
  return found;
}

struct LineReader::Input {
  Input(const Files& files, const std::filesystem::path& path)
      : file(files, path, {}), decoder(*file.stream) {}

  bool read_line(std::string& text) {
    if (std::getline(without_line_feeds, text, '\r')) return true;
    text.clear();
    while (decoder.append_line(text, kPieceBytes) && !text.ends_with('\n')) {
      if (text.size() > kMaxFileBytes ||
          (text.size() >= kPieceBytes &&
           text.find('\0', text.size() - kPieceBytes) != std::string::npos))
        fail({}, fmt::format("`{}` is binary, or has a line of over 64 MiB", file.name),
             "give JSON Lines: one scenario on each line");
    }
    if (line == 0 && !text.ends_with('\n')) {
      without_line_feeds = std::istringstream(text);
      std::getline(without_line_feeds, text, '\r');
      return !without_line_feeds.fail();
    }
    return !text.empty();
  }

  /// A whole file whose lines end in carriage returns.
  std::istringstream without_line_feeds;
  OpenFile file;
  TextDecoder decoder;
  std::size_t line = 0;
};

LineReader::LineReader(const Files& files, const std::filesystem::path& path)
    : input_(std::make_unique<Input>(files, path)) {}
LineReader::~LineReader() = default;

std::shared_ptr<const Source> LineReader::next() {
  for (std::string text; input_->read_line(text);) {
    ++input_->line;
    text.erase(text.find_last_not_of("\r\n") + 1);
    // Files that were joined with `cat` keep their byte-order marks.
    if (text.starts_with("\uFEFF")) text.erase(0, 3);
    text = with_plain_spaces(std::move(text));
    if (is_blank_or_comment(text)) continue;
    return std::make_shared<const Source>(
        Source{input_->file.name, std::move(text), input_->line, input_->file.folder});
  }
  return nullptr;
}

}  // namespace rehearse
