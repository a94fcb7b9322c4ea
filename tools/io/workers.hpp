#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace rehearse {

/// Threads that share the items of a loop. The caller's thread is one of them.
class Workers {
 public:
  explicit Workers(unsigned threads);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Returns when every item is done, and then throws what the first failed item threw. An item may
  /// start a loop of its own.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);

 private:
  struct Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace rehearse
