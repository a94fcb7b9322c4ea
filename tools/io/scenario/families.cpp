#include "tools/io/scenario/families.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/text/embedded_files.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMostBases = 16;

const std::vector<Node>& built_in_families() {
  static const std::vector<Node> kEntries = [] {
    std::vector<Node> entries;
    for (const auto& source : embedded_sources("families/"))
      std::ranges::copy(parse_json(source).find("families")->children, std::back_inserter(entries));
    return entries;
  }();
  return kEntries;
}

std::vector<std::string> names_of_entry(const Node& entry) {
  const Node* aliases = entry.find("aliases");
  std::vector<std::string> names =
      aliases != nullptr ? list_of(read_text)(*aliases) : std::vector<std::string>{};
  names.insert(names.begin(), entry.find("name")->text);
  return names;
}

/// Those that only serve as a base.
bool is_abstract(const std::string& name) { return name.starts_with('.'); }

/// Maps change key by key, and all else is replaced.
void merge(Node& into, const Node& changes) {
  for (const Node& change : changes.children) {
    const auto old = std::ranges::find(into.children, change.key, &Node::key);
    if (old == into.children.end()) {
      into.children.push_back(change);
    } else if (old->is_map() && change.is_map()) {
      merge(*old, change);
    } else {
      *old = change;
    }
  }
}

}  // namespace

void check_family(const Node& entry) {
  Fields fields(entry);
  fields.expect("name");
  for (const char* key : {"name", "base", "text_family"}) fields.optional(key, read_text);
  for (const char* key : {"aliases", "source", "nullable"})
    fields.optional(key, list_of(read_text));
  for (const char* key : {"fields", "synonyms", "values", "unmodelled", "notes", "model"})
    fields.optional(key, [](const Node& map) { return Fields(map).node().is_map(); });
  if (fields.find("base") == nullptr && fields.find("text_family") == nullptr)
    fields.expect("model");
  fields.finish();
}

Families::Families(const std::vector<Node>& users) {
  for (const Node& entry : users) entries_.insert(entries_.begin(), &entry);
  for (const Node& entry : built_in_families()) entries_.push_back(&entry);
}

const Node* Families::entry_named(const std::string& name, const Node* other_than) const {
  const auto found = std::ranges::find_if(entries_, [&](const Node* its) {
    return its != other_than && std::ranges::count(names_of_entry(*its), name) > 0;
  });
  return found != entries_.end() ? *found : nullptr;
}

Node Families::with_bases(const Node& entry, std::size_t depth) const {
  const Node* name = entry.find("base");
  if (name == nullptr) return entry;
  const Node* base = entry_named(name->text, &entry);
  if (base == nullptr && name->text != entry.find("name")->text)
    throw InputError(unknown_name(name->at, name->text, "family", names()));
  if (base == nullptr || depth > kMostBases)
    fail(name->at, fmt::format("the family `{}` is its own base", name->text),
         "give it another `base`");
  Node family = with_bases(*base, depth + 1);
  merge(family, entry);
  return family;
}

Node Families::find(const std::string& type) const {
  const Node* entry = is_abstract(type) ? nullptr : entry_named(type, nullptr);
  return entry != nullptr ? with_bases(*entry, 0) : Node{};
}

std::vector<std::string> Families::names() const {
  std::vector<std::string> all;
  for (const Node* entry : entries_)
    std::ranges::copy(names_of_entry(*entry), std::back_inserter(all));
  std::erase_if(all, is_abstract);
  std::ranges::sort(all);
  return all;
}

std::string Families::nearest_to(const std::string& type, const Node& config) const {
  constexpr std::ptrdiff_t kTellingPrefix = 4;
  const auto likeness = [&](const std::string& name) {
    const Node family = find(name);
    const std::ptrdiff_t prefix = std::ranges::mismatch(name, type).in1 - name.begin();
    const std::ptrdiff_t known = std::ranges::count_if(
        config.children, [&](const Node& its) { return declares(family, its.key); });
    const Node* fields = family.find("fields");
    return std::tuple(prefix >= kTellingPrefix ? prefix : 0, known,
                      fields != nullptr ? -std::ssize(fields->children) : 0);
  };
  const std::vector<std::string> known = names();
  if (const auto meant = likely_meant(type, known)) return *meant;
  return std::ranges::max(known, {}, likeness);
}

bool declares(const Node& family, std::string_view field) {
  const auto is_it = [&](std::string_view dotted) { return take_word(dotted) == field; };
  const Node* fields = family.find("fields");
  const Node* synonyms = family.find("synonyms");
  if (fields != nullptr && std::ranges::any_of(fields->children, is_it, &Node::key)) return true;
  return fields != nullptr && synonyms != nullptr &&
         std::ranges::any_of(synonyms->children, [&](const Node& its) {
           return fields->find(its.key) != nullptr &&
                  std::ranges::any_of(list_of(read_text)(its), is_it);
         });
}

}  // namespace rehearse
