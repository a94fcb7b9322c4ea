#pragma once

#include <functional>
#include <vector>

#include "tools/io/document/document_writer.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {

/// How one type of value is read, written and described.
template <class Type>
struct ValueType {
  std::function<Format()> format;
  /// `old` is the value that it replaces, if there is one: a map changes only the keys that it
  /// gives.
  std::function<Type(const Node& node, const Type* old, const Catalog& catalog)> read;
  /// A null leaves the key out.
  std::function<Json(const Type&)> write;
};

/// For a type whose reader needs the node alone.
template <class Read, class Write, class Type = std::invoke_result_t<Read, const Node&>>
ValueType<Type> plain_type(std::function<Format()> format, Read read, Write write) {
  return {std::move(format),
          [read](const Node& node, const Type*, const Catalog&) { return read(node); }, write};
}

ValueType<std::string> text_type();
ValueType<bool> flag_type();
ValueType<Count> count_type(Count least, Count most);
ValueType<double> number_type(double least, double most);
/// `10%` or `0.1`, under 100%.
ValueType<double> share_type();
/// In tokens.
ValueType<Count> length_type();
ValueType<Bytes> size_type();
ValueType<Bytes> memory_type();
ValueType<BytesPerSecond> bandwidth_type(bool in_bits = false);
ValueType<FlopsPerSecond> flop_rate_type();
ValueType<Seconds> duration_type(bool allows_zero = false);
ValueType<Dollars> money_type();
ValueType<DollarsPerSecond> hourly_price_type();

/// Without a point where it is whole.
Json number_json(double value);

template <class Enum>
ValueType<Enum> enum_type() {
  return plain_type([] { return choice_format(names_of(Enum{})); }, read_enum<Enum>,
                    [](Enum value) { return Json(name_of(value)); });
}

enum class Empty : std::uint8_t { allowed, refused };

/// One bare item is a list too.
template <class Item>
ValueType<std::vector<Item>> list_type(const ValueType<Item>& item, Empty empty = Empty::allowed) {
  return {[item] { return list_format(item.format()); },
          [item, empty](const Node& node, const std::vector<Item>*, const Catalog& catalog) {
            const auto read = [&](const Node& each) { return item.read(each, nullptr, catalog); };
            return empty == Empty::allowed ? list_of(read)(node) : nonempty_list_of(read)(node);
          },
          [item](const std::vector<Item>& items) {
            Json list = Json::array();
            for (const Item& each : items) list.push_back(item.write(each));
            return list;
          }};
}

template <class Enum>
Json names_set_in(const Table<Enum, bool>& chosen) {
  Json names = Json::array();
  for (const Enum value : all_of<Enum>()) {
    if (chosen[value]) names.push_back(name_of(value));
  }
  return names;
}

}  // namespace rehearse
