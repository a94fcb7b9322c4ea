#include "tools/io/text/text_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <mutex>
#include <optional>
#include <set>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

namespace rehearse {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20U;

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
    units += static_cast<char16_t>(high * 256 + low);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

/// `std::getline`, which would fill the memory from a file without newlines.
bool read_line(std::istream& stream, std::string& line, const std::string& name) {
  line.clear();
  std::array<char, 4096> buffer{};
  while (stream.getline(buffer.data(), buffer.size()), stream.gcount() > 0) {
    const bool goes_on = stream.fail();
    line.append(buffer.data(), stream.gcount() - (goes_on || stream.eof() ? 0 : 1));
    if (!goes_on) return true;
    if (line.size() > kMaxFileBytes ||
        line.find('\0', line.size() - stream.gcount()) != std::string::npos)
      fail({}, fmt::format("`{}` is binary, or has a line of over 64 MiB", name),
           "give JSON Lines: one scenario on each line");
    stream.clear();
  }
  return !line.empty();
}

std::mutex read_log_lock;
std::optional<std::set<std::filesystem::path>> read_log;

struct OpenFile {
  OpenFile(const std::filesystem::path& path, const Location& named_at)
      : name(path == "-" ? "<stdin>" : path.string()),
        folder(path.parent_path().string()),
        stream(path == "-" ? std::cin : file) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
      fail(named_at, fmt::format("`{}` is a folder", name), "name a file in it");
    }
    if (path != "-") file.open(path, std::ios::binary);
    if (stream) {
      const std::scoped_lock lock(read_log_lock);
      if (read_log && path != "-") read_log->insert(path);
      return;
    }
    fail(named_at,
         fmt::format("cannot read `{}`: {}", name, std::generic_category().message(errno)),
         "check the path; one in a file starts from that file's folder");
  }

  std::string rest(const Location& named_at) {
    std::string bytes;
    std::array<char, 65536> buffer{};
    while (stream.read(buffer.data(), buffer.size()), stream.gcount() > 0) {
      bytes.append(buffer.data(), stream.gcount());
      if (bytes.size() > kMaxFileBytes) {
        fail(named_at, fmt::format("`{}` is larger than 64 MiB", name),
             "check that it is the right file");
      }
    }
    std::string text = decode_text(std::move(bytes));
    if (text.find('\0') != std::string::npos) {
      fail(named_at, fmt::format("`{}` is a binary file", name), "give a text file: YAML or JSON");
    }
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
  std::ifstream file;
  std::istream& stream;
};

}  // namespace

ReadLog::ReadLog() {
  const std::scoped_lock lock(read_log_lock);
  read_log.emplace();
}

ReadLog::~ReadLog() {
  const std::scoped_lock lock(read_log_lock);
  read_log.reset();
}

bool ReadLog::holds(const std::filesystem::path& path) {
  const std::scoped_lock lock(read_log_lock);
  std::error_code ignored;
  return read_log && std::ranges::any_of(*read_log, [&](const auto& read) {
           return std::filesystem::equivalent(read, path, ignored);
         });
}

bool is_blank_or_comment(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
  return line.empty() || line.starts_with('#') || line.starts_with("//");
}

std::string decode_text(std::string bytes) {
  const bool little = bytes.starts_with("\xFF\xFE") ||
                      (bytes.size() > 3 && bytes[0] != 0 && bytes[1] == 0 && bytes[3] == 0);
  const bool big = bytes.starts_with("\xFE\xFF") ||
                   (bytes.size() > 3 && bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0);
  if (little || big) bytes = from_utf16(bytes, big);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  for (const char* space : {"\u00A0", "\u202F"}) boost::replace_all(bytes, space, " ");
  if (bytes.find('\n') == std::string::npos) std::ranges::replace(bytes, '\r', '\n');
  return bytes;
}

std::shared_ptr<const Source> read_source(const std::filesystem::path& path,
                                          const Location& named_at) {
  OpenFile file(path, named_at);
  return std::make_shared<const Source>(Source{file.name, file.rest(named_at), 1, file.folder});
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            const std::vector<std::string>& extensions) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden &&
        std::ranges::count(extensions, normalised(entry.path().extension().string())) > 0)
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

struct LineReader::Input {
  explicit Input(const std::filesystem::path& path) : file(path, {}) {
    // UTF-16 cannot be cut at newline bytes, so that it is converted whole.
    const int first = file.stream.peek();
    if (first == 0xFF || first == 0xFE) converted.emplace(file.rest({}));
  }

  OpenFile file;
  std::optional<std::istringstream> converted;
  std::size_t line = 0;
};

LineReader::LineReader(const std::filesystem::path& path) : input_(std::make_unique<Input>(path)) {}
LineReader::~LineReader() = default;

std::shared_ptr<const Source> LineReader::next() {
  std::istream& stream = input_->converted ? *input_->converted : input_->file.stream;
  for (std::string text; read_line(stream, text, input_->file.name);) {
    ++input_->line;
    if (text.ends_with('\r')) text.pop_back();
    text = decode_text(std::move(text));
    if (is_blank_or_comment(text)) continue;
    return std::make_shared<const Source>(
        Source{input_->file.name, std::move(text), input_->line, input_->file.folder});
  }
  return nullptr;
}

}  // namespace rehearse
