#include "tools/api/run_files.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/inputs.hpp"
#include "tools/io/text/embedded_files.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {
namespace {

/// Profilers write into a folder, or into one for each time that they record.
std::vector<std::filesystem::path> traces_in(const Files& files,
                                             const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> found = files_in(files, folder, {".json", ".gz"});
  if (found.empty()) {
    for (const std::filesystem::path& inner : files.list(folder))
      std::ranges::move(files_in(files, inner, {".json", ".gz"}), std::back_inserter(found));
    std::ranges::sort(found);
  }
  std::erase_if(found, [&](const std::filesystem::path& its) {
    return (its.extension() == ".gz" && its.stem().extension() != ".json") || !is_trace(files, its);
  });
  return found;
}

}  // namespace

RunFiles files_of(const RunsInput& input, const Files& files) {
  if (input.paths.empty() && input.needs_job) return {embedded_sources("runs/"), {}};
  RunFiles all;
  for (const std::string& path : input.paths) {
    std::vector<std::filesystem::path> found;
    if (!input.needs_job) found = traces_in(files, path);
    if (found.empty()) found = files_in(files, path, {".jsonl", ".csv"});
    // The folder of a trial also lists its plans.
    if (files.kind_of(std::filesystem::path(path) / "results.jsonl") == Files::Kind::file)
      std::erase_if(found, [](const auto& its) { return its.filename() == "plans.jsonl"; });
    if (found.empty()) {
      found = files_in(files, path, {".log", ".out"});
      const std::filesystem::path state = std::filesystem::path(path) / "trainer_state.json";
      if (files.kind_of(state) != Files::Kind::missing) found.push_back(state);
    }
    if (found.empty()) found = traces_in(files, path);
    if (found.empty() && files.kind_of(path) == Files::Kind::folder)
      fail({}, fmt::format("the folder `{}` has no measured runs, log or profiler trace", path),
           "name the file itself");
    if (found.empty()) found.emplace_back(path);
    for (const std::filesystem::path& file : found) {
      if (is_trace(files, file)) {
        all.traces.push_back(file);
      } else {
        all.texts.push_back(read_source(files, file));
      }
    }
  }
  return all;
}

}  // namespace rehearse
