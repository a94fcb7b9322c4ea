#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace rehearse {

/// Remembers the values of a pure function, for several threads. Two may make the same value at
/// once, which is cheaper than having one wait.
template <class Key, class Value>
class Memo {
 public:
  template <class Make>
  const Value& get(const Key& key, Make make) {
    // A thread mostly asks for a key that it has just had, and then needs no lock.
    thread_local std::array<Found, kHasHash ? 4096 : 1> recent;
    std::uint64_t place = 0;
    if constexpr (kHasHash) place = (key.hash() + id_) * 0x9e3779b97f4a7c15U >> 52U;
    Found& last = recent[place];
    if (last.memo == id_ && last.entry != nullptr && last.entry->first == key)
      return *last.entry->second;
    std::unique_lock lock(lock_);
    auto found = values_.find(key);
    if (found == values_.end()) {
      lock.unlock();
      auto made = std::make_unique<const Value>(make());
      lock.lock();
      found = values_.try_emplace(key, std::move(made)).first;
    }
    last = {id_, &*found};
    return *found->second;
  }

 private:
  static constexpr bool kHasHash = requires(const Key& key) { key.hash(); };

  struct Hash {
    std::size_t operator()(const Key& key) const { return key.hash(); }
  };
  struct Found {
    std::uint64_t memo = 0;
    const std::pair<const Key, std::unique_ptr<const Value>>* entry = nullptr;
  };

  /// An address could be used again by a later memo.
  static inline std::atomic<std::uint64_t> made_{0};
  std::uint64_t id_ = ++made_;
  std::mutex lock_;
  std::conditional_t<kHasHash, std::unordered_map<Key, std::unique_ptr<const Value>, Hash>,
                     std::map<Key, std::unique_ptr<const Value>>>
      values_;
};

}  // namespace rehearse
