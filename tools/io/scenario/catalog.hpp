#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/hardware/machine.hpp"
#include "models/workload/model.hpp"
#include "tools/io/document/document.hpp"

namespace rehearse {

/// Entries that can be found by name or alias, in any case and with any separators.
template <class Entry>
class NameIndex {
 public:
  /// An entry of the same name gives way.
  void put(Entry entry) {
    const Entry* same = find(entry.name);
    const std::size_t index =
        same != nullptr && normalised_name(same->name) == normalised_name(entry.name)
            ? same - entries_.data()
            : entries_.size();
    index_[normalised_name(entry.name)] = index;
    for (const std::string& alias : entry.provenance.aliases)
      index_.try_emplace(normalised_name(alias), index);
    entries_.resize(std::max(entries_.size(), index + 1));
    entries_[index] = std::move(entry);
  }

  [[nodiscard]] const Entry* find(std::string_view name) const {
    std::string key = normalised_name(name);
    // Drivers and clouds put the maker first.
    for (const std::string_view maker : {"nvidia", "tesla", "geforce", "amd", "instinct"}) {
      if (key.starts_with(maker) && !index_.contains(key)) key.erase(0, maker.size());
    }
    const auto found = index_.find(key);
    return found == index_.end() ? nullptr : &entries_[found->second];
  }

  /// `otherwise` says how to do without the catalog.
  [[nodiscard]] const Entry& at(const Node& name, std::string_view kind,
                                std::string_view otherwise) const {
    if (const Entry* entry = find(name.text)) return *entry;
    Diagnostic unknown = unknown_name(name.at, name.text, kind, names());
    unknown.help.append(", or ").append(otherwise);
    throw InputError(std::move(unknown));
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(entries_.size());
    for (const Entry& entry : entries_) all.push_back(entry.name);
    return all;
  }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> index_;
};

struct Catalog {
  NameIndex<Accelerator> accelerators;
  NameIndex<Machine> machines;
  NameIndex<TpuSlice> tpu_slices;
  NameIndex<Model> models;
  /// The user's own entries of `families`.
  std::vector<Node> families;
  /// Where a model that is named by its path is found.
  std::shared_ptr<const Files> files;
};

/// Later documents add to earlier ones, and change the entries that they name again.
Catalog read_catalog(const std::vector<Node>& built_in, const std::vector<Node>& users,
                     std::shared_ptr<const Files> files);

/// The YAML and JSON files of a folder in order of name, or one file.
std::vector<Node> read_catalog_files(const Files& files, const std::filesystem::path& path);

}  // namespace rehearse
