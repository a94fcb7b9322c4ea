#include "tools/io/scenario/catalog.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tools/io/scenario/families.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/scenario/tpu_keys.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {
namespace {

constexpr std::array kSections{"accelerators", "machines", "tpu_slices", "models", "families"};

Node word(std::string key, std::string text, const Location& at) {
  return {Node::Kind::scalar, std::move(text), at, {}, std::move(key), at};
}

bool uses_built_in_parts(const Machine& machine) {
  return !machine.accelerator || machine.accelerator->provenance.built_in;
}
bool uses_built_in_parts(const TpuSlice& slice) { return slice.accelerator.provenance.built_in; }
template <class Entry>
bool uses_built_in_parts(const Entry& /*entry*/) {
  return true;
}

/// A section is a list of entries with a `name`, or a map from names to entries. An entry with a
/// known name changes only the keys that it gives.
template <class Entry>
Node with_name_and_base(Node entry, bool keyed, const NameIndex<Entry>& index) {
  if (!entry.is_map())
    fail(entry.at, "a catalog entry must be a map", "write it like `{name: mine, base: ...}`");
  if (keyed && entry.find("name") == nullptr)
    entry.children.push_back(word("name", entry.key, entry.key_at));
  const Node* name = entry.find("name");
  if (name == nullptr) fail(entry.at, "this catalog entry has no `name`", "add `name`");
  if (entry.find("base") != nullptr || entry.find("kind") != nullptr) return entry;
  const bool describes =
      std::ranges::any_of(spelled("accelerator", "nics", "flops", "model_type"),
                          [&](std::string_view key) { return entry.find(key) != nullptr; });
  if (index.find(name->text) == nullptr && describes) return entry;
  // An alias stands for its entry, and a name that changes nothing known is a slip.
  const std::string& known = index.at(*name, "entry", "give a new one a `base`").name;
  std::ranges::find(entry.children, "name", &Node::key)->text = known;
  entry.children.push_back(word("base", known, name->at));
  return entry;
}

template <class Entry>
void read_section(const std::vector<Node>& built_in, const std::vector<Node>& users,
                  std::string_view key, const Catalog& catalog, NameIndex<Entry>& index,
                  Entry (*read)(const Node&, const Catalog&), std::vector<Diagnostic>& errors) {
  for (const Node& document : built_in) {
    const Node* section = document.find(key);
    for (std::size_t i = 0; section != nullptr && i < section->children.size(); ++i) {
      Entry entry = read(section->children[i], catalog);
      entry.provenance.built_in = uses_built_in_parts(entry);
      index.put(std::move(entry));
    }
  }
  for (const Node& document : users) {
    const Node* section = document.find(key);
    if (section == nullptr) continue;
    if (section->is_scalar())
      fail(section->at, fmt::format("`{}` must be a list", key), "start each entry with `- name:`");
    std::set<std::string> named;
    for (const Node& entry : section->children) {
      try {
        Entry read_entry = read(with_name_and_base(entry, section->is_map(), index), catalog);
        if (!named.insert(normalised_name(read_entry.name)).second)
          fail(entry.locate("name"), fmt::format("`{}` is given twice", read_entry.name),
               "merge the two entries");
        index.put(std::move(read_entry));
      } catch (const InputError& error) {
        errors.insert(errors.end(), error.diagnostics().begin(), error.diagnostics().end());
        if (errors.size() > kMostErrors) throw InputError(std::move(errors));
        // It keeps its name, so that what refers to it is not blamed too.
        if (const Node* name = entry.find("name"); name != nullptr || section->is_map()) {
          Entry stand_in = index.entries().front();
          stand_in.name = name != nullptr ? name->text : entry.key;
          if (index.find(stand_in.name) == nullptr) index.put(std::move(stand_in));
        }
      }
    }
  }
}

}  // namespace

Catalog read_catalog(const std::vector<Node>& built_in, const std::vector<Node>& users,
                     std::shared_ptr<const Files> files) {
  std::vector<Diagnostic> errors;
  for (const Node& document : users) {
    Fields fields(document);
    fields.optional("version", read_version);
    for (const char* section : kSections) fields.find(section);
    try {
      fields.finish();
    } catch (const InputError& error) {
      errors.insert(errors.end(), error.diagnostics().begin(), error.diagnostics().end());
    }
  }
  // Accelerators come first, so that a user's change to one reaches the machines that hold it.
  Catalog catalog;
  catalog.files = std::move(files);
  for (const Node& document : users) {
    const Node* section = document.find(kSections[4]);
    if (section == nullptr || section->kind == Node::Kind::null) continue;
    if (!section->is_list())
      fail(section->at, "`families` must be a list", "start each entry with `- name:`");
    for (const Node& entry : section->children) check_family(catalog.families.emplace_back(entry));
  }
  read_section(built_in, users, kSections[0], catalog, catalog.accelerators, read_accelerator,
               errors);
  read_section(built_in, users, kSections[1], catalog, catalog.machines, read_machine, errors);
  read_section(built_in, users, kSections[2], catalog, catalog.tpu_slices, read_tpu_slice, errors);
  read_section(built_in, users, kSections[3], catalog, catalog.models, read_model, errors);
  if (!errors.empty()) throw InputError(std::move(errors));
  return catalog;
}

std::vector<Node> read_catalog_files(const Files& files, const std::filesystem::path& path) {
  std::vector<std::filesystem::path> paths = files_in(files, path, {".yaml", ".yml", ".json"});
  if (files.kind_of(path) != Files::Kind::folder) paths.push_back(path);
  if (paths.empty()) {
    fail({},
         fmt::format(
             "the catalog folder `{}` holds no YAML or JSON file, and no `vms.csv` of SkyPilot's",
             path.string()),
         "docs/catalog.md shows what goes in one");
  }
  std::vector<Node> documents;
  documents.reserve(paths.size());
  for (const auto& file : paths) documents.push_back(read_document(files, file));
  return documents;
}

}  // namespace rehearse
