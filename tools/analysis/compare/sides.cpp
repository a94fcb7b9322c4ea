#include "tools/analysis/compare/sides.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/document/fields.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMostSides = 256;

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
Node base_of(Node file) {
  const Node* base = file.find("base");
  if (base == nullptr) {
    std::erase_if(file.children, [](const Node& child) { return child.key == "variants"; });
    return file;
  }
  Fields fields(file);
  for (const char* key : {"version", "base", "variants"}) fields.find(key);
  fields.finish();
  if (!base->is_scalar()) return *base;
  return read_document(std::filesystem::path(base->at.source->folder) / base->text, base->at);
}

Side variant_of(const Node& base, Node changes, bool keyed) {
  Side side{keyed ? changes.key : "", base};
  const Fields must_be_a_map(changes);
  if (const Node* name = changes.find("name")) side.name = read_text(*name);
  if (side.name.empty()) fail(changes.at, "this variant has no `name`", "add `name`");
  std::erase_if(changes.children, [](const Node& child) { return child.key == "name"; });
  apply_changes(side.document, changes);
  return side;
}

}  // namespace

void apply_changes(Node& document, const Node& changes) { merge(document, "", changes); }

std::vector<Side> sides_of(const std::string& name, const Node& document,
                           const std::vector<std::string>& settings) {
  const Node* variants = document.find("variants");
  Node base = variants != nullptr ? base_of(document) : document;
  for (const std::string& setting : settings) apply_setting(base, setting);
  if (variants == nullptr) return {{name, std::move(base)}};
  if (variants->children.empty()) {
    fail(variants->key_at, "`variants` holds no variant",
         "write each like `ring: {strategy: {sync: all_reduce}}`");
  }
  std::vector<Side> sides;
  for (const Node& changes : variants->children) {
    Side side = variant_of(base, changes, variants->is_map());
    if (std::ranges::count(sides, side.name, &Side::name) > 0)
      fail(changes.locate("name"), fmt::format("two variants are called `{}`", side.name),
           "rename one");
    sides.push_back(std::move(side));
  }
  return sides;
}

const Variation* curve_of(const std::vector<Variation>& variations) {
  const Variation* curve = nullptr;
  for (const Variation& variation : variations) {
    if (variation.numbers.size() > 1) curve = &variation;
  }
  return curve;
}

std::vector<Side> varied(const std::vector<Side>& sides, const std::vector<Variation>& variations) {
  std::vector<Side> product = sides;
  if (product.size() == 1 && !variations.empty()) product.front().name.clear();
  for (Side& side : product) side.series = side.name;
  const auto extend = [](std::string& name, const std::string& more) {
    name += (name.empty() ? "" : ", ") + more;
  };
  for (const Variation& variation : variations) {
    if (product.size() * variation.values.size() > kMostSides) {
      fail({}, fmt::format("a comparison has at most {} options", kMostSides),
           "vary fewer values, or sweep with `rehearse simulate --batch`");
    }
    std::vector<Side> longer;
    for (const Side& side : product) {
      for (std::size_t index = 0; index < variation.values.size(); ++index) {
        Side& next = longer.emplace_back(side);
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
