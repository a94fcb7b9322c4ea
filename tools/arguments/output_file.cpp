#include "tools/arguments/output_file.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <optional>
#include <set>

#include <boost/algorithm/string/predicate.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/io/text/diagnostic.hpp"

namespace rehearse {
namespace {

std::atomic<const char*> open_temporary = nullptr;

/// Several threads may write the same file.
std::atomic<unsigned> files_begun = 0;

void end_by_signal(int signal) {
  if (const char* temporary = open_temporary.load()) unlink(temporary);
  const std::string_view words =
      isatty(STDERR_FILENO) == 1 ? "\r\x1b[Kinterrupted\n" : "interrupted\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, words.data(), words.size());
  // The shell stops a loop only for a program that the signal itself has ended.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

[[noreturn]] void refuse_output(const std::filesystem::path& path, int error) {
  fail({},
       fmt::format("cannot write `{}`: {}", path.string(), std::generic_category().message(error)),
       "check that its folder exists, can be written to, and has room");
}

/// Where the path is the process's own output, which may be a file that it must not replace.
std::optional<int> descriptor_of(const std::filesystem::path& path) {
  if (path == "-" || path == "/dev/stdout" || path == "/dev/fd/1") return STDOUT_FILENO;
  if (path == "/dev/stderr" || path == "/dev/fd/2") return STDERR_FILENO;
  return std::nullopt;
}

/// A link stays a link, even one to a file that is not there yet.
std::filesystem::path target_of(std::filesystem::path path) {
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) return path;
  for (int hops = 0; hops < 40 && std::filesystem::is_symlink(path, ignored); ++hops)
    path = path.parent_path() / std::filesystem::read_symlink(path, ignored);
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
}

bool write_all(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t done = write(file, text.data(), text.size());
    if (done < 0) return false;
    text.remove_prefix(done);
  }
  return true;
}

}  // namespace

void clean_up_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, end_by_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A file past the size limit is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void check_outputs(const std::vector<std::string>& paths) {
  std::set<std::filesystem::path> targets;
  for (const std::string& path : paths) {
    if (path.empty() || descriptor_of(path)) continue;
    for (const char* type : {".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}) {
      if (boost::iends_with(path, type))
        fail({}, fmt::format("`{}` would not open, since rehearse writes no {} files", path, type),
             "pictures are SVG and reports are HTML: end the name in .svg or .html");
    }
    std::error_code ignored;
    const std::filesystem::path target = target_of(path);
    if (std::filesystem::is_directory(target, ignored)) refuse_output(path, EISDIR);
    const bool exists = std::filesystem::exists(target, ignored);
    if (access((exists ? target : target.parent_path()).c_str(), W_OK) != 0)
      refuse_output(path, errno);
    if (!targets.insert(target).second && !std::filesystem::is_other(target, ignored))
      fail({}, fmt::format("`{}` is named for two outputs", path), "give each a file of its own");
  }
}

void check_replaceable(const std::string& path, OutputKind kind) {
  if (std::error_code ignored;
      descriptor_of(path) || !std::filesystem::is_regular_file(path, ignored))
    return;
  constexpr std::streamsize kMostRead = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string head(kMostRead, '\0');
  head.resize(file.read(head.data(), kMostRead).gcount());
  // An empty file, as `mktemp` makes, has nothing to lose.
  if (file.is_open() && (head.empty() || is_own_output(head, kind))) return;
  fail({},
       fmt::format("`{}` is not {} that rehearse wrote, and would be overwritten", path,
                   name_of(kind)),
       "write to another file, or remove this one first");
}

void write_whole_file(const std::filesystem::path& path, std::string_view text,
                      const LocalFiles& inputs) {
  if (const auto own = descriptor_of(path)) {
    if (!write_all(*own, text)) refuse_output(path, errno);
    return;
  }
  std::error_code ignored;
  const std::filesystem::path target = target_of(path);
  const std::filesystem::file_status old = std::filesystem::status(target, ignored);
  if (is_regular_file(old) && inputs.has_read(target))
    fail({}, fmt::format("`{}` is read by this command, and would be overwritten", path.string()),
         "write to another file");
  // A device or a pipe cannot be replaced, only written to.
  const bool special = is_other(old);
  const std::string temporary =
      special ? target.string()
              : fmt::format("{}.{}.{}.tmp", target.string(), getpid(), files_begun++);
  if (!special) open_temporary = temporary.c_str();
  const int file = open(temporary.c_str(), special ? O_WRONLY : O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (file >= 0 && is_regular_file(old)) fchmod(file, static_cast<mode_t>(old.permissions()));
  bool written = file >= 0 && write_all(file, text) && (special || fsync(file) == 0);
  written = file >= 0 && close(file) == 0 && written;
  written = written && (special || std::rename(temporary.c_str(), target.c_str()) == 0);
  const int cause = errno;
  if (!written && !special && file >= 0) unlink(temporary.c_str());
  open_temporary = nullptr;
  if (!written) refuse_output(path, cause);
}

}  // namespace rehearse
