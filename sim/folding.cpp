#include "sim/folding.hpp"

#include <bit>
#include <numeric>
#include <unordered_map>

namespace rehearse::sim {
namespace {

Classes classes_by_colour(const std::vector<Colour>& colours) {
  Classes classes;
  classes.class_of.reserve(colours.size());
  std::unordered_map<Colour, std::int32_t> known;
  for (const Colour colour : colours) {
    if (const std::size_t at = classes.class_of.size(); at > 0 && colours[at - 1] == colour) {
      classes.class_of.push_back(classes.class_of.back());
      continue;
    }
    const auto [entry, is_new] = known.try_emplace(colour, static_cast<std::int32_t>(known.size()));
    if (is_new) classes.first_member.push_back(static_cast<std::int32_t>(classes.class_of.size()));
    classes.class_of.push_back(entry->second);
  }
  return classes;
}

Classes singletons(std::size_t count) {
  std::vector<std::int32_t> each(count);
  std::iota(each.begin(), each.end(), 0);
  return {each, each};
}

std::size_t class_count(const Folding& folding) {
  return folding.members.first_member.size() + folding.groups.first_member.size() +
         folding.resources.first_member.size();
}

/// Mixes each member's neighbours into its colour. Sums make the order of neighbours irrelevant.
void refine(Structure& structure, const std::vector<Colour>& load_traits) {
  for (Colour& colour : structure.groups) colour = blend(colour, 1);
  for (const Structure::Membership& membership : structure.memberships) {
    structure.groups[membership.group] +=
        blend(structure.members[membership.member], membership.part);
  }
  for (std::size_t i = 0; i < structure.loads.size(); ++i) {
    const Structure::Load& load = structure.loads[i];
    structure.groups[load.group] += blend(structure.resources[load.resource], load_traits[i]);
  }
  for (Colour& colour : structure.members) colour = blend(colour, 2);
  for (const Structure::Membership& membership : structure.memberships) {
    structure.members[membership.member] +=
        blend(structure.groups[membership.group], membership.part);
  }
  for (Colour& colour : structure.resources) colour = blend(colour, 3);
  for (std::size_t i = 0; i < structure.loads.size(); ++i) {
    const Structure::Load& load = structure.loads[i];
    structure.resources[load.resource] += blend(structure.groups[load.group], load_traits[i]);
  }
}

}  // namespace

Colour blend(Colour colour, std::uint64_t trait) {
  // The SplitMix64 finaliser. Boost 1.74's hash_combine is too close to linear to be summed.
  Colour mixed = std::rotl(colour, 23) * 0xd6e8feb86659fd93ULL + trait + 0x9e3779b97f4a7c15ULL;
  mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebULL;
  return mixed ^ (mixed >> 31U);
}

Colour blend_number(Colour colour, double trait) {
  return blend(colour, std::bit_cast<std::uint32_t>(static_cast<float>(trait)));
}

Folding fold(Structure structure) {
  std::vector<Colour> load_traits;
  load_traits.reserve(structure.loads.size());
  for (const Structure::Load& load : structure.loads) {
    load_traits.push_back(blend_number(load.pattern, load.weight));
  }
  std::size_t before = 0;
  while (true) {
    refine(structure, load_traits);
    Folding folding{classes_by_colour(structure.members), classes_by_colour(structure.groups),
                    classes_by_colour(structure.resources)};
    if (class_count(folding) == before) return folding;
    before = class_count(folding);
  }
}

Folding unfolded(const Structure& structure) {
  return {singletons(structure.members.size()), singletons(structure.groups.size()),
          singletons(structure.resources.size())};
}

}  // namespace rehearse::sim
