#pragma once

#include <istream>
#include <memory>
#include <span>

namespace rehearse {

/// Decompresses a stream piece by piece.
class GzipReader {
 public:
  explicit GzipReader(std::istream& compressed);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  /// Returns how much it filled, which is less than all only at the end or at a fault.
  std::size_t read(std::span<char> into);
  /// Why the data is no gzip, or is damaged; null if it is sound so far.
  [[nodiscard]] const char* fault() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rehearse
