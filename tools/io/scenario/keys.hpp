#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "tools/io/scenario/value_types.hpp"

namespace rehearse {

/// One key of a map, declared once. Reading, writing, the schema and short names all follow from a
/// table of these. Keys are read and written in the order of the table.
template <class Owner>
struct Key {
  std::string_view name;
  std::function<Format()> format;
  /// Empty where the value needs more than its owner, and the map's own reader sees to it.
  std::function<void(const Node&, Owner&, const Catalog&)> read{};
  /// Empty, or giving null, where it is left out.
  std::function<Json(const Owner&)> write{};
  std::vector<std::string> short_names{};
  bool is_required = false;

  /// Unless the map changes an entry that has it already.
  Key required() && {
    is_required = true;
    return std::move(*this);
  }
  /// Its last word, or `other`, stands for its dotted path.
  Key shortened(std::string_view other = {}) && {
    short_names.emplace_back(name);
    if (!other.empty()) short_names.emplace_back(other);
    return std::move(*this);
  }
  Key read_by(decltype(read) own) && {
    read = std::move(own);
    return std::move(*this);
  }
  Key read_apart() && { return std::move(*this).read_by({}); }
  Key written_by(decltype(write) own) && {
    write = std::move(own);
    return std::move(*this);
  }
  Key written_if(std::function<bool(const Owner&)> wanted) && {
    return std::move(*this).written_by(
        [wanted, all = write](const Owner& owner) { return wanted(owner) ? all(owner) : Json(); });
  }
  Key unwritten() && { return std::move(*this).written_by({}); }
};

template <class Owner>
using Keys = std::vector<Key<Owner>>;

/// A member of a struct. Classes are used here since a `std::function` for each pair of an owner
/// and a type takes the compiler far longer.
template <class Owner>
struct Member {
  virtual ~Member() = default;
  virtual void read(const Node& node, Owner& owner, const Catalog& catalog) const = 0;
  [[nodiscard]] virtual Json write(const Owner& owner) const = 0;
};

/// `Field` is `Type`, or an optional one, which is written only where it has a value.
template <class Owner, class Field, class Type>
struct TypedMember : Member<Owner> {
  TypedMember(Field Owner::*its_field, ValueType<Type> its_type)
      : field(its_field), type(std::move(its_type)) {}

  static const Type* value_in(const Field& held) {
    if constexpr (std::is_same_v<Field, Type>) {
      return &held;
    } else {
      return held ? &*held : nullptr;
    }
  }
  void read(const Node& node, Owner& owner, const Catalog& catalog) const override {
    owner.*field = type.read(node, value_in(owner.*field), catalog);
  }
  [[nodiscard]] Json write(const Owner& owner) const override {
    const Type* value = value_in(owner.*field);
    return value != nullptr ? type.write(*value) : Json();
  }

  Field Owner::*field;
  ValueType<Type> type;
};

template <class Owner>
Key<Owner> key_of(std::string_view name, std::function<Format()> format,
                  const std::shared_ptr<const Member<Owner>>& member) {
  return {name, std::move(format),
          [member](const Node& node, Owner& owner, const Catalog& catalog) {
            member->read(node, owner, catalog);
          },
          [member](const Owner& owner) { return member->write(owner); }};
}

template <class Owner, class Field, class Type>
Key<Owner> key(std::string_view name, Field Owner::*field, const ValueType<Type>& type) {
  const Member<Owner>* member = new TypedMember<Owner, Field, Type>(field, type);
  return key_of(name, type.format, std::shared_ptr<const Member<Owner>>(member));
}

/// The keys of a member, as keys of its owner.
template <class Owner, class Inner>
Keys<Owner> keys_within(Inner Owner::*member, const Keys<Inner>& inner) {
  Keys<Owner> keys;
  for (const Key<Inner>& its : inner) {
    Key<Owner>& outer = keys.emplace_back(
        Key<Owner>{its.name, its.format, {}, {}, its.short_names, its.is_required});
    if (its.read)
      outer.read = [member, read = its.read](const Node& node, Owner& owner,
                                             const Catalog& catalog) {
        read(node, owner.*member, catalog);
      };
    if (its.write)
      outer.write = [member, write = its.write](const Owner& owner) {
        return write(owner.*member);
      };
  }
  return keys;
}

template <class Owner>
Keys<Owner> operator+(Keys<Owner> keys, const Keys<Owner>& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

/// `based` is for an owner that starts as a copy of a whole entry, and so needs no key.
template <class Owner>
void read_keys(Fields& fields, const Keys<Owner>& keys, Owner& owner, const Catalog& catalog,
               bool based = false) {
  for (const Key<Owner>& its : keys) {
    if (its.is_required && !based) fields.expect(its.name);
    const Node* node = fields.declare(its.name);
    if (node != nullptr && its.read) fields.attempt([&] { its.read(*node, owner, catalog); });
  }
}

/// A whole map.
template <class Owner>
Owner read_map(const Node& node, const Keys<Owner>& keys, const Owner* old,
               const Catalog& catalog) {
  Owner owner = old != nullptr ? *old : Owner{};
  Fields fields(node);
  read_keys(fields, keys, owner, catalog, old != nullptr);
  fields.finish();
  return owner;
}

template <class Owner>
Json write_keys(const Keys<Owner>& keys, const Owner& owner) {
  Json map = Json::object();
  for (const Key<Owner>& its : keys) {
    Json value = its.write ? its.write(owner) : Json();
    if (!value.is_null()) map[std::string(its.name)] = std::move(value);
  }
  return map;
}

template <class... Owners>
Format map_format(const Keys<Owners>&... tables) {
  Format format{Format::Kind::map};
  const auto add = [&](const auto& keys) {
    for (const auto& its : keys)
      format.keys.push_back({std::string(its.name), its.format(), its.short_names});
  };
  (add(tables), ...);
  return format;
}

/// `keys` gives a table that outlives the type. An empty map is not written.
template <class Owner>
ValueType<Owner> map_type(const Keys<Owner>& (*keys)()) {
  return {[keys] { return map_format(keys()); },
          [keys](const Node& node, const Owner* old, const Catalog& catalog) {
            return read_map(node, keys(), old, catalog);
          },
          [keys](const Owner& owner) {
            Json map = write_keys(keys(), owner);
            return map.empty() ? Json() : map;
          }};
}

/// The same type with another reader, for a map whose keys depend on each other.
template <class Type, class Read>
ValueType<Type> with_reader(ValueType<Type> type, Read read) {
  type.read = read;
  return type;
}

}  // namespace rehearse
