#pragma once

#include <filesystem>
#include <istream>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

namespace rehearse {

/// Where input files come from: a disk, or the memory of a browser. Safe from several threads.
class Files {
 public:
  enum class Kind : std::uint8_t { missing, file, folder };

  Files() = default;
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;
  virtual ~Files() = default;

  [[nodiscard]] virtual Kind kind_of(const std::filesystem::path& path) const = 0;
  /// `-` is standard input. Throws `std::system_error`.
  [[nodiscard]] virtual std::unique_ptr<std::istream> open(
      const std::filesystem::path& path) const = 0;
  /// In any order; nothing for what is no folder.
  [[nodiscard]] virtual std::vector<std::filesystem::path> list(
      const std::filesystem::path& folder) const = 0;
  /// Where Hugging Face's libraries keep what they download; empty for nowhere.
  [[nodiscard]] virtual std::filesystem::path hub_cache() const { return {}; }
};

/// Those of this machine. It notes which were read, so that none is overwritten.
class LocalFiles : public Files {
 public:
  [[nodiscard]] Kind kind_of(const std::filesystem::path& path) const override;
  [[nodiscard]] std::unique_ptr<std::istream> open(
      const std::filesystem::path& path) const override;
  [[nodiscard]] std::vector<std::filesystem::path> list(
      const std::filesystem::path& folder) const override;
  [[nodiscard]] std::filesystem::path hub_cache() const override;

  [[nodiscard]] bool has_read(const std::filesystem::path& path) const;

 private:
  mutable std::mutex lock_;
  mutable std::set<std::filesystem::path> read_;
};

/// Texts by their names. Any other name is looked up in `below`, or is missing without it.
class MemoryFiles : public Files {
 public:
  explicit MemoryFiles(std::map<std::string, std::string> texts,
                       std::shared_ptr<const Files> below = nullptr)
      : texts_(std::move(texts)), below_(std::move(below)) {}

  [[nodiscard]] Kind kind_of(const std::filesystem::path& path) const override;
  [[nodiscard]] std::unique_ptr<std::istream> open(
      const std::filesystem::path& path) const override;
  [[nodiscard]] std::vector<std::filesystem::path> list(
      const std::filesystem::path& folder) const override;
  [[nodiscard]] std::filesystem::path hub_cache() const override {
    return below_ ? below_->hub_cache() : std::filesystem::path();
  }

 private:
  std::map<std::string, std::string> texts_;
  std::shared_ptr<const Files> below_;
};

}  // namespace rehearse
