#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace rehearse {

/// Remembers the values of a pure function, for several threads. Two may make the same value at
/// once, which is cheaper than having one wait.
template <class Key, class Value>
class Memo {
 public:
  template <class Make>
  const Value& get(const Key& key, Make make) {
    std::unique_lock lock(lock_);
    if (const auto found = values_.find(key); found != values_.end()) return *found->second;
    lock.unlock();
    auto made = std::make_unique<const Value>(make());
    lock.lock();
    return *values_.try_emplace(key, std::move(made)).first->second;
  }

 private:
  std::mutex lock_;
  std::map<Key, std::unique_ptr<const Value>> values_;
};

}  // namespace rehearse
