#pragma once

#include <filesystem>
#include <string>

#include "tools/io/text/decoding.hpp"
#include "tools/io/text/diagnostic.hpp"
#include "tools/io/text/files.hpp"

namespace rehearse {

/// Of a line of JSON Lines or CSV.
bool is_blank_or_comment(std::string_view line);

/// Reads a whole text file, or standard input for `-`. `named_at` is where the path was given.
std::shared_ptr<const Source> read_source(const Files& files, const std::filesystem::path& path,
                                          const Location& named_at = {});

/// The files of a folder that have one of these extensions, by name; none if it is no folder.
std::vector<std::filesystem::path> files_in(const Files& files, const std::filesystem::path& folder,
                                            const std::vector<std::string>& extensions);

/// The lines of a text file, or of standard input, in bounded memory.
class LineReader {
 public:
  LineReader(const Files& files, const std::filesystem::path& path);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader();

  /// The next line that is neither blank nor a comment, or null at the end.
  std::shared_ptr<const Source> next();

 private:
  struct Input;
  std::unique_ptr<Input> input_;
};

}  // namespace rehearse
