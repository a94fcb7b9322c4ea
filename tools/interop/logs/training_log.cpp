#include "tools/interop/logs/training_log.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rehearse {
namespace {

/// PyTorch's words, for CUDA and for HIP. A host that runs out is another matter.
std::optional<Location> out_of_memory_in(std::span<const LogLine> lines) {
  const auto found = std::ranges::find_if(lines, [](const LogLine& line) {
    return line.has("CUDA out of memory") || line.has("HIP out of memory") ||
           line.has("CUDA error: out of memory");
  });
  return found != lines.end() ? std::optional(found->at) : std::nullopt;
}

}  // namespace

TrainingLog read_last_start(const std::shared_ptr<const Source>& source, std::string_view marker,
                            const std::function<TrainingLog(std::span<const LogLine>)>& read) {
  const std::vector<LogLine> all = log_lines(source);
  const std::span<const LogLine> lines = all;
  std::vector<std::size_t> starts{0};
  for (std::size_t index = 1; index < lines.size(); ++index) {
    if (lines[index].has(marker)) starts.push_back(index);
  }
  const std::size_t last_start = starts.back();
  std::size_t end = lines.size();
  for (; !starts.empty(); end = starts.back(), starts.pop_back()) {
    const std::size_t begin = starts.back();
    TrainingLog log = read(lines.subspan(begin, end - begin));
    if (!log.steps.steady_time()) continue;
    log.out_of_memory = out_of_memory_in(lines.subspan(begin, end - begin));
    if (end < lines.size() || !read(lines.first(begin)).steps.spans().empty()) {
      log.job.assumed.push_back(
          fmt::format("the start at line {}, since the job starts several times and may have "
                      "changed; cut the file to use another",
                      line_of(lines[begin].at)));
    }
    return log;
  }
  const std::optional<Location> out_of_memory = out_of_memory_in(lines.subspan(last_start));
  TrainingLog log = read(out_of_memory ? lines.subspan(last_start) : lines);
  log.out_of_memory = out_of_memory;
  return log;
}

}  // namespace rehearse
