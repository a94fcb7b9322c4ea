#include "tools/io/scenario/software_keys.hpp"

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include "tools/io/framework/frameworks.hpp"

namespace rehearse {
namespace {

std::vector<Synonym> library_aliases() {
  static const std::vector<std::string> kAliases = aliases_of(Library::transformers);
  std::vector<Synonym> aliases;
  aliases.reserve(kAliases.size());
  for (const std::string& alias : kAliases)
    aliases.emplace_back(alias, name_of(Library::transformers));
  return aliases;
}

Key<Workload> library_key() {
  static constexpr auto kNames = names_of(Library{});
  return {"library", [] { return choice_format(kNames, library_aliases()); },
          [](const Node& node, Workload& workload, const Catalog&) {
            workload.library = static_cast<Library>(read_choice(node, kNames, library_aliases()));
          },
          [](const Workload& its) {
            // Left out, a module's export would take the model from Transformers.
            const bool is_told = library_of(its) != Library::none ||
                                 (its.library && is_in_transformers(its.model) &&
                                  std::ranges::count(frameworks_under(Library::transformers),
                                                     framework_of(its).name) > 0);
            return is_told ? Json(name_of(library_of(its))) : Json();
          }};
}

/// A library's name stands for that library, on its usual framework.
Key<Workload> framework_key() {
  std::vector<std::string_view> names;
  std::vector<Synonym> aliases;
  for (const Framework& framework : frameworks()) {
    names.push_back(framework.name);
    for (const std::string& alias : framework.aliases) aliases.emplace_back(alias, framework.name);
  }
  names.push_back(name_of(Library::transformers));
  std::ranges::copy(library_aliases(), std::back_inserter(aliases));
  return {"framework", [=] { return choice_format(names, aliases); },
          [=](const Node& node, Workload& workload, const Catalog&) {
            const std::size_t index = read_choice(node, names, aliases);
            if (index < frameworks().size()) return set_framework(workload, &frameworks()[index]);
            workload.library = Library::transformers;
            set_framework(workload, &framework_named(frameworks_under(*workload.library).front()));
          },
          [](const Workload& workload) { return framework_of(workload).name; }};
}

const Keys<Workload>& software_keys() {
  static const Keys<Workload> kKeys{
      framework_key().shortened(),
      library_key().shortened(),
      key("year", &Workload::year, count_type(2010, 2100)).shortened(),
      key("attention", &Workload::attention, enum_type<AttentionKernel>()).shortened(),
      key("compiled", &Workload::compiled, flag_type()).shortened(),
      key("fused_kernels", &Workload::fused_kernels, flag_type()).shortened(),
      key("loss", &Workload::loss, enum_type<Loss>()).shortened(),
      key("tuned", &Workload::tuned, flag_type()).shortened(),
      key("expandable_segments", &Workload::expandable_segments, flag_type()).shortened(),
      key("fp8_weights", &Workload::fp8_weights, flag_type()).shortened()};
  return kKeys;
}

}  // namespace

Key<Workload> software_key() {
  return {
      "software", [] { return map_format(software_keys()); },
      [](const Node& node, Workload& workload, const Catalog& catalog) {
        workload = read_map(node, software_keys(), &workload, catalog);
        const Library library = workload.library.value_or(Library::none);
        // Its traits are those of the year.
        set_framework(workload, workload.names_framework ? &framework_of(workload) : nullptr);
        if (library == Library::none || library_of(workload) == library) return;
        fail(node.locate("library"),
             fmt::format("{} does not run on {}", name_of(library), framework_of(workload).title),
             fmt::format("use the framework {}, or remove `library`",
                         fmt::join(frameworks_under(library), " or ")));
      },
      [](const Workload& workload) { return write_keys(software_keys(), workload); }};
}

}  // namespace rehearse
