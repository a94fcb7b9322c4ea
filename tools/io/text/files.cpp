#include "tools/io/text/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>

namespace rehearse {

Files::Kind LocalFiles::kind_of(const std::filesystem::path& path) const {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  return is_directory(status) ? Kind::folder : exists(status) ? Kind::file : Kind::missing;
}

std::unique_ptr<std::istream> LocalFiles::open(const std::filesystem::path& path) const {
  if (path == "-") return std::make_unique<std::istream>(std::cin.rdbuf());
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file) throw std::system_error(errno, std::generic_category());
  const std::scoped_lock lock(lock_);
  read_.insert(path);
  return file;
}

std::vector<std::filesystem::path> LocalFiles::list(const std::filesystem::path& folder) const {
  std::error_code ignored;
  return {std::filesystem::directory_iterator(folder, ignored), {}};
}

std::filesystem::path LocalFiles::hub_cache() const {
  // In the order of huggingface_hub's `constants.py`.
  for (const auto& [variable, below] : {std::pair{"HF_HUB_CACHE", ""},
                                        {"HUGGINGFACE_HUB_CACHE", ""},
                                        {"HF_HOME", "hub"},
                                        {"XDG_CACHE_HOME", "huggingface/hub"},
                                        {"HOME", ".cache/huggingface/hub"}}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
    if (const char* folder = std::getenv(variable)) return std::filesystem::path(folder) / below;
  }
  return {};
}

bool LocalFiles::has_read(const std::filesystem::path& path) const {
  const std::scoped_lock lock(lock_);
  std::error_code ignored;
  return std::ranges::any_of(
      read_, [&](const auto& read) { return std::filesystem::equivalent(read, path, ignored); });
}

Files::Kind MemoryFiles::kind_of(const std::filesystem::path& path) const {
  if (texts_.contains(path.lexically_normal())) return Kind::file;
  return below_ ? below_->kind_of(path) : Kind::missing;
}

std::unique_ptr<std::istream> MemoryFiles::open(const std::filesystem::path& path) const {
  if (const auto found = texts_.find(path.lexically_normal()); found != texts_.end())
    return std::make_unique<std::istringstream>(found->second);
  if (!below_) throw std::system_error(ENOENT, std::generic_category());
  return below_->open(path);
}

std::vector<std::filesystem::path> MemoryFiles::list(const std::filesystem::path& folder) const {
  return below_ ? below_->list(folder) : std::vector<std::filesystem::path>{};
}

}  // namespace rehearse
