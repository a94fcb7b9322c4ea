#include "tools/io/what_if/variants.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/document/fields.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMostVariants = 256;

void merge(Node& document, const std::string& prefix, const Node& changes) {
  for (const Node& change : changes.children) {
    const bool merges = change.is_map() && !change.children.empty() &&
                        change.key.find('.') == std::string::npos &&
                        (change.key != "model" || change.find("kind") == nullptr);
    if (merges) {
      merge(document, prefix + change.key + ".", change);
    } else {
      set_key(document, prefix + change.key, change.key_at, change);
    }
  }
}

/// What is left of a what-if file without its variants.
Node base_of(const Files& files, Node file) {
  const Node* base = file.find("base");
  if (base == nullptr) {
    std::erase_if(file.children, [](const Node& child) { return child.key == "variants"; });
    return file;
  }
  Fields fields(file);
  for (const char* key : {"version", "base", "variants"}) fields.find(key);
  fields.finish();
  if (!base->is_scalar()) return *base;
  return read_document(files, std::filesystem::path(base->at.source->folder) / base->text,
                       base->at);
}

VariantDocument variant_of(const Node& base, Node changes, bool keyed) {
  VariantDocument variant{keyed ? changes.key : "", base};
  const Fields must_be_a_map(changes);
  if (const Node* name = changes.find("name")) variant.name = read_text(*name);
  if (variant.name.empty()) fail(changes.at, "this variant has no `name`", "add `name`");
  std::erase_if(changes.children, [](const Node& child) { return child.key == "name"; });
  apply_changes(variant.document, changes);
  return variant;
}

}  // namespace

Variant read_variant(VariantDocument variant, const Catalog& catalog) {
  Scenario scenario = read_scenario(std::move(variant.document), catalog);
  if (!scenario.workload) {
    scenario.refuse({"collective", "only a `workload` can be compared",
                     "time several collectives with `rehearse simulate --batch`"});
  }
  return {std::move(variant.name), std::move(scenario), variant.position,
          std::move(variant.series)};
}

void apply_changes(Node& document, const Node& changes) { merge(document, "", changes); }

std::vector<VariantDocument> variants_of(const Files& files, const std::string& name,
                                         const Node& document,
                                         const std::vector<Setting>& settings) {
  const Node* listed = document.find("variants");
  Node base = listed != nullptr ? base_of(files, document) : document;
  for (const Setting& setting : settings) apply_setting(base, setting.text, setting.origin);
  if (listed == nullptr) return {{name, std::move(base)}};
  if (listed->children.empty()) {
    fail(listed->key_at, "`variants` holds no variant",
         "write each like `ring: {strategy: {sync: all_reduce}}`");
  }
  std::vector<VariantDocument> variants;
  for (const Node& changes : listed->children) {
    VariantDocument variant = variant_of(base, changes, listed->is_map());
    if (std::ranges::count(variants, variant.name, &VariantDocument::name) > 0)
      fail(changes.locate("name"), fmt::format("two variants are called `{}`", variant.name),
           "rename one");
    variants.push_back(std::move(variant));
  }
  return variants;
}

const Variation* curve_of(const std::vector<Variation>& variations) {
  const Variation* curve = nullptr;
  for (const Variation& variation : variations) {
    if (variation.numbers.size() > 1) curve = &variation;
  }
  return curve;
}

std::vector<VariantDocument> varied(const std::vector<VariantDocument>& variants,
                                    const std::vector<Variation>& variations) {
  std::vector<VariantDocument> product = variants;
  if (product.size() == 1 && !variations.empty()) product.front().name.clear();
  for (VariantDocument& variant : product) variant.series = variant.name;
  const auto extend = [](std::string& name, const std::string& more) {
    name += (name.empty() ? "" : ", ") + more;
  };
  for (const Variation& variation : variations) {
    if (product.size() * variation.values.size() > kMostVariants) {
      fail({}, fmt::format("a comparison has at most {} options", kMostVariants),
           "vary fewer values, or sweep with `rehearse simulate --batch`");
    }
    std::vector<VariantDocument> longer;
    for (const VariantDocument& variant : product) {
      for (std::size_t index = 0; index < variation.values.size(); ++index) {
        VariantDocument& next = longer.emplace_back(variant);
        const std::string setting = variation.key + "=" + variation.values[index];
        apply_setting(next.document, setting, "--vary");
        extend(next.name, setting);
        if (&variation == curve_of(variations)) {
          next.position = variation.numbers[index];
        } else {
          extend(next.series, setting);
        }
      }
    }
    product = std::move(longer);
  }
  return product;
}

}  // namespace rehearse
