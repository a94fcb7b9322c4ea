#pragma once

#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/keys.hpp"

namespace rehearse {

/// The name of an entry in one section of the catalog.
template <auto Section>
Format name_format(const char* what) {
  return {.kind = Format::Kind::name,
          .description = what,
          .catalog_names = [](const Catalog& catalog) { return (catalog.*Section).names(); }};
}

/// The keys that every catalog entry has. Its reader starts from the `base`.
template <class Entry>
Keys<Entry> entry_keys(Format (*name)()) {
  const auto texts = list_type(text_type());
  return Keys<Entry>{{"base",
                      [name] {
                        return either({name(), {Format::Kind::open_map}});
                      }},
                     key("name", &Entry::name, text_type())
                         .read_by([](const Node& node, Entry& entry, const Catalog&) {
                           if (std::exchange(entry.name, read_text(node)) == node.text) return;
                           entry.provenance.aliases.clear();
                           entry.provenance.title.clear();
                         })
                         .written_if([](const Entry& entry) { return !entry.name.empty(); })} +
         keys_within(&Entry::provenance,
                     Keys<Provenance>{key("title", &Provenance::title, text_type()).unwritten(),
                                      key("maker", &Provenance::maker, text_type()).unwritten(),
                                      key("aliases", &Provenance::aliases, texts).unwritten(),
                                      key("source", &Provenance::sources, texts).unwritten(),
                                      key("unverified", &Provenance::unverified, texts).unwritten(),
                                      key("note", &Provenance::note, text_type()).unwritten()});
}

/// Starts `entry` as a copy of its `base`, and says whether it has one.
template <class Entry>
bool read_base(Fields& fields, Entry& entry, const Catalog& catalog,
               Entry (*read)(const Node&, const Catalog&)) {
  const Node* base = fields.find("base");
  if (base != nullptr) entry = read(*base, catalog);
  entry.provenance.built_in = false;
  return base != nullptr;
}

/// A catalog name or a map. An unchanged entry of the shipped catalog is written by its name.
template <class Entry>
ValueType<Entry> entry_type(std::function<Format()> format,
                            Entry (*read)(const Node&, const Catalog&),
                            Json (*write)(const Entry&)) {
  return {std::move(format),
          [read](const Node& node, const Entry*, const Catalog& catalog) {
            return read(node, catalog);
          },
          [write](const Entry& entry) {
            return entry.provenance.built_in ? Json(entry.name) : write(entry);
          }};
}

}  // namespace rehearse
